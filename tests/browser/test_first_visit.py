"""While a slide is being worked out, its heading stands in for it."""

import pytest
from playwright.sync_api import expect

import talks
from holding import hold, intercept

FIRST, SECOND, THIRD = talks.SLUGS[1:4]


def waiting_page(visit):
    """A page that guesses nothing, and its first request, which is held back."""
    page = visit(FIRST, options={"has_touch": True})
    return page, hold(page, "**/parts/slides/**")


def title(slug):
    return talks.slide(slug).facts.title


def test_the_heading_follows_each_turn_until_the_slide_comes(visit):
    page, held = waiting_page(visit)
    for slug in (SECOND, THIRD):
        page.keyboard.press("ArrowDown")
        expect(page.locator(".interim:visible .title")).to_have_text(title(slug))
    held().continue_()
    expect(page.locator("main h1")).to_have_text(title(THIRD))
    expect(page.locator(".interim")).to_be_hidden()


def test_another_models_numbers_are_covered_meanwhile(visit):
    page, held = waiting_page(visit)
    page.select_option("#model", "gist")
    expect(page.locator(".interim:visible .title")).to_have_text(title(FIRST))
    held().continue_()
    expect(page.locator(".interim")).to_be_hidden()


@pytest.mark.parametrize("ending", ["turning back", "a refusal", "no answer"])
def test_the_last_slide_comes_back_if_no_other_will(visit, ending):
    page, held = waiting_page(visit)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".interim")).to_be_visible()
    if ending == "turning back":
        page.keyboard.press("ArrowUp")
    elif ending == "a refusal":
        held().fulfill(status=400, json={"detail": "No."})
    else:
        intercept(page, "**/parts/slides/**", lambda route: route.abort())
        held().abort()
    expect(page.locator(".interim")).to_be_hidden()
    expect(page.locator("main h1")).to_have_text(title(FIRST))
