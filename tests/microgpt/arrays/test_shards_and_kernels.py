"""What is written for speed gives the numbers of the plain formula."""

import sys
from itertools import repeat

import numpy as np
import pytest
from numpy.testing import assert_allclose

from microgpt.arrays import loop, shards
from microgpt.arrays.batches import chunks
from microgpt.arrays.kernels import softmax
from microgpt.arrays.layers import CrossEntropy
from microgpt.arrays.network import Network
from microgpt.arrays.parameters import initial_gpt2
from microgpt.recipes import TINY_GPT

RECIPE = TINY_GPT.changed(n_layer=1, n_embd=8, batch_size=19, num_steps=3, clip=0)
BATCH = chunks(np.random.default_rng(0).integers(5, size=99), np.arange(19), 64)


def test_uneven_shards_add_up_to_the_whole_batch():
    assert shards.shard_size(RECIPE) == 7
    whole = Network(RECIPE.config, initial_gpt2(RECIPE.config, 5, 0))
    sharded = initial_gpt2(RECIPE.config, 5, 0)
    assert next(loop.steps(RECIPE, sharded, [BATCH])) == pytest.approx(whole.loss(BATCH))
    whole.backward()
    assert_allclose(sharded.grad, whole.parameters.grad, atol=1e-6)


def test_any_cores_or_no_threads_give_the_same_weights(monkeypatch):
    def trained():
        parameters = initial_gpt2(RECIPE.config, 5, 0)
        losses = list(loop.steps(RECIPE.changed(dropout=0.2), parameters, repeat(BATCH)))
        return losses, parameters.data.tobytes()

    with monkeypatch.context() as browser:
        browser.setattr(sys, "platform", "emscripten")
        browser.setattr(shards, "ThreadPoolExecutor", None)
        browser.setitem(sys.modules, "threadpoolctl", None)
        expected = trained()
    for cores in (1, 2, 16):
        monkeypatch.setattr(shards, "_cores", lambda cores=cores: cores)
        assert trained() == expected


@pytest.mark.parametrize("rows", [3, 100])
@pytest.mark.parametrize(("spread", "offset"), [(1, 0), (1, -500), (1, 500), (500, 0)])
def test_softmax_and_the_loss_neither_overflow_nor_underflow(rows, spread, offset):
    logits = np.random.default_rng(0).normal(0, spread, (rows, 5)).astype(np.float32)
    logits[1] += offset
    logs = logits - np.logaddexp.reduce(logits.astype(float), 1, keepdims=True)
    assert_allclose(softmax(logits.copy()), np.exp(logs), atol=1e-6)
    loss = CrossEntropy()
    assert loss.forward(logits, np.full(rows, 2)) == pytest.approx(-logs[:, 2].mean(), rel=1e-5)
    assert_allclose(loss.backward() * rows, np.exp(logs) - np.eye(5)[2], atol=1e-4)
