"""The same work in PyTorch and transformers. `make bench` runs this in an environment of its own.

Prints the median seconds for the job named on the command line.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import torch
from torch import nn
from torch.nn import functional

NAMES = Path(__file__).resolve().parents[1] / "microgpt" / "lists" / "data" / "names.txt"


def median_seconds(action: Callable[[int], object], count: int) -> float:
    times = []
    for i in range(count):
        start = time.perf_counter()
        action(i)
        times.append(time.perf_counter() - start)
    return median(times)


def step_seconds(batches: list[Any], vocab: int, width: int, depth: int, is_gpt2: bool) -> float:
    def norm() -> Any:
        return nn.LayerNorm(width) if is_gpt2 else nn.RMSNorm(width, 1e-5, elementwise_affine=False)

    def linear(inputs: int, outputs: int) -> Any:
        return nn.Linear(inputs * width, outputs * width, bias=is_gpt2)

    wte, wpe, head = (
        nn.Embedding(vocab, width),
        nn.Embedding(64, width),
        nn.Linear(width, vocab, bias=False),
    )
    if is_gpt2:
        wte.weight = head.weight
    end_norm, activate = norm(), nn.GELU("tanh") if is_gpt2 else nn.ReLU()
    blocks = [
        nn.ModuleList(
            [
                norm(),
                linear(1, 3),
                linear(1, 1),
                nn.Sequential(norm(), linear(1, 4), activate, linear(4, 1)),
            ]
        )
        for _ in range(depth)
    ]
    weights = list(nn.ModuleList([wte, wpe, head, end_norm, *blocks]).parameters())
    optimiser = torch.optim.AdamW(weights, 1e-3, weight_decay=0.1 * is_gpt2, fused=True)

    def step(i: int) -> None:
        ids = batches[i]
        x = wte(ids[:, :-1].clamp(min=0)) + wpe.weight[: ids.shape[1] - 1]
        x = x if is_gpt2 else end_norm(x)
        for first_norm, qkv, wo, mlp in blocks:
            q, k, v = qkv(first_norm(x)).unflatten(2, (3, 4, -1)).permute(2, 0, 3, 1, 4)
            taken = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + wo(taken.transpose(1, 2).flatten(2))
            x = x + mlp(x)
        logits = head(end_norm(x) if is_gpt2 else x)
        optimiser.zero_grad()
        functional.cross_entropy(
            logits.flatten(0, 1), ids[:, 1:].flatten(), ignore_index=-1
        ).backward()
        if is_gpt2:
            nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()

    return median_seconds(step, len(batches))


def talk() -> float:
    names = NAMES.read_text().split()
    rows = [torch.tensor([26, *(ord(c) - ord("a") for c in name), 26]) for name in names]
    pad = nn.utils.rnn.pad_sequence
    return step_seconds([pad(rows[i::500][:64], True, -1) for i in range(500)], 27, 16, 1, False)


def tiny_gpt() -> float:
    return step_seconds([torch.randint(65, (12, 65)) for _ in range(60)], 65, 128, 4, True)


def gpt2_token() -> float:
    from transformers import AutoModelForCausalLM, DynamicCache

    model = AutoModelForCausalLM.from_pretrained("openai-community/gpt2")
    cache = DynamicCache()
    with torch.inference_mode():
        return median_seconds(lambda i: model(torch.tensor([[257]]), past_key_values=cache), 40)


print({"talk": talk, "tiny-gpt": tiny_gpt, "gpt2-token": gpt2_token}[sys.argv[1]]())
