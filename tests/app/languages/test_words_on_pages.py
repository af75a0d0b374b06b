"""A page says titles, refusals and its scripts' words in its language. The API stays English."""

import json
import re
from dataclasses import replace
from functools import cache

import pytest
from starlette.testclient import TestClient

from microgpt.edited import vetting
from microgpt.tracing.faults import ProgramError
from microgpt_talk import shipped
from microgpt_talk.lectures.folder import Folder
from microgpt_talk.lectures.rehearsal import rehearsed
from microgpt_talk.store.library import Library

import talks
from student_edits import LAST_LINE, edited

ROOT = talks.TESTS.parent
CHINESE = {"lang": "zh-Hant"}


@pytest.fixture(scope="module")
def talk():
    return shipped.talk(Library())


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path))
    app = talks.app_for(Library())
    yield TestClient(app, base_url="http://localhost", client=("127.0.0.1", 1))
    app.state.trainer.stop_worker()


def frame(talk, slug, **query):
    return json.loads(talk.respond(f"/parts/slides/{slug}", CHINESE | query).body)


def test_our_titles_are_translated_and_a_lecturers_own_never_are(talk, tmp_path):
    ours = talk.lecture["softmax"].title
    (tmp_path / "mine.md").write_text(f"# {ours}\n\nWords.")
    (tmp_path / "week.toml").write_text('title = "Lab"\nslides = ["title", "softmax", "mine.md"]')
    given = rehearsed(talk, Folder(tmp_path / "week.toml"))
    assert frame(given, "softmax")["title"].endswith("合計 100%")
    assert "暖身 1" in frame(given, "softmax")["regions"]["heading"]
    assert frame(given, "mine")["title"] == ours
    assert ">Lab</h1>" in frame(given, "title")["regions"]["heading"]


def test_the_prefix_field_says_what_it_left_out(talk):
    problem = frame(talk, "tokenizer", prefix="a1 %")["regions"]["problem"]
    assert problem == "字彙表裡沒有「1」、空格、「%」。"


def test_the_inspector_says_where_a_number_is(talk):
    query = CHINESE | {"var": "attn_weights.0.1", "cell": "0", "after": "em"}
    assert "在位置 2 算出 · 第 1 號頭" in talk.respond("/parts/inspector", query).text


def test_a_bad_field_is_refused_in_the_language_asked_for(talk):
    refusal = talk.respond("/slides/mlp", CHINESE | {"temperature": "11"})
    assert (refusal.status, "不能大於 10。" in refusal.text) == (422, True)


def test_the_api_is_english_unless_a_script_names_its_language(site, talk):
    chinese = talk.lecture.catalogue.languages["zh-Hant"]
    site.app.state.talk = replace(site.app.state.talk, language=chinese)
    assert site.post("/api/lists", content="").json()["detail"].startswith("The list is empty.")
    assert site.post("/api/lists", params=CHINESE).json()["detail"].startswith("名單是空的。")
    for params, reason in (({}, "header"), (CHINESE, "欄位名稱")):
        read = site.post("/api/lists", params=params, content="Name\nAna\nEva").json()
        assert read["left_out"][0]["reason"] == reason


def test_a_failure_in_the_training_process_is_translated(site):
    site.post("/api/run", json={"recipe": "gist", "learning_rate": 10})
    for params, start in ((CHINESE, "訓練在第"), ({}, "Training diverged")):
        last = site.get("/api/run/events", params=params).text.split("data:")[-1]
        assert json.loads(last)["message"].startswith(start)


@pytest.mark.parametrize(
    ("line", "words"), [("x = add(x, mlp_act)", "一樣長"), ("x = input()", "無法等待輸入")]
)
def test_our_own_words_in_an_edited_programs_exception_are_translated(
    talk, line, words, monkeypatch
):
    monkeypatch.setattr(vetting, "SECONDS_A_CALL", talks.PATIENCE)
    with pytest.raises(ProgramError) as raised:
        vetting.vet(edited((LAST_LINE, f"        {line}\n{LAST_LINE}")))
    assert words in talk.speaking(CHINESE).language.said(str(raised.value))


def test_each_word_that_a_script_asks_for_is_on_a_page_and_each_there_is_asked_for():
    def text_of(*patterns):
        return "".join(path.read_text("utf-8") for p in patterns for path in ROOT.glob(p))

    scripts = text_of("static/js/**/*.js")
    given = set(re.findall(r"data-say-([\w-]+)", text_of("templates/**/*.html", "slides/*/*.html")))
    assert set(re.findall(r'\b(?:say|counted)\("([\w-]+)"', scripts)) <= given
    assert given <= set(re.findall(r'"([\w-]+)"', scripts))


@cache
def on_the_slide(talk, slug):
    """Without the notes, the map of the chapters, or what only a screen reader says."""
    drawn = frame(talk, slug)
    parts = [drawn["regions"][region] for region in ("figure", "tools", "code", "takeaway")]
    return drawn["title"] + re.sub(r"(?s)<figcaption.*?</figcaption>|<[^>]*>", "", " ".join(parts))


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("slides/lectures/*.toml")))
def test_a_term_has_its_english_on_the_first_slide_that_shows_it(talk, name):
    chinese = talk.lecture.catalogue.languages["zh-Hant"]
    definitions = map(chinese.said, talk.lecture.catalogue.glossary.values())
    # A term of one character, such as 值, is part of too many other words.
    heads = (re.match(r"(.*?\w[一-鿿])（([\w -]+)）：", text) for text in definitions)  # noqa: RUF001
    terms = dict(head.groups() for head in heads if head)
    assert len(terms) > 25
    any_term = re.compile("|".join(sorted(terms, key=len, reverse=True)))
    first_use = {}
    for entry in shipped.lecture(name).entries:
        for term in any_term.findall(on_the_slide(talk, entry.slug)):
            first_use.setdefault(term, entry.slug)
    assert len(first_use) > 10
    bare = {
        term: slug
        for term, slug in first_use.items()
        if not re.search(f"（{terms[term]}|{terms[term]}（", on_the_slide(talk, slug))  # noqa: RUF001
    }
    assert bare == {}
