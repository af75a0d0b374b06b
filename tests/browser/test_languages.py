"""A page keeps its language, on the server and on a site, until its own viewer changes it."""

import sys
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

import talks

TAIWAN = {"locale": "zh-TW"}


def says(page, tag, words):
    expect(page.locator("html")).to_have_attribute("lang", tag)
    expect(page.locator("main.slide > header")).to_contain_text(words)
    page.wait_for_load_state()


@pytest.mark.both_hosts
def test_the_switch_keeps_the_state_and_the_language_then_carries(visit):
    page = visit("tokenizer", prefix="anna")
    page.get_by_role("button", name="Language").click()
    page.get_by_role("link", name="繁體中文").click()
    says(page, "zh-Hant", "輸入")
    expect(page.get_by_label("開頭", exact=True)).to_have_value("anna")
    page.keyboard.press("ArrowDown")
    page.wait_for_url(lambda url: "tokenizer" not in url and "lang=zh-Hant" in url)
    says(page, "zh-Hant", "輸入")
    page.get_by_label("開頭", exact=True).fill("a1")
    expect(page.locator("#problem")).to_have_text("字彙表裡沒有「1」。")
    assert ".html" not in page.url
    page.reload()
    says(page, "zh-Hant", "輸入")


@pytest.mark.both_hosts
def test_the_browser_chooses_until_the_viewer_does(visit):
    page = visit("/code", options=TAIWAN)
    expect(page.locator(".translator")).to_contain_text("模型翻譯")
    page.wait_for_load_state()
    page.get_by_role("link", name="English").click()
    page.wait_for_url("**lang=en")
    page.get_by_role("link", name="Slides", exact=True).click()
    page.wait_for_url(lambda url: "/code" not in url)
    page.keyboard.press("ArrowDown")
    page.wait_for_url(lambda url: "/slides/" in url and url.endswith("lang=en"))
    assert page.locator("main.slide h1").inner_text().isascii()


def test_a_site_loads_only_the_language_in_use(visit, exported):
    for tag, is_chinese in [("en", False), ("zh-Hant", True)]:
        page, asked = visit("relu", at=exported, lang=tag), []
        page.context.on("request", lambda request, asked=asked: asked.append(request.url))
        page.keyboard.press("ArrowDown")
        page.wait_for_selector("html[data-python=live]")
        frames = [url for url in asked if "/parts/" in url]
        assert frames
        assert all(url.endswith(".zh-Hant.json") == is_chinese for url in frames)
        assert any("zh-Hant" in url for url in asked) == is_chinese


def test_an_input_method_can_type_a_name_in_traditional_characters(visit):
    page = visit("chinese", lang="zh-Hant")
    page.get_by_role("button", name="全部改用它").click()
    page.wait_for_url(lambda url: "model=jin-yong-hant" in url)
    page.keyboard.press("o")
    page.locator('#overview [data-slide="one-job"]').click()
    page.locator("#prefix").fill("")
    ime, typed = page.context.new_cdp_session(page), ""
    for character, keys in [("張", "ㄓㄤ"), ("無", "ㄨˊ"), ("忌", "ㄐㄧˋ")]:
        ime.send("Input.imeSetComposition", {"text": keys, "selectionStart": 2, "selectionEnd": 2})
        page.wait_for_url(lambda url, wanted=typed + keys: f"prefix={wanted}" in unquote(url))
        expect(page.locator("#problem")).to_be_hidden()
        ime.send("Input.insertText", {"text": character})
        typed += character
    expect(page.locator(".chips button")).to_have_text(["BOS", *"張無忌"])
    expect(page.locator("#prefix")).to_have_value("張無忌")


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no 127.0.0.2")
def test_each_student_follows_in_a_language_of_their_own(visit, serve):
    with serve(program=[talks.SUPPORT / "share_on_loopback.py"]) as url:
        room = url.replace("127.0.0.1", "127.0.0.2")
        lecturer = visit("tokenizer", at=url, lang="zh-Hant")
        mei, ann = (visit("/", at=room, options=each, code="ABC234") for each in (TAIWAN, {}))
        for number in (4, 5):  # both ask the same cache for the same state
            says(mei, "zh-Hant", f"輸入 {number}")
            says(ann, "en", f"Input {number}")
            lecturer.keyboard.press("ArrowDown")


def test_the_speaker_view_opens_in_the_decks_language(visit):
    deck = visit("tokenizer", lang="zh-Hant")
    with deck.expect_popup() as opened:
        deck.keyboard.press("s")
    says(opened.value, "zh-Hant", "輸入 4")
    opened.value.keyboard.press("ArrowDown")
    for page in (deck, opened.value):
        says(page, "zh-Hant", "輸入 5")
