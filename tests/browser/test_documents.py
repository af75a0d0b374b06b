"""The article, the listing, exports, printing and pictures."""

import io
import re
import subprocess
import sys

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

from microgpt.tracing.program import shipped_program

import talks

SLIDES = talks.ENTRIES
PHONE = {"viewport": {"width": 390, "height": 844}}


def export(*words):
    command = [sys.executable, "-m", "microgpt_talk", "export", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True)


def expect_a_page_a_slide(content):
    pages = PdfReader(io.BytesIO(content)).pages
    texts = [re.sub(r"\s", "", page.extract_text()) for page in pages]
    assert len(pages) == len(SLIDES)
    for slide, text, page in zip(SLIDES, texts, pages, strict=True):
        assert slide.title.replace(" ", "") in text
        assert not page.images
    return texts


def test_the_article_reflows_on_a_phone_and_a_deep_link_lands(visit):
    page = visit("/read#mlp", options=PHONE)
    expect(page.locator("#mlp h3")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#mlp figure svg").bounding_box()["width"] * 20 / 870 >= 16
    expect(page.locator(".part h3")).to_have_text([slide.title for slide in SLIDES])


def test_the_articles_figures_are_live_for_one_reader_only(visit):
    page, other = visit("/read#one-job"), visit("/read#one-job")
    page.locator("#prefix").fill("q")
    expect(page.locator("#one-job .takeaway")).to_contain_text("after “q”")
    expect(other.locator("#one-job .takeaway")).to_contain_text("after “emm”")
    page.locator("#one-job .prose").get_by_role("link").first.click()
    expect(page.locator("#sampling h3")).to_be_in_viewport()
    expect(page.locator("#sampling figcaption")).to_contain_text("lands on “u”")
    page.locator('#sampling figure [data-var="logits"]').first.click()
    expect(page.locator("#sampling .inspector h2")).to_contain_text("logits[")
    expect(page).to_have_url(re.compile(r"/read\?prefix=q#sampling"))
    page.locator("#prefix").fill("zo")
    expect(page).to_have_url(re.compile("prefix=zo"))
    page.go_back()
    expect(page).to_have_url(re.compile(r"/read\?prefix=zo#one-job"))


def test_a_question_keeps_its_answer_until_one_is_chosen(visit):
    page = visit("/read")
    assert page.locator(".questions").count() == len(talks.CHAPTERS)
    question = page.get_by_role("group", name="What is w.grad?")
    expect(question.locator(".verdict")).to_be_hidden()
    question.get_by_label("4", exact=True).check()
    expect(question.get_by_text("Not quite.")).to_be_visible()
    question.get_by_label("−2").check()
    expect(question.get_by_text("Right.")).to_be_visible()


def test_the_listing_is_the_whole_file_with_live_values(visit):
    page = visit("/code")
    shown = [text.strip() for text in page.locator(".line code").all_text_contents()]
    assert list(filter(None, shown)) == [
        line.text for line in shipped_program().source.lines if line.pieces
    ]
    page.locator("#prefix").fill("zo")
    expect(page.locator("main")).to_contain_text("26, 25, 14, 26")
    page.get_by_role("button", name="See what differed").click()
    expect(page.get_by_role("row", name="activation")).to_contain_text("relu²")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download gpt.py").click()
    assert download.value.path().read_text() == shipped_program().source.text


@pytest.mark.parametrize("path", ["/read", "/code", "/presenter", "/lab"])
def test_axe_finds_nothing_serious_on_the_other_pages(visit, path):
    found = Axe().run(visit(path)).response["violations"]
    assert [
        (x["id"], x["nodes"][0]["html"]) for x in found if x["impact"] in ("serious", "critical")
    ] == []


def test_an_exported_file_pages_offline(visit, tmp_path):
    export("html", tmp_path / "talk.html", "--prefix", "zo")
    page = visit("/talk.html", at=tmp_path.as_uri() + "/", options={"offline": True})
    page.keyboard.press("ArrowRight")
    expect(page.locator("h1:visible")).to_have_text(SLIDES[1].title)
    expect(page.locator(".frozen-at:visible")).to_contain_text("frozen at the prefix “zo”")
    page.locator(".pipeline:visible").get_by_text("MLP").click()
    expect(page.locator("h1:visible")).to_contain_text("The MLP")
    assert page.evaluate("document.fonts.load('20px \"Plex Sans\"').then((faces) => faces.length)")


def test_a_handout_has_a_vector_page_a_slide_with_notes(browser, tmp_path):
    export("pdf", tmp_path / "talk.pdf", "--notes")
    texts = expect_a_page_a_slide((tmp_path / "talk.pdf").read_bytes())
    assert all("Likelyquestion" in text for text in texts)


def test_the_browsers_print_gives_the_whole_deck(visit):
    page = visit("mlp", prefix="zo")
    assert "after“zo”" in expect_a_page_a_slide(page.pdf(prefer_css_page_size=True))[1]
    expect(page.locator(".slide")).to_have_count(1)


def test_the_figure_can_be_saved_as_a_picture(visit):
    page = visit("one-head")
    with page.expect_download() as download:
        page.keyboard.press("i")
    content = download.value.path().read_bytes()
    assert (download.value.suggested_filename, content[1:4]) == ("one-head.png", b"PNG")
    assert len(content) > 100_000  # a blank picture of this size is a fifth of that
