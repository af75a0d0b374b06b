"""Layers overwrite what the `Layer` contract says, and nothing else."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from microgpt.arrays.batches import one_text
from microgpt.arrays.layers import GELU, ReLU
from microgpt.arrays.network import Network
from microgpt.arrays.parameters import Parameters, shapes
from microgpt.recipes import Hyperparameters


@pytest.mark.parametrize("is_gpt2", [False, True])
def test_only_activations_change_their_arguments_and_gradients_never_add_up(is_gpt2):
    config, rng = Hyperparameters(n_embd=4, n_head=2), np.random.default_rng(0)
    weights = {name: rng.normal(size=shape) for name, shape in shapes(config, 3, is_gpt2).items()}
    network = Network(config, Parameters.copy_of(weights), dropout=0.5)
    batch, x = one_text([0, 2, 1], 0), rng.normal(size=(3, 4))
    inner = [layer for block in network.blocks for layer in block.layers]
    for layer in [*network.layers, *inner]:
        y = layer.forward(given_x := x.copy(), batch)
        dy = rng.normal(size=y.shape)
        layer.backward(given_dy := dy.copy())
        overwrites = isinstance(layer, ReLU | GELU)
        assert np.array_equal(given_x, x) != overwrites, layer
        assert np.array_equal(given_dy, dy) != overwrites, layer
        x = y

    network, gradients = Network(config, network.parameters), []
    for _ in range(2):
        network.loss(batch)
        network.backward()
        gradients.append(network.parameters.grad.copy())
    assert gradients[0].any()
    assert_allclose(*gradients)
