"""The warm-up's figures show true arithmetic."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt_talk.drawing.boxes import Box
from microgpt_talk.rendering.formats import pct
from microgpt_talk.slides.common.products import product
from microgpt_talk.slides.warm_up import addition, dot_product, matrix, rmsnorm, softmax, value
from microgpt_talk.store.library import Library

import talks

LIBRARY = Library()
prefixes = st.text("aemnqz", max_size=6)


def sharing(**fields):
    view = talks.view(LIBRARY, "softmax", **fields)
    return view, softmax.sharing(view, view.controls)


def shares(fig):
    return [row.share.value for row in fig.rows]


@given(prefixes, st.floats(-4, 4), st.floats(-3, 3))
def test_a_share_is_its_exp_over_the_total_and_ignores_a_shift(prefix, nudge, shift):
    _, fig = sharing(prefix=prefix, nudge=nudge, shift=shift)
    exps = [row.exp.value for row in fig.rows]
    assert exps[:-1] == pytest.approx([math.exp(row.score.value) for row in fig.rows[:-1]])
    assert sum(exps) == pytest.approx(fig.total.value)
    assert shares(fig) == pytest.approx([part / sum(exps) for part in exps])
    assert shares(fig) == pytest.approx(shares(sharing(prefix=prefix, nudge=nudge)[1]))


def test_raising_one_score_takes_from_every_other_share():
    _, fig = sharing(row=2, nudge=1)
    gains = [row.share.value > row.unmoved_share for row in fig.rows]
    assert gains == [False, False, True, False, False, False]


def test_softmax_prints_the_shares_of_karpathys_program(reference):
    expected = reference("gist")["traces"]["emma"][3]["probs"]["1.0"]
    figure = talks.regions(LIBRARY, "softmax", model="gist", temperature=0.5)["figure"]
    assert re.findall(r">([\d.]+%)<", figure)[:4] == list(map(pct, sorted(expected)[:-5:-1]))


def test_huge_scores_do_not_overflow():
    view = talks.view(LIBRARY, "softmax").altered(edits="lm_head:2:1000")
    fig = softmax.sharing(view, softmax.Controls())
    assert fig.takes_top_off
    assert shares(fig)[0] == pytest.approx(1)


@given(prefixes)
def test_the_arrows_make_the_true_angles(prefix):
    view = talks.view(LIBRARY, "dot-product", prefix=prefix)
    fig = product(view)
    assert fig.running[-1] == pytest.approx(fig.result.value)
    x = np.array(fig.x.values)
    for case in dot_product.agreements(view, fig):
        row = view.model.weights["lm_head"][case.row]
        assert case.cosine == pytest.approx(x @ row / np.linalg.norm(x) / np.linalg.norm(row))


def test_no_card_is_of_a_letter_that_names_a_vector():
    view = talks.view(LIBRARY, "dot-product")
    fig = product(view)
    assert view.label(int(np.argmin(fig.outputs.values))) == "x"
    assert not {"x", "w"} & {view.label(case.row) for case in dot_product.agreements(view, fig)}


def test_the_matrix_answers_as_in_karpathys_program(reference):
    expected = reference("gist")["traces"]["emma"][3]["linear"]["lm_head"]["out"]
    for stage, count in ((0, 1), (1, 2), (2, 27)):
        view = talks.view(LIBRARY, "matrix", model="gist", stage=stage)
        fig = matrix.multiplication(view, view.controls)
        assert fig.answered.values == pytest.approx(expected[:count], abs=1e-4)
    order = np.argsort(expected)[::-1].tolist()
    assert fig.listed == order[:5] + order[-2:]


def test_the_sum_of_two_arrows_ends_where_they_do():
    view = talks.view(LIBRARY, "addition")
    a, b, both = (view.vec(name) for name in ("tok_emb", "pos_emb", "x_sum"))
    path = addition.tip_to_tail(Box(0, 0, 300, 400), a, b, 2, 5)
    slope = (path.origin.y - path.tip.y) / (path.tip.x - path.origin.x)
    assert slope == pytest.approx(both.values[5] / both.values[2])


@pytest.mark.parametrize("use", range(3))
def test_both_copies_are_normalised_to_what_the_model_computes(use):
    view = talks.view(LIBRARY, "rmsnorm", use=use)
    fig = rmsnorm.normalising(view, view.controls)
    for copy in fig.copies:
        assert copy.rms.value == pytest.approx(copy.factor * fig.uses[use].rms, abs=1e-3)
        assert copy.after.values == pytest.approx(fig.uses[use].after.values, abs=1e-3)


@pytest.mark.parametrize("operation", ["sum", "product"])
def test_the_slope_says_how_far_the_result_moves(operation):
    view = talks.view(LIBRARY, "value", operation=operation)
    fig = value.one_value(view, view.controls)
    a, b = (ingredient.cell.value for ingredient in fig.ingredients)
    assert fig.after_moving(1) == pytest.approx(a + 1 + b if operation == "sum" else (a + 1) * b)
    slopes = [ingredient.slope.value for ingredient in fig.ingredients]
    assert slopes == ([1, 1] if operation == "sum" else [b, a])
