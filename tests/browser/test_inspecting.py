"""The inspector explains the number that was clicked, and keeps up with the slide."""

import re

import pytest
from playwright.sync_api import expect

from microgpt_talk.rendering.formats import num

from holding import hold

# Whether the marked number and the inspector's heading agree, as far as the figure prints it.
AGREE = """(scale) => {
  const read = (text) => Number(text.replace("−", "-"));
  const marked = document.querySelector(".inspected");
  const printed = (marked?.textContent || marked?.dataset.value)?.replace("%", "");
  const heading = document.querySelector(".inspector:not([hidden]) h2")?.textContent;
  if (!printed || !heading) return false;
  const lastPlace = 10 ** -(printed.split(".")[1]?.length ?? 0);
  return Math.abs(read(printed) - scale * read(heading.split(" = ")[1])) <= lastPlace * 0.6;
}"""


def open_on(page, cell, scale=1):
    cell.click()
    page.wait_for_function(AGREE, arg=scale)
    return cell.text_content()


def press(root, name):
    root.get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize("path", ["autoregression", "/read"])
def test_it_explains_a_drawn_letter_and_follows_the_next_draw(visit, path):
    page = visit(path, from_nothing=1, seed=1)
    part = page.locator('[data-slug="autoregression"]')
    before = open_on(page, part.locator('svg > g > text[data-var="probs"].end').nth(1), 100)
    press(part, "Draw again")
    expect(page.locator(".inspected")).not_to_have_text(before)
    page.wait_for_function(AGREE, arg=100)


def test_it_explains_the_word_that_stands_in_for_an_empty_prefix(visit):
    page = visit("loss", prefix="")
    open_on(page, page.locator('text[data-var="probs"]').first, 100)
    open_on(page, page.locator('text[data-var="loss"]').first)


def test_it_follows_a_change_of_head_word_and_model(visit):
    page = visit("one-head", head=0, prefix="emm")
    result = page.locator('figure [data-var^="head_out"] [data-cell="1"]')
    open_on(page, result)
    for change in (
        lambda: press(page.get_by_role("group", name="Head"), "2"),
        lambda: page.locator("#prefix").fill("christopher"),
        lambda: page.locator("#prefix").fill("z"),
        lambda: page.locator("#model").select_option("gist"),
    ):
        before = result.get_attribute("data-value")
        change()
        expect(result).not_to_have_attribute("data-value", before)
        expect(result).to_have_class(re.compile("inspected"))
        page.wait_for_function(AGREE, arg=1)


def test_it_follows_a_variable_in_the_code(visit):
    page = visit("one-head", head=0)
    page.locator('.code [data-var^="q_h"]').first.click()
    expect(page.locator(".inspector")).to_contain_text("head 0")
    press(page.get_by_role("group", name="Head"), "3")
    expect(page.locator(".inspector")).to_contain_text("head 3")
    cells = page.locator('figure [data-var^="q_h"] [data-cell]').all()
    drawn = [num(float(cell.get_attribute("data-value").replace("−", "-"))) for cell in cells]
    expect(page.locator(".inspector .listing button")).to_have_text(drawn)


def test_it_follows_a_change_made_while_it_was_opening(visit):
    page = visit("one-head", head=0)
    held = hold(page, "**/parts/inspector?*")
    page.locator('figure [data-var^="q_h"] [data-cell="0"]').click()
    held()
    with page.expect_response("**/parts/inspector?*"):
        press(page.get_by_role("group", name="Head"), "3")
    held().continue_()
    page.wait_for_function(AGREE, arg=1)


@pytest.mark.parametrize(
    "change", [lambda page: page.locator("#prefix").fill("e"), lambda page: press(page, "Step")]
)
def test_it_closes_when_its_number_is_gone(visit, change):
    page = visit("one-head", prefix="emma")
    open_on(page, page.locator('figure [data-var^="v_h"]').last.locator("[data-cell]").first)
    change(page)
    expect(page.locator(".inspector")).to_be_hidden()
    expect(page.locator(".inspected")).to_have_count(0)


def test_it_keeps_its_trail_while_its_number_stays(visit):
    page = visit("one-head", prefix="emma")
    open_on(page, page.locator('figure [data-var^="q_h"] [data-cell="0"]'))
    page.locator(".inspector .operand.learned").first.click()
    expect(page.locator(".inspector h2")).to_contain_text("attn_wq")
    with page.expect_response("**/parts/inspector?*") as asked:
        press(page, "Step")
    assert "attn_wq[" in asked.value.text().partition("</h2>")[0]
