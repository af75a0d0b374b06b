"""A page keeps its language, on the server and on a site, until its own viewer changes it."""

import pytest
from playwright.sync_api import expect

TAIWAN = {"locale": "zh-TW"}


def says(page, tag, words):
    expect(page.locator("html")).to_have_attribute("lang", tag)
    expect(page.locator("main.slide > header")).to_contain_text(words)


@pytest.mark.both_hosts
def test_the_switch_keeps_the_state_and_the_language_then_carries(visit):
    page = visit("tokenizer", prefix="anna")
    page.get_by_role("button", name="Language").click()
    page.get_by_role("link", name="繁體中文").click()
    says(page, "zh-Hant", "模型")
    expect(page.get_by_label("開頭", exact=True)).to_have_value("anna")
    page.keyboard.press("ArrowDown")
    page.wait_for_url(lambda url: "tokenizer" not in url and "lang=zh-Hant" in url)
    says(page, "zh-Hant", "模型")
    page.get_by_label("開頭", exact=True).fill("a1")
    expect(page.locator("#problem")).to_have_text("字彙表裡沒有「1」。")
    assert ".html" not in page.url
    page.reload()
    says(page, "zh-Hant", "模型")


@pytest.mark.both_hosts
def test_the_browser_chooses_until_the_viewer_does(visit):
    page = visit("/code", options=TAIWAN)
    expect(page.locator(".translator")).to_contain_text("模型翻譯")
    page.get_by_role("link", name="English").click()
    page.get_by_role("link", name="Slides", exact=True).click()
    page.wait_for_function("() => document.querySelector('#overview')")
    page.wait_for_load_state()
    page.keyboard.press("ArrowDown")
    page.wait_for_url(lambda url: "/slides/" in url and url.endswith("lang=en"))
    assert page.locator("main.slide h1").inner_text().isascii()


def test_a_site_loads_only_the_language_in_use(visit, exported):
    for tag, is_chinese in [("en", False), ("zh-Hant", True)]:
        page, asked = visit("relu", at=exported, lang=tag), []
        page.context.on("request", lambda request, asked=asked: asked.append(request.url))
        page.keyboard.press("ArrowDown")
        page.wait_for_selector("html[data-python=live]", timeout=120_000)
        frames = [url for url in asked if "/parts/" in url]
        assert frames
        assert all(url.endswith(".zh-Hant.json") == is_chinese for url in frames)
        assert any("zh-Hant" in url for url in asked) == is_chinese
