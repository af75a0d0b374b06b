"""A gradient is the sum of its products, a nudge agrees, and every trail ends at the loss."""

import random
import tracemalloc
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

from microgpt.arrays.parameters import shapes
from microgpt.store import model_file
from microgpt.store.model import Snapshot
from microgpt.tracing import gradient_graph
from microgpt.tracing.gradients import backward_pass
from microgpt.tracing.program import shipped_program
from microgpt_talk import shipped
from microgpt_talk.rendering.explaining import explain
from microgpt_talk.store.library import Library

STATES = [
    {"model": "talk", "after": "emma"},
    {"model": "gist-early", "after": "christop"},  # relu squared, and a word that is cut short
    {"model": "deep", "after": "an"},
    {"model": "talk", "after": "zo", "step": "0", "off": "head0.1"},
]


@pytest.fixture(scope="module")
def ask(deep_model_file):
    talk = shipped.talk(Library(str(deep_model_file)))
    return lambda query: explain(talk, query)[1]


def assert_adds_up(found):
    products = found.derivation.products
    assert sum(product.value for product in products) == pytest.approx(found.value, abs=1e-10)
    measured = found.derivation.rise / found.derivation.nudge
    assert measured == pytest.approx(found.value, abs=1e-5, rel=1e-4)


@pytest.mark.parametrize("state", STATES)
def test_a_trail_adds_up_at_every_step_and_ends_at_the_loss(ask, state):
    rng = random.Random(0)
    found = ask(state | {"var": "grad:wpe", "cell": "3"})
    while found.origin.address != "loss":
        assert_adds_up(found)
        upstream = rng.choice([p for p in found.derivation.products if p.upstream.value]).upstream
        found = ask(dict(parse_qsl(upstream.query)))
        assert found.value == pytest.approx(upstream.value, abs=1e-10)
    assert (found.value, found.derivation.products) == (1, [])


def test_every_variable_and_matrix_adds_up(ask):
    found = backward_pass(model_file.shipped("talk"), "an")
    of_a_head = [f"{label}.0.2" for label in ("q_h", "attn_logits", "attn_weights", "head_out")]
    for at in {*found.weights, *found.vectors, *of_a_head} - {"loss"}:
        cell = str(np.abs(found.of(at, 1)).argmax())
        asked = ask(STATES[0] | {"after": "an", "position": "1", "var": f"grad:{at}", "cell": cell})
        assert asked.value, at
        assert_adds_up(asked)


def test_every_named_number_leads_to_the_loss_or_has_no_gradient():
    graph = gradient_graph.graph_of(model_file.shipped("talk"), shipped_program(), "a")
    *others, loss = graph.origins
    for value in others:
        uses = graph.uses_of(value)
        assert sum(use.slope * use.gradient for use in uses) == pytest.approx(value.grad, abs=1e-12)
        assert uses or graph.origins[value].address == "probs"  # those of the wrong tokens
    assert loss is graph.order[-1]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"var": "grad:wte", "cell": 0}, "tok_emb[0].grad (position 4)"),
        ({"var": "grad:wte", "cell": 16}, "it makes no difference"),
        ({"var": "grad:loss", "cell": 0}, "The trail ends here"),
        ({"var": "grad:lm_head"}, "432 numbers"),
    ],
)
def test_what_the_panel_says(client, asked, said):
    assert said in client.get("/parts/inspector", params=STATES[0] | asked).text


@pytest.mark.parametrize(
    "asked",
    [{"var": "grad:nothing"}, {"var": "grad:q_h.0.-1"}, {"cell": 9999}, {"after": "É"}],
)
def test_a_gradient_that_does_not_exist_is_refused(client, asked):
    reply = client.get("/parts/inspector", params={"var": "grad:wte", "cell": 0} | asked)
    assert (reply.status_code, "no such number" in reply.text) == (404, True)


def resized(**settings):
    model = model_file.shipped("talk")
    recipe, rng = model.recipe.changed(block_size=65, **settings), np.random.default_rng(0)
    weights = {n: rng.normal(0, 0.1, shape) for n, shape in shapes(recipe.config, 27).items()}
    return replace(model, recipe=recipe, snapshots=[Snapshot(0, weights, None)])


def test_a_large_model_gives_the_value_and_refuses_the_graph():
    library = Library()
    library.hold(resized(n_layer=2, n_embd=128), "large")
    query = {"model": "large", "after": "emma", "var": "grad:wte", "cell": "0"}
    text = shipped.talk(library).respond("/parts/inspector", query).text
    assert "wte[0][0].grad = " in text
    assert "too large a graph" in text


@pytest.mark.slow
def test_the_largest_graph_that_is_allowed_takes_little_memory():
    model = resized(n_layer=2, n_head=16)
    fits = max(n for n in range(65) if gradient_graph._links(model, n) < gradient_graph.MOST_LINKS)
    tracemalloc.start()
    gradient_graph.graph_of(model, shipped_program(), "a" * (fits - 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
