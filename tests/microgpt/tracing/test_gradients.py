"""The gradients that slides draw are those of gpt.py's own `backward`."""

from itertools import product

import numpy as np
import pytest

from microgpt.store import model_file
from microgpt.tracing.gradient_graph import graph_of
from microgpt.tracing.gradients import backward_pass
from microgpt.tracing.instrument import listening
from microgpt.tracing.program import shipped_program
from microgpt.tracing.sites import address

# Rows of a matrix, or of the cache: their `Value`s gather the gradient of every position.
SHARED = ("tok_emb", "pos_emb", "k_h", "v_h")


@pytest.fixture(params=["talk", "gist-early", "deep"])
def model(request, deep_model_file):
    is_deep = request.param == "deep"
    return model_file.load(deep_model_file) if is_deep else model_file.shipped(request.param)


def test_every_gradient_is_that_of_the_unchanged_program(model):
    module = shipped_program().for_config(model.config).reporting
    weights = {
        n: [[*map(module.Value, row)] for row in w.tolist()] for n, w in model.weights.items()
    }
    seen = {}

    def hear(site, turn, value):
        if site.function == "gpt" and type(value) is list and site.label not in SHARED:
            seen.setdefault(address(site.label, *turn), []).append(value)
        elif site.label == "probs":
            seen.setdefault("probs", []).append(value)

    with listening(hear):
        losses = module.GPT(model.config, model.uchars, weights).losses_of("ana")
    loss = sum(losses) / len(losses)
    loss.backward()

    found = backward_pass(model, "ana")
    assert found.loss == pytest.approx(loss.data)
    assert {"logits", "mlp_pre.0", "attn_weights.0.1", "k.0", "x_sum"} <= set(seen)
    for at, vectors in seen.items():
        for position, vector in enumerate(vectors):
            assert found.of(at, position) == pytest.approx([v.grad for v in vector], abs=1e-12), at
    for name, rows in weights.items():
        assert np.allclose(found.of(name), [[v.grad for v in row] for row in rows], atol=1e-12)
    assert np.allclose(found.of("tok_emb", 1) + found.of("tok_emb", 3), found.of("wte")[0])
    assert np.allclose(found.of("pos_emb", 2), found.of("wpe")[2])


def test_the_graph_has_each_vector_at_its_own_position():
    model = model_file.shipped("talk")
    graph, found = graph_of(model, shipped_program(), "ana"), backward_pass(model, "ana")
    for at, position in product(("x_sum", "logits", "probs"), range(4)):
        grads = [v.grad for v in graph.cells[at, position]]
        assert grads == pytest.approx(found.of(at, position), abs=1e-12)
