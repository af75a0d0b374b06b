"""The address chooses the language, or else the lecturer, or else the browser."""

import json
import re

import pytest
from starlette.testclient import TestClient

from microgpt_talk import shipped
from microgpt_talk.cli import main
from microgpt_talk.cli.lectures import with_lecture
from microgpt_talk.languages.tags import nearest
from microgpt_talk.lectures.faults import LectureError
from microgpt_talk.server.application import create_app
from microgpt_talk.store.library import Library


def client_for(lecture="full", lang=""):
    talk, _ = with_lecture(shipped.talk(Library()), str(lecture), lang)
    return TestClient(create_app(talk), base_url="http://localhost", client=("127.0.0.1", 1))


def language_of(client, browser="", path="/slides/tokenizer", **query):
    reply = client.get(path, params=query, headers={"Accept-Language": browser})
    assert "Accept-Language" in reply.headers["Vary"]
    return re.search(r'<html lang="([\w-]+)"', reply.text)[1]


@pytest.fixture(scope="module")
def client():
    return client_for()


@pytest.mark.parametrize(
    ("browser", "expected"),
    [
        *((tag, "zh-Hant") for tag in ("zh-TW", "zh-HK", "zh-Hant-TW", "ZH-hant", "zh")),
        ("fr, zh-TW;q=0.8, en;q=0.5", "zh-Hant"),
        ("zh-TW;q=0.5, en-GB", "en"),
        *((header, "en") for header in ("", "*", "zh-CN", "zh-Hans-TW", "zh-TW;q=0", ";;q=x,")),
        pytest.param("zh-" * 20_000, "en", id="huge"),
    ],
)
def test_the_browser_chooses_if_nobody_else_does(client, browser, expected):
    assert language_of(client, browser) == expected


def test_a_tag_finds_the_closest_of_several():
    tags = ("en", "pt", "pt-BR", "zh-Hans", "zh-Hant")
    asked = ("pt-br", "pt-PT", "zh-SG", "zh_MO", "de")
    assert [nearest(tag, tags) for tag in asked] == ["pt-BR", "pt", "zh-Hans", "zh-Hant", None]


def test_the_address_beats_the_command_line_which_beats_the_lecture_file(tmp_path):
    (week := tmp_path / "week.toml").write_text('lang = "zh-tw"\nslides = ["tokenizer"]')
    assert language_of(client_for(week), "en") == "zh-Hant"
    assert language_of(client_for(week), "en", lecture="short") == "zh-Hant"
    assert language_of(client_for(week), "zh-TW", lang="en") == "en"
    assert language_of(client_for(week, "en"), "zh-TW") == "en"
    assert language_of(client_for(week, "en"), "en", lang="zh-hk") == "zh-Hant"


@pytest.mark.parametrize("path", ["/presenter", "/code", "/lab", "/embed/relu", "/nowhere"])
def test_every_kind_of_page_follows_the_browser(client, path):
    assert language_of(client, "zh-TW", path) == "zh-Hant"


def test_the_api_does_not(client):
    reply = client.post("/api/lists", headers={"Accept-Language": "zh-TW"})
    assert reply.json()["detail"].startswith("The list is empty.")


@pytest.mark.parametrize("tag", ["fr", "../zh-Hant", "x" * 50_000], ids=len)
def test_an_unknown_language_is_refused_with_the_choices(client, tag, tmp_path, capsys):
    reply = client.get("/parts/slides/relu", params={"lang": tag})
    assert reply.status_code == 404
    assert reply.json()["detail"].endswith("The languages are en, zh-Hant.")
    assert len(reply.text) < 200
    assert main(["export", "html", str(tmp_path / "talk.html"), "--lang", tag]) == 2
    assert "The languages are" in capsys.readouterr().err
    (week := tmp_path / "week.toml").write_text(f'slides = ["relu"]\nlang = {json.dumps(tag)}')
    with pytest.raises(LectureError, match=r"week\.toml:2: There is no language"):
        client_for(week)


def test_an_exported_file_is_in_the_language_and_says_who_translated_it(tmp_path):
    (week := tmp_path / "week.toml").write_text('slides = ["relu"]')
    out = tmp_path / "talk.html"
    assert main(["export", "html", str(out), "--lecture", str(week), "--lang", "zh-TW"]) == 0
    assert '<html lang="zh-Hant"' in out.read_text("utf-8")
    assert "模型翻譯" in out.read_text("utf-8")
