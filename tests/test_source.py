"""Excerpts are the real file, found by their text."""

import subprocess
import sys

import pytest

from microgpt_talk.rendering.deck import check_excerpts
from microgpt_talk.rendering.source import ExcerptError, source


def test_highlighting_changes_no_line():
    assert [line.text for line in source().lines] == [x.strip() for x in source().text.splitlines()]


def test_a_snippet_names_its_whole_statement():
    lines = source().excerpt("attn_logits = [")
    assert [line.text.split()[0] for line in lines] == ["attn_logits", "for"]


def test_a_loop_names_only_its_heading():
    assert len(source().excerpt("gpt: for li in")) == 1


@pytest.mark.parametrize(("snippet", "matches"), [("no such line", 0), ("logits = self.gpt(", 2)])
def test_a_missing_or_ambiguous_excerpt_fails_at_load(snippet, matches):
    with pytest.raises(ExcerptError, match=f"a.html, line 1: .* matches {matches} places"):
        check_excerpts(f'{{{{ pane.show("{snippet}") }}}}', "a.html")


def test_rendering_needs_neither_the_web_framework_nor_the_trainer():
    check = (
        "import sys, microgpt_talk.render;"
        "sys.exit(bool({'fastapi', 'microgpt.training'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
