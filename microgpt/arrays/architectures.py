"""microgpt and GPT-2, each wired whole. `parameters.py` lists the weights that they name."""

from typing import NamedTuple

import numpy as np

from ..recipes import Hyperparameters
from .attention import CausalAttention
from .layers import GELU, Dropout, Layer, LayerNorm, Linear, ReLU, Residual, RMSNorm
from .parameters import Parameters


class Architecture(NamedTuple):
    """What follows x = wte[token] + wpe[position], in order."""

    first: list[Layer]  # (N, C) -> (N, C), as are the next two
    blocks: list[Residual]  # two a layer: attention, then the MLP
    last: list[Layer]
    lm_head: Linear  # (N, C) -> (N, V)


def microgpt(config: Hyperparameters, w: Parameters) -> Architecture:
    """The model of gpt.py."""

    def rmsnorm() -> RMSNorm:
        return RMSNorm(config.n_embd, w.data.dtype)

    blocks = []
    for li in range(config.n_layer):
        layer = f"layer{li}."
        qkv = Linear(w.stacked(layer + "attn_wq", layer + "attn_wv"))
        attend = CausalAttention(config.n_head, config.n_embd // config.n_head, w.data.dtype)
        wo = Linear(w[layer + "attn_wo"])
        fc1, fc2 = Linear(w[layer + "mlp_fc1"]), Linear(w[layer + "mlp_fc2"])

        attention = Residual(rmsnorm(), qkv, attend, wo)
        mlp = Residual(rmsnorm(), fc1, ReLU(config.relu_power), fc2)
        blocks += [attention, mlp]

    return Architecture([rmsnorm()], blocks, [], Linear(w["lm_head"]))


def gpt2(config: Hyperparameters, w: Parameters, dropout: float, seed: int) -> Architecture:
    """The same, with LayerNorm, biases, dropout, GELU, a norm last and not first, and wte tied."""
    rng = np.random.default_rng(seed)

    def layer_norm(name: str) -> LayerNorm:
        return LayerNorm(w[name], w[name + ".bias"])

    def linear(name: str) -> Linear:
        return Linear(w[name], w[name + ".bias"])

    def drop() -> Dropout:
        return Dropout(dropout, rng)

    blocks = []
    for li in range(config.n_layer):
        layer = f"layer{li}."
        norm1, norm2 = layer_norm(layer + "attn_norm"), layer_norm(layer + "mlp_norm")
        qkv = linear(layer + "attn_wqkv")
        attend = CausalAttention(config.n_head, config.n_embd // config.n_head, w.data.dtype)
        wo = linear(layer + "attn_wo")
        fc1, fc2 = linear(layer + "mlp_fc1"), linear(layer + "mlp_fc2")

        attention = Residual(norm1, qkv, attend, wo, drop())
        mlp = Residual(norm2, fc1, GELU(), fc2, drop())
        blocks += [attention, mlp]

    last_norm = layer_norm("last_norm")
    lm_head = Linear(w["wte"])
    return Architecture([drop()], blocks, [last_norm], lm_head)
