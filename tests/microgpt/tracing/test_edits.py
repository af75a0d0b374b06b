import pytest

from microgpt.tracing.edits import EDITS, diff, shipped_edit
from microgpt.tracing.program import Program, shipped_program


def texts(program):
    return [[[line.text for line in side] for side in change] for change in diff(program)]


@pytest.mark.parametrize("name", EDITS)
def test_a_shipped_edit_is_a_few_lines(name):
    changes = diff(shipped_edit(name))
    assert 1 <= sum(len(change.added) for change in changes) <= 3


def test_a_diff_has_what_went_and_what_came():
    assert texts(shipped_edit("no-wpe")) == [[["x = add(tok_emb, pos_emb)"], ["x = tok_emb"]]]
    assert texts(shipped_edit("last-norm")) == [[[], ["x = rmsnorm(x)"]]]


def test_comments_and_spacing_are_no_change():
    text = shipped_program().text.replace("x = rmsnorm(x)", "x=rmsnorm(x)  # level it\n")
    assert diff(Program(f"# Mine\n{text}")) == []
