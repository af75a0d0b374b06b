"""The lecture file and the lecturer's own slides: what they may say, and each fault's line."""

import json
import re
import subprocess
import sys

import pytest

from microgpt_talk import shipped
from microgpt_talk.cli import main
from microgpt_talk.export.html import as_html
from microgpt_talk.lectures.faults import LectureError
from microgpt_talk.store.library import Library

from lectures import SAVED, copy_of_saved, opened, write


def frame(talk, slug, **query):
    reply = talk.respond(f"/parts/slides/{slug}", query)
    assert reply.status == 200, reply.text
    return json.loads(reply.body)


def faults_of(path):
    with pytest.raises(LectureError) as refusal:
        opened(path)
    return [(fault.file.name, fault.line, fault.message) for fault in refusal.value.faults]


def body_of(tmp_path, markdown):
    return frame(opened(write(tmp_path, '"a.md"', {"a.md": markdown})), "a")["regions"]["figure"]


@pytest.fixture(scope="module")
def saved():
    return opened(SAVED / "lecture.toml")


def test_a_saved_lecture_opens_as_it_did(saved):
    assert [(e.slug, e.title, e.minutes) for e in saved.lecture.entries[3:]] == [
        ("beside", "Which head looks back?", 2.5),
        ("homework", "Homework", 1),
        ("own-query", "The query", 1.5),
    ]
    heading = frame(saved, "title")["regions"]["heading"]
    assert "How a GPT works" in heading
    assert "Course 201, week 9" in heading
    homework = frame(saved, "homework")["regions"]
    for part in ("<mfrac>", 'data-slide="beside"', '<span class="keyword">for</span>', "<img"):
        assert part in homework["figure"]
    assert "Due on <em>Friday</em>." in homework["takeaway"]
    assert "Collect last week" in homework["notes"]
    assert "Collect" not in homework["figure"]
    assert "The first 4 cells" in frame(saved, "own-query")["regions"]["figure"]


def test_a_bom_and_crlf_change_nothing(saved, tmp_path):
    path = copy_of_saved(tmp_path)
    for file in path.parent.iterdir():
        if file.suffix != ".png":
            file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert opened(path).respond("/handout").text == saved.respond("/handout").text


def test_an_opening_lies_under_the_query(saved):
    usual = shipped.talk(saved.library)
    for query in ({}, {"head": "1"}, {"prefix": "bob"}):
        wanted = frame(usual, "one-head", **{"prefix": "anna", "head": "3"} | query)
        assert frame(saved, "one-head", **query)["regions"]["figure"] == wanted["regions"]["figure"]
    assert "frozen at the prefix “anna”" in saved.respond("/handout").text
    assert 'data-opens="prefix head"' in saved.respond("/").text


def test_typing_moves_on_from_an_opening_position(tmp_path):
    talk = opened(write(tmp_path, '{ slide = "qkv", prefix = "anna", position = 1 }'))
    entry = talk.lecture["qkv"]
    assert talk.opened(entry, {}) == {"prefix": "anna", "position": "1"}
    assert talk.opened(entry, {"prefix": "annab"}) == {"prefix": "annab"}


def test_a_borrowed_figure_keeps_its_tools_and_its_numbers(saved):
    ours = frame(shipped.talk(saved.library), "one-head", head="2")["regions"]
    theirs = frame(saved, "beside", head="2")["regions"]
    assert theirs["tools"] == ours["tools"]
    explained = re.compile(r'data-explain="[^"]+"')
    assert explained.findall(theirs["figure"]) == explained.findall(ours["figure"]) != []
    assert "<strong>each</strong>" in theirs["code"]


@pytest.mark.parametrize(
    ("slides", "line", "words"),
    [
        ('"title",\n# "one-haed"\n"one-haed",', 4, "Did you mean “one-head”?"),
        ('"mlp",\n"title",\n"mlp",', 4, "already a slide “mlp”, on line 2"),
        ('"title",\n{ slide = "qkv", prefx = "a" },', 3, "Did you mean “prefix”?"),
        ('"title",\n{ slide = "qkv", temperature = 11 },', 3, "Bad temperature"),
        ('"title",\n{ slide = "qkv", head = 4 },', 3, "from 0 to 3"),
        ('{ slide = "qkv", prefix = "an", position = 3 },', 2, "from 0 to 2"),
        ('{ slide = "qkv", prefix = "a1" },', 2, "Bad prefix"),
        ('{ slide = "qkv", model = "/etc/x" },', 2, "no model called"),
        ('{ slide = "switch-off", off = "nose" },', 2, "nose"),
        ('{ slide = "switch-off", off = ["wpe"] },', 2, "Bad off"),
        ('{ slide = "qkv", minutes = -1 },', 2, "Bad minutes"),
        ('{ prefix = "a" },', 2, "“slide” is missing"),
        ('"title",\n7,', 3, "Bad slide"),
        ('"title",\n"gone.md",', 3, "There is no file"),
        ('"title"\n"mlp"', 3, "not TOML"),
        ("", 1, "Bad slides"),
        ('"mlp",' * 301, 1, "at most 300"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_in_the_lecture_file_has_its_line(tmp_path, slides, line, words):
    [(file, found, message)] = faults_of(write(tmp_path, slides))
    assert (file, found) == ("talk.toml", line)
    assert words in message


def test_every_fault_is_named_at_once_however_the_toml_is_laid_out(tmp_path):
    path = tmp_path / "talk.toml"
    path.write_text('[[slides]]\nslide = "qkv"\nhead = 9\n\n[[slides]]\nslide = "nope"\n')
    assert [line for _, line, _ in faults_of(path)] == [3, 5]
    path.write_text('title = "A"\nformat = 2\nslides = 3\n')
    assert faults_of(path) == [
        ("talk.toml", 2, "This is format 2, and this microgpt-talk reads format 1.")
    ]
    path.write_bytes('slides = ["mlp"]\ntitle = "Café"\n'.encode("cp1252"))
    assert faults_of(path) == [("talk.toml", 2, "This is not UTF-8. Save the file as UTF-8.")]


TEMPLATE = '+++\ntitle = "A"\nlayout = "wide"\n+++\n{% set description, takeaway = "", "" %}\n'


@pytest.mark.parametrize(
    ("files", "place", "words"),
    [
        ({"a.md": "+++\nminutes = 1\nfigure = 'qvk'\n+++\n"}, ("a.md", 3), "“qkv”"),
        ({"a.md": "+++\nminuets = 1\n+++\n"}, ("a.md", 2), "“minutes”"),
        ({"a.md": "---\nminutes: 1\n---\n"}, ("a.md", 1), "+++"),
        ({"a.md": "+++\nfigure = 'summary'\n+++\n# A\n\nWords"}, ("a.md", 6), "fills the stage"),
        ({"a.md": "# A\n\nOne\ntwo $\\frac{a$"}, ("a.md", 4), "braces"),
        ({"a.md": "# A\n\n$$\\alpah$$"}, ("a.md", 3), "\\alpah"),
        ({"a.md": "# A\n\n[x](javascript:alert(1))"}, ("a.md", 3), "https://"),
        ({"a.md": "# A\n\n![x](gone.png)"}, ("a.md", 3), "There is no file"),
        ({"a.md": "![x](https://example.org/a.png)"}, ("a.md", 1), "lecture’s folder"),
        ({"a.md": "![x](talk.toml)"}, ("a.md", 1), "not a picture"),
        ({"a.md": "# A\n\n::: note\nSecret"}, ("a.md", 3), "::: notes"),
        ({"a.md": "x" * 100_001}, ("talk.toml", 2), "100 kB"),
        ({"a.html": TEMPLATE + "{% if %}"}, ("a.html", 6), "Expected an expression"),
        ({"a.html": TEMPLATE + "\n{% set figure = nope.x %}"}, ("a.html", 7), "nope"),
        ({"a.html": TEMPLATE, "a.py": "\nx = ("}, ("a.py", 2), "SyntaxError"),
        (
            {"a.html": TEMPLATE + "{% set figure = own.f() %}", "a.py": "def f():\n    1 / 0"},
            ("a.py", 2),
            "ZeroDivisionError",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_in_a_slide_has_its_line(tmp_path, files, place, words):
    [(*found, message)] = faults_of(write(tmp_path, f'"{next(iter(files))}"', files))
    assert tuple(found) == place
    assert words in message


def test_markup_stays_text_even_in_a_formula(tmp_path):
    tag = "<script>x</script>"
    html = body_of(
        tmp_path,
        f"{tag}\n\n$\\text{{{tag}}} \\href{{javascript:x}}{{y}}$\n\n```\n{tag}\n```\n\n$5 or $6",
    )
    assert html.count("&lt;script&gt;") == 3
    assert "<script" not in html
    assert "javascript" not in html
    assert "$5 or $6" in html


@pytest.mark.parametrize("name", ["../outside.png", "link.png"])
def test_no_picture_comes_from_outside_the_folder(tmp_path, name):
    (folder := tmp_path / "lecture").mkdir()
    (tmp_path / "outside.png").write_bytes(b"private")
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    [(*_, message)] = faults_of(write(folder, '"a.md"', {"a.md": f"![]({name})"}))
    assert "outside the lecture’s folder" in message


def test_a_picture_is_set_beside_the_words_wherever_it_is_written(tmp_path):
    (tmp_path / "a.svg").write_text("<svg/>")
    html = body_of(
        tmp_path, "- One\n  ![](a.svg)\n\n[![](a.svg)](https://example.org)\n\n![](a.svg)"
    )
    words, pictures = html.split('class="pictures"')
    assert ("<img" in words, "<p>" in words, pictures.count("<img")) == (False, False, 3)
    assert "https://example.org" in pictures


def test_only_a_named_picture_is_served_and_an_export_holds_it(saved):
    [address] = re.findall(r'src="(pictures/[^"]+)"', frame(saved, "homework")["regions"]["figure"])
    assert saved.respond(f"/{address}").body == (SAVED / "square.png").read_bytes()
    assert saved.respond("/pictures/square.png").status == 404
    assert '<img src="data:image/png;base64,' in as_html(saved, {}, with_notes=False)


def test_any_file_name_gives_a_slug_of_its_own(tmp_path):
    names = ["summary.md", "Week 9 Übung.md", "作业.md", "练习.md"]
    slides = ", ".join(f'"{name}"' for name in ["summary", *names])
    lecture = opened(write(tmp_path, slides, dict.fromkeys(names, "Words"))).lecture
    slugs = [entry.slug for entry in lecture.entries]
    assert slugs[:3] == ["summary", "my-summary", "week-9-ubung"]
    assert len(set(slugs)) == 5
    assert all(re.fullmatch("[a-z0-9-]+", slug) for slug in slugs)


def test_a_copy_of_one_of_our_slides_draws_as_ours_does(tmp_path):
    ours = shipped.catalogue()["title"].path
    files = {"a.html": ours.read_text("utf-8"), "a.py": ours.with_suffix(".py").read_text("utf-8")}
    talk = opened(write(tmp_path, '"a.html", "title"', files))
    copy, original = (frame(talk, slug)["regions"]["figure"] for slug in ("a", "title"))
    assert copy.replace("slide=a&", "slide=title&") == original


def test_own_code_that_fails_in_some_state_is_a_refusal(tmp_path):
    files = {"a.html": TEMPLATE + "{% set figure = (1 / view.prefix | length) | string %}"}
    reply = opened(write(tmp_path, '"a.html"', files)).respond("/slides/a", {"prefix": ""})
    assert reply.status == 422
    assert "a.html:6: ZeroDivisionError" in reply.text


def test_new_writes_a_lecture_that_checks_and_overwrites_nothing(tmp_path, capsys):
    path = tmp_path / "week 9" / "lecture.toml"
    assert main(["new", "lecture", str(path.parent)]) == 0
    assert main(["check", str(path)]) == 0
    output = capsys.readouterr()
    assert f"takes {opened(path).lecture.minutes:g} minutes" in output.out
    assert output.err == ""
    path.write_text('slides = ["nope"]')
    assert main(["new", "lecture", str(path.parent)]) == 2
    assert main(["check", str(path)]) == 2
    assert f"{path}:1: There is no slide called “nope”" in capsys.readouterr().err


def test_check_says_what_will_not_fit(tmp_path, capsys):
    path = write(tmp_path, '"a.md"', {"a.md": "# A\n\n" + "A line.\n\n" * 30})
    assert main(["check", str(path)]) == 0
    assert re.search(r"a\.md:\d+: This will not fit", capsys.readouterr().err)


def test_the_lectures_that_ship_are_as_long_as_they_say():
    assert (shipped.lecture("short").minutes, shipped.lecture("lecture").minutes) == (15, 45)
    assert "backprop" in shipped.lecture("lecture")
    assert "training" in shipped.lecture("lecture")
    assert len(shipped.lecture("original").entries) == 33
    assert all(slug in shipped.lecture("full") for slug in shipped.catalogue().slides)
    for name in shipped.lectures():
        assert opened(shipped.catalogue().folder / "lectures" / f"{name}.toml", Library())


def test_the_usual_start_imports_no_markdown():
    program = """
import sys, microgpt_talk.cli.serve
from microgpt_talk import shipped
shipped.lectures()
sys.exit(", ".join({"markdown_it", "latex2mathml"} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
