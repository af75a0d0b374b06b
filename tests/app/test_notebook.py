"""Figures in a notebook, the notebook that ships, and the examples of docs/python.md."""

import doctest
import html
import json
import re
import subprocess
import sys

import pytest

import microgpt
from microgpt_talk import figure

import talks

DOCS = talks.TESTS.parent / "docs"


def test_the_examples_in_the_manual_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = str(DOCS / "python.md")
    found = doctest.testfile(page, False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert (found.failed, found.attempted > 10) == (0, True)


@pytest.mark.slow
def test_the_notebook_ships_without_outputs_and_runs(tmp_path):
    pytest.importorskip("nbclient")
    notebook = tmp_path / "tour.ipynb"
    notebook.write_bytes((DOCS / notebook.name).read_bytes())

    def outputs():
        cells = json.loads(notebook.read_bytes())["cells"]
        return [output for cell in cells for output in cell.get("outputs", [])]

    assert outputs() == []
    execute = [sys.executable, "-c", "from nbclient.cli import main; main()"]
    subprocess.run([*execute, "--inplace", notebook], check=True)
    assert {output["output_type"] for output in outputs()} == {"execute_result"}
    assert sum("text/html" in output["data"] for output in outputs()) == 2


@pytest.mark.parametrize("slug", ["title", "whole-model", "tiny-gpt", "file-map", "compare"])
def test_a_figure_is_one_small_iframe_that_asks_for_nothing(slug):
    shown = figure(slug)
    found = re.fullmatch(
        r'<iframe sandbox [^<>]*srcdoc="([^"]*)"[^<>]*></iframe>', shown._repr_html_()
    )
    assert html.unescape(found[1]) == shown.page
    assert len(found[0]) < 300_000
    assert not re.search(r'<script|\b(src|href)="[^#]|url\("', shown.page)


def test_a_figure_draws_the_model_it_is_given_whatever_that_is_called(tmp_path):
    mine = microgpt.train(["<b>", "a&b", "abba"], steps=5)
    chance = f"{max(mine.predict('ab').values()):.1%}"
    file = mine.save(tmp_path / "talk.safetensors")
    assert chance not in repr(figure("one-job", prefix="ab"))
    for given in (mine, file, str(file)):
        assert chance in repr(figure("one-job", model=given, prefix="ab"))


@pytest.mark.parametrize(
    ("slug", "state", "cause"),
    [
        ("one-hed", {}, "Did you mean “one-head”"),
        ("one-head", {"top_k": 2}, "no field “top_k”"),
        ("one-head", {"prefix": "e!"}, "No token for “!”"),
        ("one-head", {"prefix": ["e"]}, "prefix must be a string"),
        ("one-head", {"temperature": -1}, "Bad temperature"),
        ("one-head", {"model": "tlak"}, "neither a file nor a model"),
        ("one-head", {"theme": "blue"}, "'light' or 'dark'"),
    ],
)
def test_a_slip_is_refused(slug, state, cause):
    with pytest.raises(microgpt.InputError, match=cause):
        figure(slug, **state)
