"""The talk behind a proxy that serves it under a path. `visit` fails on a request outside it."""

import re

import pytest
from playwright.sync_api import expect

import talks


@pytest.fixture(scope="module")
def mounted(serve):
    with serve(program=[talks.SUPPORT / "serve_under_a_path.py"]) as url:
        yield f"{url}course/gpt/"


def expect_links_inside(page, root):
    links = page.eval_on_selector_all(
        "a[href]", "(all) => all.map((a) => new URL(a.getAttribute('href'), a.baseURI).href)"
    )
    assert links
    assert [link for link in links if not link.startswith(root)] == []


def test_the_deck_pages_from_the_root_and_keeps_its_history(visit, mounted):
    page = visit("/", at=mounted)
    page.keyboard.press("PageDown")
    expect(page).to_have_url(f"{mounted}slides/names")
    page.locator("#prefix").fill("zo")
    expect(page).to_have_url(f"{mounted}slides/names?prefix=zo")
    expect_links_inside(page, mounted)
    page.go_back()
    expect(page.locator("main.slide")).to_have_attribute("data-slug", talks.SLUGS[0])
    page.go_forward()
    page.reload()
    expect(page.locator("figure")).to_contain_text("give it “zo”")


def test_what_a_slide_opens_stays_under_the_path(visit, mounted):
    page = visit("sampling", at=mounted)
    page.locator('figure [data-var="logits"]').first.click()
    expect(page.locator(".inspector h2")).to_contain_text("logits[")
    with page.expect_download():
        page.keyboard.press("i")
    with page.expect_popup() as speaker_view:
        page.keyboard.press("s")
    expect(speaker_view.value.locator(".upcoming h1")).to_be_visible()
    page.keyboard.press("m")
    expect(page.locator("#trainer .preview")).to_contain_text("names:")
    expect_links_inside(page, mounted)


def test_a_link_to_a_section_stays_in_the_article(visit, mounted):
    page = visit("/read", at=mounted, prefix="zo")
    page.locator('.contents [href="#mlp"]').click()
    expect(page).to_have_url(f"{mounted}read?prefix=zo#mlp")
    page.get_by_role("link", name="Lab", exact=True).click()
    expect(page).to_have_url(re.compile(f"^{mounted}lab"))
    expect_links_inside(page, mounted)


def test_a_refusal_leads_back_to_its_own_page(visit, mounted):
    page = visit("mlp", at=mounted, temperature="warm")
    expect_links_inside(page, mounted)
    page.get_by_role("link", name="usual settings").click()
    expect(page).to_have_url(f"{mounted}slides/mlp")
