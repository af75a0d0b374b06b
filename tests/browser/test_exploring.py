"""Pointing, explaining, stepping and finding one's way."""

import re

import pytest
from playwright.sync_api import expect

from microgpt_talk.rendering.formats import num


def test_code_and_figure_light_each_other(visit):
    page = visit("one-head")
    in_code, in_figure = (page.locator(f'{x} [data-var^="q_h"]').first for x in (".code", "figure"))
    in_code.hover()
    expect(in_figure).to_have_class(re.compile("linked"))
    values = [cell.get_attribute("data-value") for cell in in_figure.locator("[data-cell]").all()]
    cells = [num(float(value.replace("−", "-"))) for value in values]
    expect(page.get_by_role("tooltip")).to_have_text(f"[{', '.join(cells)}]")
    page.locator("h1").hover()
    expect(page.locator(".linked")).to_have_count(0)
    in_figure.focus()
    expect(in_code).to_have_class(re.compile("linked"))


def test_a_probability_can_be_followed_back_to_a_weight(visit):
    page = visit("one-job")
    inspector = page.get_by_role("complementary", name="Where this number came from")
    page.locator('figure g[data-var="probs"][data-cell="4"]').click()
    for name in ("probs[4]", "exps[4]", "scaled[4]"):
        expect(inspector.locator("h2")).to_contain_text(name)
        inspector.locator(".operand").first.click()
    expect(inspector).to_contain_text('logits = linear(x, w["lm_head"])')
    inspector.locator(".operand.learned").first.click()
    expect(inspector.locator("h2")).to_contain_text("lm_head[4][0]")
    inspector.get_by_role("button", name="Back").click()
    expect(inspector.locator("h2")).to_contain_text("logits[4]")


def test_the_inspector_works_by_keyboard(visit):
    page = visit("qkv")
    vector = page.locator('figure [data-var="q.0"]')
    vector.focus()
    page.keyboard.press("Enter")
    expect(page.locator(".inspector")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".inspector h2")).to_contain_text("q[1] =")
    page.keyboard.press("Escape")
    expect(vector).to_be_focused()


def test_a_click_in_a_matrix_finds_its_cell(visit):
    page = visit("parameters")
    grid = page.locator('figure [data-var="wte"] .grid')
    box = grid.bounding_box()
    grid.click(position={"x": box["width"] * 4.5 / 27, "y": box["height"] * 2.5 / 16})
    expect(page.locator(".inspector h2")).to_contain_text("wte[4][2]")


@pytest.mark.parametrize("slug", ["one-head", "backprop", "autoregression", "sampling"])
def test_a_sequence_steps_and_plays_while_paging_keys_still_page(visit, slug):
    page = visit(slug)
    hidden = page.locator("figure .ahead")
    expect(hidden).to_have_count(0)
    page.get_by_role("button", name="Step", exact=True).click()
    expect(page).to_have_url(re.compile("stage=0"))
    at_first = hidden.count()
    page.keyboard.press("p")
    page.wait_for_function("() => location.search.includes('stage=2')")  # looks on every frame
    assert hidden.count() < at_first
    page.keyboard.press("ArrowDown")
    expect(page.locator(".slide")).not_to_have_attribute("data-slug", slug)
    expect(page).not_to_have_url(re.compile("stage"))


def test_the_title_writes_by_itself(visit):
    page = visit("title", options={"reduced_motion": "no-preference"})
    before = page.locator("figcaption").text_content()
    expect(page.locator("figcaption")).not_to_have_text(before)


def test_backprop_takes_new_inputs(visit):
    page = visit("backprop")
    page.get_by_label("a = w ×").fill("-4")
    expect(page.locator("figcaption")).to_contain_text("is 81. Going back")
    expect(page.locator("figcaption")).to_contain_text("216 for w")


@pytest.mark.parametrize("typed", ["", "999999"])
def test_a_field_that_was_refused_shows_the_value_in_use_once_left(visit, typed):
    page = visit("scaling-up")
    page.get_by_label("Layers", exact=True).fill(typed)
    page.keyboard.press("Escape")
    expect(page.get_by_label("Layers", exact=True)).to_have_value("12")


def test_the_inspected_cell_stays_marked_while_its_value_changes(visit):
    page = visit("one-job")
    page.locator('figure g[data-var="probs"][data-cell="4"]').click()
    before = page.locator(".inspector h2").text_content()
    page.get_by_label("Temperature", exact=True).fill("1.5")
    expect(page.locator(".inspector h2")).not_to_have_text(before)
    expect(page.locator(".inspected")).to_have_attribute("data-cell", "4")


def test_overview_links_blank_theme_and_glossary(visit):
    page = visit("mlp", prefix="zo")
    page.keyboard.press("o")
    page.get_by_role("link", name="A matrix is a stack").click()
    expect(page).to_have_url(re.compile(r"/slides/matrix\?prefix=zo$"))
    page.locator(".takeaway .term").click()
    expect(page.get_by_role("tooltip")).to_contain_text("stack of vectors")
    for key in "b.":
        page.keyboard.press(key)
        expect(page.locator("#blank")).to_be_visible()
        page.keyboard.press(key)
        expect(page.locator("#blank")).to_be_hidden()
    page.keyboard.press("d")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_the_pipeline_leads_to_its_stations(visit):
    page = visit("embedding")
    page.get_by_role("navigation", name="Pipeline").get_by_text("Neurons").click()
    expect(page.locator(".pipeline [aria-current]")).to_have_text("Neurons")


def test_the_step_slider_shows_the_untrained_model(visit):
    page = visit("one-job", prefix="q")
    expect(page.locator(".takeaway")).to_contain_text("“u”")
    page.get_by_label("Training step", exact=True).fill("0")
    expect(page.locator(".takeaway .now")).to_have_text(re.compile(r"^\d\.\d%$"))
