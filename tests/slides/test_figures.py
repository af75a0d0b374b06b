"""What the slides claim, and the inspector's arithmetic."""

import math
import random
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt.analysis.detectors import survey_detectors
from microgpt.analysis.examples import Examples
from microgpt.analysis.heads import PREVIOUS, survey_heads
from microgpt.recipes import Hyperparameters
from microgpt.store import model_file
from microgpt.tracing.program import shipped_program
from microgpt.tracing.trace import trace
from microgpt_talk.rendering.inspector import Inquiry, Operand, inspect
from microgpt_talk.rendering.view import View
from microgpt_talk.store.library import Library

import talks

SLUGS = talks.SLUGS


def view_of(**state):
    return talks.view(Library(), "sampling", **state)


def test_every_link_leads_to_a_slide(client):
    pages = "".join(client.get(f"/slides/{slug}").text for slug in SLUGS)
    assert set(re.findall(r'href="slides/([^"?]+)', pages)) == set(SLUGS)


def evaluate(expression, total):
    symbols = {"×": "*", "÷": "/", "^": "**"}
    parts = [
        f"({item.value!r})" if isinstance(item, Operand) else symbols.get(item, item)
        for item in expression
    ]
    text = re.sub(r"the sum below, \S+", f"({total!r})", " ".join(parts))
    return eval(text.replace("−", "-"), {"exp": math.exp, "relu": lambda z: max(z, 0)})


@given(st.randoms(use_true_random=False), st.sampled_from(["talk", "gist-early"]))
def test_any_trail_shows_true_arithmetic_and_ends_at_a_weight(rng, model):
    asked = {"model": model, "var": "probs", "cell": rng.randrange(27), "prefix": "emma"}
    expected = view_of(model=model, prefix="emma").read("probs")[asked["cell"]]
    for _ in range(40):
        inquiry = Inquiry(**asked)
        found = inspect(View(Library(), shipped_program(), inquiry, inquiry), inquiry)
        assert found.value == pytest.approx(expected, abs=1e-12)
        if found.history:
            break
        total = sum(evaluate(addend, None) for addend, _ in found.addends)
        assert evaluate(found.formula, total) == pytest.approx(found.value, rel=1e-3, abs=1e-4)
        items = [*found.formula, *(item for addend, _ in found.addends for item in addend)]
        operand = rng.choice([item for item in items if isinstance(item, Operand)])
        asked, expected = dict(parse_qsl(operand.query, True)), operand.value
    assert found.history[-1][1] == found.value


@pytest.mark.parametrize("query", ["var=no", "var=q.9", "var=q.0&cell=99", "var=cut.0.0", "var=@"])
def test_the_inspector_refuses_what_is_not_there(client, query):
    assert client.get(f"/parts/inspector?{query}").status_code == 404


@pytest.mark.parametrize(
    "settings", [{}, {"n_layer": 2, "n_embd": 6, "n_head": 3, "relu_power": 2}]
)
def test_the_stated_graph_size_is_that_of_the_real_graph(settings):
    config = Hyperparameters(**settings)
    module = shipped_program().for_config(config).module
    model = module.GPT(config, ["a", "b"], module.init(config, 3, random.Random(0)))
    keys, values = model.new_cache(), model.new_cache()
    stack, made = [z for at in range(3) for z in model.gpt(at, at, keys, values)], set()
    while stack:
        if (value := stack.pop()).children and value not in made:
            made.add(value)
            stack += value.children
    assert len(made) == sum(talks.python_of("value").values_made(config, 3, n) for n in (1, 2, 3))


@given(st.integers(0, 999), st.sampled_from([0, 0.5, 2]), st.integers(0, 5))
def test_the_random_number_lands_on_the_letter_drawn(seed, temperature, top_k):
    draw = talks.python_of("sampling").draw(
        view_of(seed=seed, temperature=temperature, top_k=top_k)
    )
    [hit] = [candidate for candidate in draw.candidates if candidate.is_drawn]
    assert hit.stretch.start <= draw.point.value < hit.stretch.start + hit.stretch.prob.value
    assert draw.names[0][3:4] == hit.stretch.label.replace("BOS", "")


def test_order_is_lost_without_wpe_only_in_one_layer(deep_model_file):
    swap = talks.python_of("embedding").swap(view_of())
    assert (swap.words, swap.is_blind) == (("emma", "mema"), True)
    assert (
        not talks.python_of("embedding")
        .swap(
            talks.view(
                Library(str(deep_model_file)),
            )
        )
        .is_blind
    )


def test_the_parts_of_a_logit_add_up(deep_model_file):
    breakdown = talks.python_of("residual").breakdown(
        talks.view(
            Library(str(deep_model_file)),
        )
    )
    total = sum(part.logits[0].value for part in breakdown.parts)
    assert total == pytest.approx(breakdown.top[0].value)


def test_habits_and_firing_rates_agree_with_the_trace():
    model, names = model_file.shipped("talk"), ("emma", "bo", "christopher")
    measured = survey_heads(model, Examples(names, "a test"))
    steps = [step for name in names for step in trace(model, name)]
    previous = [s.recorded["attn_weights.0.2"][-2] for s in steps if s.position >= 2]
    assert measured.habits[0][2][PREVIOUS] == pytest.approx(np.mean(previous))
    firing = np.mean([np.greater(step.recorded["mlp_act.0"], 0) for step in steps], axis=0)
    assert survey_detectors(model, Examples(names, "a test")).firing_rates[0] == pytest.approx(
        firing
    )


@given(st.lists(st.text("ab", min_size=1, max_size=3)), st.text("ab", max_size=2))
def test_list_frequencies_are_plain_counts(names, prefix):
    following = [name[len(prefix) :][:1] for name in names if name.startswith(prefix)]
    expected = {letter: following.count(letter) for letter in following}
    assert Examples(tuple(names), "").next_letters(prefix) == expected
