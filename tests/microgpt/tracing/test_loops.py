"""The traces of `sample` and `train`, against the NumPy engine."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt.arrays.batches import Corpus
from microgpt.recipes import RECIPES
from microgpt.sampling.sampler import Sampler, write_names
from microgpt.store import model_file
from microgpt.tracing import loops
from microgpt.tracing.loops import trace_sample, trace_training
from microgpt.tracing.program import shipped_program
from microgpt.training.run import train


@given(st.text("aemz", max_size=15), st.sampled_from([0, 0.5, 2]), st.integers(0, 99))
def test_the_rounds_write_the_samplers_first_name(prefix, temperature, seed):
    model, sampler = model_file.shipped("talk"), Sampler(temperature, seed)
    rounds = trace_sample(shipped_program(), model, prefix, sampler)
    assert [rounds[-1]["name"]] == write_names(model, [prefix], sampler)
    assert [each["pos_id"] for each in rounds] == list(range(len(rounds)))
    at = seed % len(rounds)
    alone = trace_sample(shipped_program(), model, prefix, sampler, range(at, at + 1))
    assert alone == [rounds[at]]


def test_one_round_asks_for_one_step(monkeypatch):
    asked, real = [], loops.step_after
    monkeypatch.setattr(loops, "step_after", lambda *a: asked.append(a) or real(*a))
    trace_sample(shipped_program(), model_file.shipped("talk"), "emma", Sampler(), range(4, 5))
    assert len(asked) == 1


@pytest.mark.parametrize("recipe", ["gist", "gist-early"])
@pytest.mark.parametrize("matrix", ["lm_head", "wte", "layer0.mlp_fc2"])
def test_the_watched_weight_moves_as_it_did_in_the_run(recipe, matrix):
    chosen = RECIPES[recipe].changed(num_steps=4, n_embd=4, n_head=2)
    run, cell = train(["anna"], chosen, "").model, 1
    steps = [(run.history[step], ["anna"]) for step in range(4)]
    traced = trace_training(shipped_program().for_config(run.config), steps, matrix, cell)
    for at, step in enumerate(traced):
        network = run.history[at].network()
        network.loss(Corpus(["anna"], run.uchars, run.config.block_size).batch(0, 1))
        network.backward()
        assert step.grad == pytest.approx(network.parameters[matrix].grad.flat[cell])
        assert step.variables["loss"] == pytest.approx(run.losses[at])
        assert np.mean([x["loss_t"] for x in step.letters]) == pytest.approx(run.losses[at])
        moved_to = run.history[at + 1].weights[matrix].flat[cell]
        assert step.variables["p.data"] == pytest.approx(moved_to, abs=1e-9)
    assert traced[0].variables["m_hat"] == pytest.approx(traced[0].grad)
    assert traced[-1].grad != 0
