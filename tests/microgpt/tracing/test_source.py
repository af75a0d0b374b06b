"""Excerpts are the real file, found by name."""

import pytest

from microgpt.tracing.program import Program, shipped_program
from microgpt.tracing.source import ExcerptError

SOURCE = shipped_program().source


def test_highlighting_changes_no_line():
    assert [line.text for line in SOURCE.lines] == [x.strip() for x in SOURCE.text.splitlines()]


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("gpt.attn_logits", ["attn_logits = ", "for k_t"]),
        ("gpt.x_after_attention", ["x = add(x, attn_out)"]),
        ("gpt.w", ["c, w = "]),
        ("init.mlp_fc2", ['w[f"layer{li}.mlp_fc2"] = ']),
        ("train.m[i]", ["m[i] += "]),
        ("train.p.data", ["p.data -= "]),
        ("sample.token_id#3", ["token_id = draw("]),
        ("Config.block_size", ["block_size: int"]),
        ("main.uchars", ["uchars = "]),
        ("main.relu", ["def relu(z", "return"]),
        ("gpt: for li in", ["for li in"]),
    ],
)
def test_a_name_finds_its_whole_statement(name, starts):
    for line, start in zip(SOURCE.excerpt(name), starts, strict=True):
        assert line.text.startswith(start)


def test_an_excerpt_survives_an_edit_of_its_right_side():
    edited = Program("\n" + SOURCE.text.replace("softmax(attn_logits)", "attn_logits"))
    [before], [after] = (s.excerpt("gpt.attn_weights") for s in (SOURCE, edited.source))
    assert (after.text, after.number) == ("attn_weights = attn_logits", before.number + 1)


@pytest.mark.parametrize(
    ("name", "matches"),
    [("gpt.nothing", 0), ("sample.token_id", 3), ("logits = self.gpt(", 2), ("relu", 2)],
)
def test_a_missing_or_ambiguous_excerpt_is_refused(name, matches):
    with pytest.raises(ExcerptError, match=f"matches {matches} places"):
        SOURCE.excerpt(name)
