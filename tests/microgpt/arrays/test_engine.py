"""The NumPy engine, held equal to gpt.py and to finite differences."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from microgpt.arrays.batches import Corpus
from microgpt.arrays.network import Network
from microgpt.arrays.parameters import Parameters, initial_weights
from microgpt.errors import InputError
from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES, Hyperparameters
from microgpt.sampling.sampler import Sampler, write_names
from microgpt.sampling.trimming import trim
from microgpt.store import model_file
from microgpt.tracing.program import shipped_program
from microgpt.tracing.trace import trace
from microgpt.training.held_out import split_held_out
from microgpt.training.run import train

MANY_LETTERS = [chr(0x4E00 + i) for i in range(1100)]
CASES = {
    "repeated letters": (Hyperparameters(), list("aem"), ["emmma"]),
    "full context": (Hyperparameters(block_size=5, n_embd=8), list("ab"), ["abba", "babbaab"]),
    "uneven batch": (Hyperparameters(n_embd=6, n_head=3), list("abc"), ["a", "cabba", "bc"]),
    "two layers": (
        Hyperparameters(n_layer=2, n_embd=8, n_head=2, relu_power=2),
        list("ab"),
        ["aab"],
    ),
    "large vocabulary": (
        Hyperparameters(n_embd=4, n_head=1),
        MANY_LETTERS,
        ["".join(MANY_LETTERS[5:7])],
    ),
}


def network_and_batch(config, uchars, names):
    parameters = Parameters.copy_of(initial_weights(config, len(uchars) + 1, random.Random(1)))
    return Network(config, parameters), Corpus(names, uchars, config.block_size).batch(0, 99)


@pytest.mark.parametrize(("config", "uchars", "names"), CASES.values(), ids=CASES)
def test_loss_and_every_gradient_match_the_readable_model(config, uchars, names):
    gpt = shipped_program().for_config(config).module
    program = gpt.GPT(config, uchars, gpt.init(config, len(uchars) + 1, random.Random(1)))
    losses = [loss for name in names for loss in program.losses_of(name)]
    loss = sum(losses) / len(losses)
    loss.backward()

    network, batch = network_and_batch(config, uchars, names)
    assert network.loss(batch) == pytest.approx(loss.data, abs=1e-12)
    network.backward()
    for name, matrix in program.state_dict.items():
        expected = [[cell.grad for cell in row] for row in matrix]
        assert_allclose(network.parameters[name].grad, expected, rtol=0, atol=1e-12)


def test_gradients_match_finite_differences():
    config = Hyperparameters(n_layer=2, n_embd=4, n_head=2, block_size=4, init_std=0.5, out_std=0.5)
    network, batch = network_and_batch(config, list("ab"), ["aba", "b"])
    network.loss(batch)
    network.backward()
    weights, slopes = network.parameters.data, []
    for i, weight in enumerate(weights.copy()):
        sides = []
        for weights[i] in (weight + 1e-6, weight - 1e-6, weight):
            sides.append(network.loss(batch))
        slopes.append((sides[0] - sides[1]) / 2e-6)
    assert_allclose(network.parameters.grad, slopes, atol=1e-6)


@settings(max_examples=12)
@given(
    recipe=st.sampled_from(["gist", "gist-early"]),
    seed=st.integers(0, 10**6),
    layers=st.integers(1, 3),
    heads=st.integers(1, 3),
    head_dim=st.integers(2, 3),
    batch=st.integers(1, 3),
)
def test_engines_train_alike_at_any_seed_and_shape(recipe, seed, layers, heads, head_dim, batch):
    shape = {"n_layer": layers, "n_head": heads, "n_embd": heads * head_dim}
    chosen = RECIPES[recipe].changed(seed=seed, batch_size=batch, num_steps=4, **shape)
    names = ["anna", "bo", "nabob", "a", "onnabanana"]
    fast, readable = (train(names, chosen, "", engine=engine) for engine in ("numpy", "python"))
    assert_allclose(fast.model.losses, readable.model.losses, rtol=0, atol=1e-9)
    assert fast.samples == readable.samples
    for name, matrix in fast.model.weights.items():
        assert_allclose(matrix, readable.model.weights[name], rtol=0, atol=1e-8)

    logits = fast.model.network().logits(Corpus(["nabob"], fast.model.uchars, 8).batch(0, 1))
    traced = [step.recorded["logits"] for step in trace(fast.model, "nabob")]
    assert_allclose(logits, traced, rtol=0, atol=1e-9)


@given(st.text("aemz", max_size=15), st.sampled_from([0, 0.5, 1, 2]), st.integers(0, 99))
def test_names_written_in_a_batch_are_those_of_the_readable_model(prefix, temperature, seed):
    model, sampler = model_file.shipped("talk"), Sampler(temperature, seed)
    readable = shipped_program().on(model)
    expected = [readable.sample(prefix, temperature, sampler.rng(i)) for i in (0, 1)]
    assert write_names(model, [prefix] * 2, sampler) == expected


def test_top_k_and_top_p_keep_the_likeliest():
    probs = [0.1, 0.5, 0.15, 0.25]
    assert trim(probs, 2, 1) == pytest.approx([0, 2 / 3, 0, 1 / 3])
    assert trim(probs, 0, 0.8) == pytest.approx([0, 5 / 9, 1 / 6, 5 / 18])
    assert trim(probs, 3, 0.4) == [0, 1, 0, 0]


def test_talk_is_good_and_needs_its_heads():
    model = model_file.shipped("talk")
    kept, held_out = split_held_out(bundled_names())
    assert (len(bundled_names()), model.parameter_count) == (32_178, 4_192)
    assert not set(kept) & set(held_out)
    batches = Corpus(held_out, model.uchars, 16).batches(512)
    loss = model.network().mean_loss(batches)
    headless = model.with_weights({"layer0.attn_wo": np.zeros((16, 16))})
    assert loss == pytest.approx(model.held_out_loss, abs=1e-4)
    assert loss <= 2.12
    assert headless.network().mean_loss(batches) >= loss + 0.25


def test_the_block_size_follows_the_longest_name():
    recipe = RECIPES["gist"].changed(num_steps=1)
    assert train(["ab", "a" * 26], recipe, "").model.max_letters == 26


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_head": 3}, "split evenly"),
        ({"num_steps": 0}, "steps"),
        ({"learning_rate": float("nan")}, "learning rate"),
        ({"n_embd": 256, "n_layer": 8}, "parameters"),
    ],
)
def test_impossible_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        train(["ab"], RECIPES["gist"].changed(**settings), "")
