"""The readable program, by itself."""

import ast
import math
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt import gpt
from microgpt.gpt import Value
from microgpt_talk.rendering.source import PANE_COLUMNS, source


def test_it_is_at_most_200_lines_of_code():
    lines = [line.strip() for line in source().text.splitlines()]
    counted = sum(bool(line) and not line.startswith("#") for line in lines)
    assert source().code_line_count == counted <= 200


def test_no_line_is_wider_than_the_code_pane():
    assert [x.text for x in source().lines if x.indent + len(x.text) > PANE_COLUMNS] == []


def test_it_imports_only_the_standard_library():
    tree = ast.parse(source().text)
    names = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    names += [node.names[0].name for node in ast.walk(tree) if isinstance(node, ast.Import)]
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names


def test_it_runs_alone_and_starts_as_the_gist_does(shared, tmp_path):
    script = tmp_path / "gpt.py"
    script.write_text(source().text)
    command = [sys.executable, "-I", "-S", "-u", script, shared / "data" / "names.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        first = [process.stdout.readline().strip() for _ in range(2)]
        process.kill()
    assert first == ["loss 3.3660", "loss 3.4243"]


def test_backward_survives_a_very_deep_graph():
    x = Value(1.0)
    sum([x] * 20_000).backward()
    assert x.grad == 20_000


@given(st.floats(0.2, 3), st.floats(0.2, 3))
def test_every_operation_has_the_right_slope(a, b):
    def formula(a, b):
        return gpt.lift((a * b + a - 0.1) / b + math.e**a + 2 / b + gpt.relu(a) ** 3).log()

    x, y = Value(a), Value(b)
    formula(x, y).backward()
    h = 1e-6
    assert x.grad == pytest.approx((formula(a + h, b).data - formula(a - h, b).data) / h / 2, 1e-4)
    slope = (formula(a, b + h).data - formula(a, b - h).data) / h / 2
    assert y.grad == pytest.approx(slope, rel=1e-4, abs=1e-7)


@given(st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=30), st.floats(0, 10))
def test_chances_add_up_and_keep_the_favourite(logits, temperature):
    probs = gpt.chances(logits, temperature)
    assert sum(probs) == pytest.approx(1)
    assert probs[logits.index(max(logits))] == max(probs)


def test_the_loss_is_finite_when_a_probability_underflows():
    config = gpt.Config(n_embd=4, n_head=1, init_std=300)
    model = gpt.GPT(config, ["a", "b"], gpt.init(config, 3, random.Random(0)))
    losses = [loss.data for loss in model.losses("abba")]
    assert 600 < max(losses) < math.inf
