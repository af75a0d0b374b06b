"""Every kind of number gives its value when pointed at, and is marked while it is explained."""

import pytest
from playwright.sync_api import expect

from microgpt_talk.rendering.formats import exact
from microgpt_talk.store.library import Library

import lectures
import talks

EVERY_KIND = """+++
title = "Every kind of number"
layout = "wide"
+++
{% set q = view.vec("q") %}
{% set figure %}
{% call panel("Left") %}{% call(box) canvas(496, 500) %}
{% set cells, bar, text, table = box.rows(40, 40, 40, none, gap=30) %}
{{ draw.vector(cells, q) }}
{{ draw.bar(bar, "bar", cell=q.part(2)) }}
{{ draw.number(text, view.work.length("the length of q", q), style="length") }}
{{ draw.grid(table, own.heat(view.model.weights["wpe"])) }}
{% endcall %}{% endcall %}
{% call panel("Middle") %}{% call(box) canvas(496, 500) %}{% endcall %}{% endcall %}
{% call panel("Right") %}{% call(box) canvas(496, 500) %}
{{ draw.weights(box, view, "wte", turned=true) }}
{% endcall %}{% endcall %}
{% endset %}
{% set description %}Numbers.{% endset %}
{% set takeaway %}It starts with {{ say.number(q.part(0)) }}.{% endset %}
"""
WTE = '[data-var="wte"] .grid'
# Whether the middle of an element is its own to show, with nothing over it.
IS_ON_TOP = """(element) => {
  element.style.pointerEvents = "all";
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
IS_RINGED = """(element) => {
  const { outlineStyle, stroke } = getComputedStyle(element);
  return outlineStyle !== "none" || stroke !== "none";
}"""


@pytest.fixture(scope="module")
def own_site(serve, tmp_path_factory):
    python = "from microgpt_talk.drawing.marks import heat\n"
    files = {"kinds.html": EVERY_KIND, "kinds.py": python}
    path = lectures.write(tmp_path_factory.mktemp("kinds"), '"kinds.html"', files)
    with serve("--lecture", path) as url:
        yield url


@pytest.fixture
def page(visit, own_site):
    return visit("kinds", at=own_site)


@pytest.fixture(scope="module")
def view():
    return talks.view(Library())


def middle_of(grid, shape, row, column):
    box, (rows, columns) = grid.bounding_box(), shape
    return (
        box["x"] + box["width"] * (column + 0.5) / columns,
        box["y"] + box["height"] * (row + 0.5) / rows,
    )


def test_every_cell_gives_its_value_when_pointed_at(page, view):
    tip, q, weights = page.locator(".tip:visible"), view.vec("q").values, view.model.weights
    page.locator('.cells [data-cell="5"]').hover()
    expect(tip).to_have_text(exact(q[5]))
    page.locator("[data-bar]").hover()
    expect(tip).to_have_text(exact(q[2]))
    page.mouse.move(*middle_of(page.locator("[data-values]"), weights["wpe"].shape, 3, 7))
    expect(tip).to_have_text(exact(weights["wpe"][3, 7]))

    asked = []
    page.on("request", lambda request: "brief=1" in request.url and asked.append(request))
    for row, column in [(20, 3), (4, 9), (20, 3)]:
        page.mouse.move(*middle_of(page.locator(WTE), weights["wte"].T.shape, column, row))
        expect(tip).to_have_text(exact(weights["wte"][row, column]))
    assert len(asked) == 2


@pytest.mark.parametrize("size", [(1600, 900), (390, 844)])
def test_the_clicked_number_is_marked_and_never_hidden(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    for kind in ('.cells [data-cell="1"]', "[data-bar]", ".length", WTE, ".number-in-text"):
        page.locator(kind).click()
        expect(page.locator(".inspector")).to_be_visible()
        assert page.locator(".inspected").evaluate(IS_RINGED), kind
        assert page.locator(".inspected").evaluate(IS_ON_TOP), kind
        page.keyboard.press("Escape")
        expect(page.locator(".inspected")).to_have_count(0)


def test_another_window_is_shown_the_same_cell_of_a_matrix(page, view):
    page.evaluate("""document.querySelector(".slide")
      .addEventListener("inspect", ({ detail }) => { window.trail = detail; })""")
    x, y = middle_of(page.locator(WTE), view.model.weights["wte"].T.shape, 3, 20)
    page.mouse.click(x, y)
    expect(page.locator(".inspector h2")).to_contain_text("wte[20][3]")
    trail = page.evaluate("trail")
    page.keyboard.press("Escape")
    assert page.evaluate("trail") == []
    page.evaluate(
        """async (trail) => {
          const module = new URL("static/js/controls/inspector.js", document.baseURI);
          const { Inspector } = await import(module);
          new Inspector(document.querySelector(".slide"), { on() {} }).show(trail);
        }""",
        trail,
    )
    expect(page.locator(".inspector")).to_be_visible()
    box = page.locator(".inspected").bounding_box()
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert middle == pytest.approx((x, y), abs=1)


def test_a_long_working_breaks_between_its_terms(page, view):
    page.locator(".length").click()
    terms = page.locator(".inspector .summand")
    expect(terms).to_have_count(view.config.n_embd)
    assert all(term.bounding_box()["height"] < 40 for term in terms.all())


def test_the_keyboard_reaches_a_number_in_a_sentence(visit):
    page = visit("one-head")
    page.locator("#prefix").fill("zo")
    expect(page.locator("figure")).to_contain_text("“o”")
    page.locator(".takeaway .term").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".inspector h2")).to_contain_text("attn_weights")


def test_the_notes_cover_neither_the_inspector_nor_a_definition(visit):
    page = visit("one-head")
    page.locator('figure text[data-var^="attn_logits"]').first.click()
    expect(page.locator(".inspector .operand").nth(1)).to_contain_text("(position 0)")
    page.keyboard.press("n")
    inspector, notes = (page.locator(name).bounding_box() for name in (".inspector", ".notes"))
    assert inspector["y"] + inspector["height"] <= notes["y"]
    page.locator(".notes .term").last.hover()
    assert page.locator(".tip").evaluate(IS_ON_TOP)
