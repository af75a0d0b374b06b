"""Keys as real keyboards and clickers send them, and fields that must not swallow them."""

import re

import pytest
from playwright.sync_api import expect

from microgpt_talk.store.library import Library

import talks
from holding import hold


def send(page, **event):
    """A key from a layout that Playwright does not have."""
    page.locator(":focus, body").last.dispatch_event("keydown", event)


@pytest.mark.parametrize(
    ("event", "effect"),
    [
        ({"key": "щ", "code": "KeyO"}, "#overview[open]"),  # Russian
        ({"key": "ю", "code": "Period"}, "#blank[open]"),
        ({"key": ".", "code": "Slash"}, "#prefix:focus"),
        ({"key": "ъ", "code": "BracketRight"}, "figure .ahead"),
        ({"key": "ζ", "code": "KeyZ"}, ".zoomed"),  # Greek
        ({"key": "z", "code": "KeyY"}, ".zoomed"),  # German
        ({"key": "]", "code": "Digit6", "altKey": True}, "figure .ahead"),  # on a Mac
        ({"key": "]", "code": "Minus", "altKey": True, "shiftKey": True}, "figure .ahead"),
    ],
)
def test_shortcuts_work_on_other_layouts(visit, event, effect):
    page = visit("one-head")
    expect(page.locator(effect)).to_have_count(0)
    send(page, **event)
    expect(page.locator(effect).first).to_be_attached()


def test_the_browsers_own_chords_and_an_ime_are_left_alone(visit):
    page = visit("one-head")
    send(page, key="ø", code="KeyO", altKey=True)
    send(page, key="o", code="KeyO", ctrlKey=True)
    expect(page.locator("#overview")).to_be_hidden()
    page.keyboard.press("/")
    send(page, key="Enter", keyCode=229)
    expect(page.locator("#prefix")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#prefix")).not_to_be_focused()


def test_a_full_stop_in_the_prefix_blanks_the_screen_and_typing_brings_it_back(visit):
    page = visit("one-head")
    page.keyboard.type("/st.")
    expect(page.locator("#blank")).to_be_visible()
    page.keyboard.type("omer")
    expect(page.locator("#prefix")).to_have_value("stomer")
    expect(page.locator("dialog[open]")).to_have_count(0)


def test_a_slide_without_a_prefix_lends_the_field(visit):
    def takes_no_text(slug):
        frame = talks.frame(Library(), f"/parts/slides/{slug}")
        return "prefix" not in frame["bar"]["inputs"] and "prompt" not in frame["regions"]["tools"]

    page = visit(next(filter(takes_no_text, talks.SLUGS)))
    page.keyboard.type("/emo")
    expect(page).to_have_url(re.compile("prefix=emo"))
    page.keyboard.press("Enter")
    expect(page.locator("#prefix")).to_be_hidden()


def test_a_line_break_can_be_typed_for_a_text_model(visit):
    page = visit("tiny-gpt")
    field = page.get_by_label("Text for the model")
    page.keyboard.type("/ROMEO:\nbut soft.")
    expect(page).to_have_url(re.compile(r"/tiny-gpt\?prompt=ROMEO%3A%0Abut\+soft\.$"))
    expect(field).to_have_value("ROMEO:\nbut soft.")
    page.keyboard.press("Control+Enter")
    expect(field).not_to_be_focused()
    page.reload()
    expect(field).to_have_value("ROMEO:\nbut soft.")


def test_a_second_switch_does_not_undo_the_first(visit):
    page = visit("switch-off", options={"has_touch": True})
    held = hold(page, "**/parts/slides/**")
    switches = page.get_by_role("group", name="Switch off").get_by_role("button")
    for index in (0, 1, 2, 1):
        switches.nth(index).click()
    held().continue_()
    expect(page).to_have_url(re.compile(r"off=head0\.1%2Chead0\.3$"))  # it opens with all four off


def test_down_after_closing_the_model_list_turns_the_page(visit):
    page = visit("one-head")
    page.locator("#model").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("main.slide")).not_to_have_attribute("data-slug", "one-head")
    expect(page.locator("#model")).to_have_value("talk")


def test_the_open_model_list_keeps_its_arrows(visit):
    page = visit("one-head")
    page.locator("#model").click()
    expect(page.locator("#model:open")).to_be_attached()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"/one-head\?model="))


def test_page_down_stays_in_the_paste_box(visit):
    page = visit("one-head")
    page.keyboard.press("m")
    page.locator("#trainer select[name=source]").select_option("paste")
    page.get_by_label("Pasted names").press("PageDown")
    expect(page.get_by_label("Pasted names")).to_be_focused()
    expect(page.locator("main.slide")).to_have_attribute("data-slug", "one-head")
