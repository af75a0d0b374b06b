import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt.analysis.examples import Examples, bundled_examples
from microgpt.analysis.scores import baselines, copied_share
from microgpt.errors import InputError
from microgpt.store import model_file
from microgpt.tracing.expression import evaluate
from microgpt.tracing.program import shipped_program
from microgpt_talk.slides.lab.step import statements


def last_step(client, **query):
    return client.get("/api/trace", params={"prefix": "emm"} | query).json()["steps"][-1]


def test_parts_switch_off_for_one_request_only(client):
    whole = last_step(client)
    off = last_step(client, off="wpe,mlp0," + ",".join(f"head0.{h}" for h in range(4)))
    assert not np.any([off["pos_emb"], off["layers"][0]["attn_out"], off["layers"][0]["mlp_out"]])
    assert last_step(client) == whole


def test_one_head_off_removes_exactly_its_part(client):
    whole, off = (last_step(client, off=part)["layers"][0] for part in ("", "head0.2"))
    its_part = model_file.shipped("talk").weights["layer0.attn_wo"][:, 8:12] @ whole["head_out"][2]
    assert np.subtract(whole["attn_out"], off["attn_out"]) == pytest.approx(its_part)


def test_the_last_edit_of_a_weight_wins(client):
    assert last_step(client, edits=f"wte:{12 * 16}:5,wte:{12 * 16}:-7")["tok_emb"][0] == -7


@pytest.mark.parametrize("query", ["edits=wte:1:nan", "edits=wte:999:1", "edits=x", "off=tail"])
def test_bad_alterations_are_refused(client, query):
    assert client.get(f"/lab?{query}").status_code == 422


def test_stepping_visits_every_statement_of_gpt(client):
    steps, source = statements(shipped_program(), 2, 3), shipped_program().source
    visited = {line.number for step in steps for line in source.statement_at(step.line)}
    assert visited == {line.number for line in source.excerpt("gpt")[2:] if line.is_code}
    for stage, step in enumerate(steps):
        reply = client.get(f"/parts/lab/step?model=deep&stage={stage}").json()
        assert f"Line {step.line}: " in reply["regions"]["takeaway"]


def test_an_expression_runs_backward():
    nodes = evaluate("log(a * a + exp(b)) - relu(b) / 2", "a = 3; b = 1")
    grads = {node.label: node.value.grad for node in nodes if node.is_variable}
    assert grads == pytest.approx({"a": 6 / (9 + math.e), "b": math.e / (9 + math.e) - 0.5})


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("__import__('os')", "not allowed"),
        ("a +", "not a whole"),
        ("z", "Give z a value"),
        ("a / 0", "zero"),
        ("log(-a)", "above 0"),
        ("exp(exp(exp(a)))", "too large"),
        ("(-a) ** 0.5", "fractional"),
    ],
)
def test_a_bad_expression_is_explained(expression, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(expression, "a = 2")


@given(
    st.lists(
        st.sampled_from([*"ab0+-*/()", "**", "9e300", "relu(", "log(", "exp(", "-1"]), max_size=9
    )
)
def test_no_expression_breaks_the_page(client, pieces):
    assert client.get("/lab/expression", params={"expression": "".join(pieces)}).status_code == 200


def test_the_bigram_baseline_is_a_table_of_pairs():
    assert baselines(bundled_examples("names")) == pytest.approx((math.log(27), 2.46), abs=0.02)
    assert baselines(Examples(("ab",) * 999)).bigram == pytest.approx(0, abs=0.001)


def test_jin_yong_memorises():
    model, examples = model_file.shipped("jin-yong"), bundled_examples("jin-yong")
    held_out = [snapshot.held_out_loss for snapshot in model.snapshots]
    assert model.vocab_size > 700
    assert held_out[0] > min(held_out) < held_out[-1] - 1
    assert copied_share(model.history[0], examples) < 0.05 < 0.5 < copied_share(model, examples)
