"""The article, the listing, exports, printing and pictures."""

import base64
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from microgpt.tracing.program import shipped_program
from microgpt_talk.cli import main

import pdfs
import talks
from holding import intercept

SLIDES = talks.ENTRIES
LAYOUT_FAULTS = (talks.TESTS / "browser" / "layout_faults.js").read_text("utf-8")
OVERFLOW = "document.documentElement.scrollWidth - innerWidth"
# How many colours each third of a picture has: along its top, its middle and its foot.
COLOURS_IN_NINTHS = """async (png) => {
  const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
  await image.decode();
  const context = new OffscreenCanvas(300, 300).getContext("2d");
  context.drawImage(image, 0, 0, 300, 300);
  return [0, 135, 270].flatMap((y) => [0, 100, 200].map(
    (x) => new Set(new Uint32Array(context.getImageData(x, y, 100, 30).data.buffer)).size));
}"""


def window(width, height=844):
    return {"viewport": {"width": width, "height": height}}


def expect_whole(figure):
    room = figure.bounding_box()
    panels = [panel.bounding_box() for panel in figure.locator(".panel > svg").all()]
    assert len(panels) == 3
    for box in panels:
        assert room["x"] - 1 <= box["x"] <= room["x"] + room["width"] - box["width"] + 1


def expect_a_page_a_slide(content):
    texts = pdfs.texts(content)
    assert len(texts) == len(SLIDES)
    for slide, text in zip(SLIDES, texts, strict=True):
        assert slide.title.replace(" ", "") in text
    assert not pdfs.has_a_picture(content)
    return texts


def test_the_article_reflows_on_a_phone_and_a_deep_link_lands(visit):
    page = visit("/read#one-head", options=window(390))
    expect(page.locator("#one-head h3")).to_be_in_viewport()
    expect(page.locator(".part h3")).to_have_text([slide.title for slide in SLIDES])
    assert page.evaluate(OVERFLOW) == 0
    drawn = page.locator(".part:has(.panel)").evaluate_all("(parts) => parts.map(({ id }) => id)")
    faults = {slug: page.evaluate(LAYOUT_FAULTS, {"root": f"#{slug}"}) for slug in drawn}
    assert {slug: found for slug, found in faults.items() if found} == {}
    assert page.locator(".bar").bounding_box()["height"] < 60


@pytest.mark.parametrize("path", ["/read", "/handout"])
def test_a_document_fits_every_window(visit, path):
    page = visit(path, lecture="short")
    for width in (390, 700, 800, 1024, 1270, 1366, 1440, 1920):
        page.set_viewport_size({"width": width, "height": 844})
        assert page.evaluate(OVERFLOW) <= 0, width
        expect_whole(page.locator("#one-head figure"))


def test_the_article_has_a_slides_own_prose(visit):
    prose = visit("/read", lecture="short").locator("#one-head .prose")
    expect(prose).to_contain_text("With queries, keys and values in hand")
    expect(prose).not_to_contain_text("Each row is a position")


def test_the_article_has_one_inspector_open_and_keeps_it_in_the_window(visit):
    page = visit("/read", lecture="short", options=window(1280, 600))
    opened = page.locator(".inspector:visible")
    for part in page.locator(".part:has(.code:visible var[data-explain])").all()[:2]:
        part.locator(".code var[data-explain]").first.dispatch_event("click")
        expect(part.locator(".inspector")).to_be_visible()
        expect(opened).to_have_count(1)
    page.locator('#one-head figure [data-var^="q_h"] [data-cell]').first.click()
    expect(page.locator("#one-head .inspector .addends")).to_be_visible()
    box = opened.bounding_box()
    assert 0 < box["y"] < page.locator(".bar").bounding_box()["y"] - box["height"]
    page.locator("#prefix").press("Escape")
    expect(opened).to_have_count(0)


def test_the_article_says_when_the_server_has_gone(visit):
    page = visit("/read", lecture="short")
    intercept(page, "**/parts/**", lambda route: route.abort())
    page.locator("#one-head").get_by_role("button", name="Step", exact=True).click()
    expect(page.locator("#connection")).to_contain_text("not answering")
    page.unroute("**/parts/**")
    expect(page.locator("#connection")).to_be_empty()


def test_the_printed_article_is_up_to_date_out_of_sight_too(visit):
    page = visit("/read", lecture="short", prefix="emm")
    with page.expect_response("**/parts/slides/**"):
        page.locator("#prefix").fill("zo")
    text = "".join(pdfs.texts(page.pdf()))
    assert "“o”" in page.locator("#one-head figure").text_content()
    assert "after“zo”" in text
    assert "“emm”" not in text
    page.locator("#prefix").fill("emm")
    page.locator("#one-head").scroll_into_view_if_needed()
    expect(page.locator("#one-head figure")).to_contain_text("“m”")


def test_the_bar_covers_none_of_the_listing(visit):
    page = visit("/code")
    bar, link = page.locator(".bar"), page.locator(".margin a").nth(8)
    link.evaluate("(link) => link.scrollIntoView({ block: 'end' })")
    assert link.bounding_box()["y"] + link.bounding_box()["height"] <= bar.bounding_box()["y"]
    page.emulate_media(media="print")
    listing = page.locator("main").bounding_box()
    assert bar.bounding_box()["y"] >= listing["y"] + listing["height"]


def test_the_articles_figures_are_live_for_one_reader_only(visit):
    page, other = visit("/read#one-job"), visit("/read", lecture="short")
    page.locator("#prefix").fill("q")
    expect(page.locator("#one-job")).to_contain_text("after “q”")
    expect(other.locator("#one-job")).to_contain_text("after “emm”")
    page.locator('.part [data-slide="one-head"]').first.dispatch_event("click")
    expect(page.locator("#one-head h3")).to_be_in_viewport()
    expect(page.locator("#one-head figure")).to_contain_text("“q”")
    page.locator('#one-head figure text[data-var^="attn_logits"]').first.click()
    expect(page.locator("#one-head .inspector h2")).to_contain_text("attn_logits[")
    expect(page).to_have_url(re.compile(r"/read\?prefix=q#one-head"))
    page.locator("#prefix").fill("zo")
    expect(page).to_have_url(re.compile("prefix=zo"))
    page.go_back()
    expect(page).to_have_url(re.compile(r"/read\?prefix=zo#one-job"))


def test_a_question_keeps_its_answer_until_one_is_chosen(visit):
    page = visit("/read")
    assert page.locator(".questions").count() == len(talks.CHAPTERS)
    question = page.locator(".quiz").first
    expect(question.locator(".verdict")).to_be_hidden()
    question.locator(".wrong input").first.check()
    expect(question.get_by_text("Not quite.")).to_be_visible()
    question.locator(".right input").first.check()
    expect(question.get_by_text("Right.")).to_be_visible()
    with page.expect_response("**/parts/questions/*temperature=0.5*") as asked:
        page.locator("#temperature").fill("0.5")
    asked.value.finished()
    expect(page).to_have_url(re.compile("temperature=0.5"))
    expect(question.locator(".right input").first).to_be_checked()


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
    assert main(["export", "html", str(tmp_path / "talk.html"), "--prefix", "zo", "--notes"]) == 0
    page = visit("/talk.html", at=tmp_path.as_uri() + "/", options={"offline": True})
    page.keyboard.press("ArrowRight")
    expect(page.locator("h1:visible")).to_have_text(SLIDES[1].title)
    expect(page.locator(".frozen-at:visible")).to_contain_text("frozen at the prefix “zo”")
    page.evaluate("location.hash = 'embedding'")
    page.locator(".pipeline:visible").get_by_text("Neurons").click()
    expect(page.locator("h1:visible")).to_contain_text("The MLP")
    assert page.evaluate("document.fonts.load('20px \"Plex Sans\"').then((faces) => faces.length)")
    remote = page.get_by_role("navigation", name="Deck")
    remote.get_by_role("button", name="Slides").click()
    page.locator('dialog [href="#one-head"]').click()
    remote.get_by_role("button", name="Notes").click()
    page.locator("#one-head .notes .term").first.hover()
    expect(page.locator(".tip:visible")).to_contain_text("Multiply")
    for width in (1366, 390):
        page.set_viewport_size({"width": width, "height": 768})
        remote.get_by_role("button", name="Next slide").click()
        expect(page.locator("#one-head")).to_be_hidden()
        remote.get_by_role("button", name="Previous slide").click()
        expect(page.locator("#one-head")).to_be_visible()
        expect_whole(page.locator("#one-head figure"))
        assert page.evaluate(OVERFLOW) == 0


def test_a_handout_has_a_vector_page_a_slide_with_notes(browser, tmp_path):
    with ThreadPoolExecutor(1) as thread:  # this one has a Playwright already
        words = ["export", "pdf", str(tmp_path / "talk.pdf"), "--notes"]
        assert thread.submit(main, words).result() == 0
    texts = expect_a_page_a_slide((tmp_path / "talk.pdf").read_bytes())
    assert all("Likelyquestion" in text for text in texts)


def test_the_browsers_print_gives_the_whole_deck(visit):
    page = visit("mlp", prefix="zo")
    texts = expect_a_page_a_slide(page.pdf(prefer_css_page_size=True))
    assert "after“zo”" in texts[talks.SLUGS.index("one-job")]
    expect(page.locator(".slide")).to_have_count(1)


def test_the_figure_can_be_saved_as_a_picture(visit):
    page = visit("one-head")
    with page.expect_download() as download:
        page.keyboard.press("i")
    content = download.value.path().read_bytes()
    assert (download.value.suggested_filename, content[1:4]) == ("one-head.png", b"PNG")
    assert len(content) > 100_000  # a blank picture of this size is a fifth of that


def test_the_picture_has_every_panel_with_its_heading_and_its_sentence(visit):
    page = visit("one-head", options=window(390))
    with page.expect_download() as download:
        page.keyboard.press("i")
    colours = page.evaluate(
        COLOURS_IN_NINTHS, base64.b64encode(download.value.path().read_bytes()).decode()
    )
    assert min(colours) > 20
