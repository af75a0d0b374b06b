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
from microgpt.recipes import RECIPES
from microgpt.tracing.parsing import parse
from microgpt.tracing.program import shipped_program
from microgpt_talk.rendering.source import too_wide


def test_its_lines_of_code_are_counted():
    lines = [line.strip() for line in shipped_program().text.splitlines()]
    counted = sum(bool(line) and not line.startswith("#") for line in lines)
    assert shipped_program().source.code_line_count == counted


@pytest.mark.parametrize("recipe", ["gist", "gist-early"])
def test_no_line_is_wider_than_the_code_pane(recipe):
    assert too_wide(shipped_program().for_config(RECIPES[recipe].config).source.lines) == []


def test_it_imports_only_the_standard_library():
    tree = parse(shipped_program().text)
    names = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    names += [node.names[0].name for node in ast.walk(tree) if isinstance(node, ast.Import)]
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names


def test_it_runs_alone_and_starts_as_the_gist_does(shared, tmp_path):
    script = tmp_path / "gpt.py"
    script.write_text(shipped_program().text)
    command = [sys.executable, "-I", "-S", "-u", script, shared / "data" / "names.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        first = [process.stdout.readline().strip() for _ in range(2)]
        process.kill()
    assert first == ["loss 3.3660", "loss 3.4243"]


def test_backward_survives_a_very_deep_graph():
    x = Value(1.0)
    sum([x] * 20_000).backward()
    assert x.grad == 20_000


FORMULAS = [
    *("a + b", "a - b", "a * b", "a / b", "a**b", "-a", "a**3", "a * a * b - a"),
    *("1 + a", "1 - a", "a - 1", "2 * a", "2 / a", "a / 2", "2**a", "sum([a, b, a])"),
    *("exp(a)", "log(a)", "relu(a)", "relu(-a)", "max(a, b + 5)", "min(a, 9)", "max(0, a)"),
    *("softmax([a, b + 5, 1])[0]", "rmsnorm([a, b])[0]", "surprise(a)"),
]


@pytest.mark.parametrize("formula", FORMULAS)
@given(st.floats(0.2, 3), st.floats(0.2, 3))
def test_every_operation_has_the_right_value_and_slope(formula, a, b):
    def f(a, b):
        return eval(formula, vars(gpt) | {"a": a, "b": b})

    x, y, h = Value(a), Value(b), 1e-6
    (result := f(x, y)).backward()
    slopes = [(f(a + h, b) - f(a - h, b)) / h / 2, (f(a, b + h) - f(a, b - h)) / h / 2]
    assert result.data == pytest.approx(f(a, b))
    assert [x.grad, y.grad] == pytest.approx(slopes, rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("function", [math.exp, math.log, math.tanh, float])
def test_math_refuses_a_value_rather_than_cut_the_graph(function):
    with pytest.raises(TypeError, match=r"no slope\. Write v\.exp\(\)"):
        function(Value(1.0))


def test_the_log_of_a_negative_value_is_an_error():
    with pytest.raises(ValueError, match=r"domain|positive"):
        Value(-1.0).log()


@given(st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=30), st.floats(0, 10))
def test_chances_add_up_and_keep_the_favourite(logits, temperature):
    probs = gpt.chances(logits, temperature)
    assert sum(probs) == pytest.approx(1)
    assert probs[logits.index(max(logits))] == max(probs)


def test_the_loss_is_finite_when_a_probability_underflows():
    config = gpt.Config(n_embd=4, n_head=1, init_std=300)
    model = gpt.GPT(config, ["a", "b"], gpt.init(config, 3, random.Random(0)))
    losses = [loss.data for loss in model.losses_of("abba")]
    assert 600 < max(losses) < math.inf
