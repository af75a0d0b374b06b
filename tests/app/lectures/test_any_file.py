"""Whatever a lecture's files hold, they open or are refused, and their text stays text."""

import json
import tomllib
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from microgpt.errors import InputError
from microgpt_talk.lectures.faults import LectureError
from microgpt_talk.store.library import Library

from lectures import opened, write
from markup import TRAP, intruders

LIBRARY = Library()
MARKDOWN = [
    *("# ", "\n", "\n\n", "\r", "> ", "- ", "    ", "```", "```html\n", "*", "`", "\\", "\0"),
    *("::: notes\n", "::: takeaway\n", ":::\n", "|a|b|\n|:-|-:|\n", "|", "{{ 1 / 0 }}"),
    *("$", "$$", "\\text{", "\\frac", "}", "^", "&#xD800;"),
    *("[", "![", "](", ")", ' "', "a.png", "mlp", "https://example.org/", "javascript:x", TRAP),
]
VALUES = st.sampled_from(
    ["0", "-1", "nan", "true", "[]", "{}", "1979-05-27", '"a\\u0000.md"', json.dumps(TRAP)]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecture")
    (folder / "a.png").write_bytes(b"picture")
    return folder


def assert_text_or_a_refusal(path):
    with suppress(LectureError):
        talk = opened(path, LIBRARY)
        for lang in ("en", "zh-Hant"):
            reply = talk.respond("/presenter", {"lang": lang})
            assert reply.status == 200
            assert not intruders(reply.text)


@given(st.lists(st.sampled_from(MARKDOWN), max_size=10).map("".join))
@example(f"# {TRAP}\n\n![{TRAP}](a.png)\n\n::: notes\n{TRAP}\n:::\n\n::: takeaway\n{TRAP}\n:::")
def test_any_markdown(folder, text):
    assert_text_or_a_refusal(write(folder, '"a.md"', {"a.md": text}))


@given(st.sampled_from(["format", "title", "speaker", "lang", "slide", "minutes", "model"]), VALUES)
@example("speaker", json.dumps(TRAP))
@example("format", "0x" + "f" * 5000)
def test_any_value_in_the_lecture_file(folder, key, value):
    for text in (
        f'{key} = {value}\nslides = ["title"]',
        f"slides = [{{ slide = 'title', {key} = {value} }}]",
        f"slides = [{value}]",
    ):
        (folder / "any.toml").write_text(text, "utf-8")
        assert_text_or_a_refusal(folder / "any.toml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a\r" * 2001, "2,000 lines"),
        ("$a$ " * 3000, "too much for one slide"),
        ("[a] " * 200 + "\n\n[a]: https://" + "a" * 1000, "too much for one slide"),
        (r"$\def\a{\a\a}\a$", r"\\def is not a known command"),
        ("+++\n" + "a." * 1001 + "a = 1\n+++", "nested too deeply"),
    ],
    ids=["lines", "pieces", "links", "macros", "keys"],
)
def test_a_short_file_cannot_ask_for_endless_work(folder, text, words):
    with pytest.raises(InputError, match=words):
        opened(write(folder, '"a.md"', {"a.md": text}), LIBRARY)


@pytest.mark.parametrize(("lines", "is_coloured"), [(3, True), (300, False)])
def test_code_far_too_long_for_the_stage_is_not_coloured(folder, lines, is_coloured):
    text = "```c\n" + "return 0;\n" * lines + "```"
    [entry] = opened(write(folder, '"a.md"', {"a.md": text}), LIBRARY).lecture.entries
    assert ("<span" in entry.slide.words.body) == is_coloured


@pytest.mark.parametrize(("start", "end"), [('"""', '"""'), ("[[[", "]]]")])
def test_a_long_value_is_not_parsed_again_for_each_of_its_lines(folder, monkeypatch, start, end):
    parsed, loads = [], tomllib.loads
    monkeypatch.setattr(tomllib, "loads", lambda text: parsed.append(len(text)) or loads(text))
    (folder / "any.toml").write_text(f"slides = ['mlp']\nx = {start}\n" + "1,\n" * 1900 + end)
    with pytest.raises(LectureError, match=r"any\.toml:2: There is no field “x”"):
        opened(folder / "any.toml", LIBRARY)
    assert sum(parsed) < 1_000_000
