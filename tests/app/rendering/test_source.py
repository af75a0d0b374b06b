"""Excerpts are the real file, found by their text."""

import pytest

from microgpt_talk.rendering.source import ExcerptError, source


def test_highlighting_changes_no_line():
    assert [line.text for line in source().lines] == [x.strip() for x in source().text.splitlines()]


def test_a_snippet_names_its_whole_statement():
    lines = source().excerpt("attn_logits = [")
    assert [line.text.split()[0] for line in lines] == ["attn_logits", "for"]


def test_a_loop_names_only_its_heading():
    assert len(source().excerpt("gpt: for li in")) == 1


@pytest.mark.parametrize(("snippet", "matches"), [("no such line", 0), ("logits = self.gpt(", 2)])
def test_a_missing_or_ambiguous_excerpt_is_refused(snippet, matches):
    with pytest.raises(ExcerptError, match=f"matches {matches} places"):
        source().excerpt(snippet)
