"""The copy of the next slide that shows for one frame. It must never be told from the real one."""

from base64 import b64encode

import pytest
from playwright.sync_api import expect

# Makes one frame last until `go()`: no frame ends, and no guess replaces the copy.
STOP_TIME = """() => {
  const held = [];
  window.requestAnimationFrame = (callback) => held.push(callback);
  window.fetch = () => new Promise(() => {});
  window.go = () => held.forEach((callback) => callback());
}"""
PIXELS_APART = """async (pictures) => {
  const [a, b] = await Promise.all(pictures.map(async (data) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${data}` });
    await image.decode();
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(0, 0, image.width, image.height).data;
  }));
  const isApart = (i) => Math.abs(a[i] - b[i]) > 16;
  let count = 0;
  for (let i = 0; i < a.length; i += 4) count += isApart(i) || isApart(i + 1) || isApart(i + 2);
  return count;
}"""
EDGE_PIXELS = 10  # two layers may smooth an edge differently; one wrong digit is more than this


def expect_state(page, state):
    expect(page.locator(".slide")).to_have_attribute("data-stand-in", state)


def expect_alike(page, *pictures):
    encoded = [b64encode(picture).decode() for picture in pictures]
    assert page.evaluate(PIXELS_APART, encoded) <= EDGE_PIXELS


@pytest.mark.parametrize(
    ("slug", "theme", "size"),
    [
        ("qkv", "dark", (1920, 1080)),
        ("arguments", "light", (1366, 768)),  # the next has no code pane
        ("qkv", "light", (600, 900)),  # a column, as on a phone
    ],
)
def test_a_turned_page_looks_the_same_in_its_first_frame_as_later(visit, slug, theme, size):
    viewport = dict(zip(("width", "height"), size, strict=True))
    page = visit(slug, prefix="finn", options={"color_scheme": theme, "viewport": viewport})
    expect_state(page, "waiting")
    page.wait_for_load_state("networkidle")
    page.evaluate(STOP_TIME)
    page.keyboard.press("PageDown")
    expect_state(page, "showing")
    first = page.screenshot()
    page.evaluate("go()")
    expect_state(page, "")
    expect_alike(page, first, page.screenshot())


def test_a_waiting_copy_can_be_neither_seen_nor_found(visit):
    page = visit("qkv")
    expect_state(page, "waiting")
    page.wait_for_load_state("networkidle")
    for selector in (".slide", "figure", "h1"):
        assert page.locator(selector).count() == 1
    with_copy = page.screenshot()
    page.locator(".stand-in").evaluate("(host) => host.remove()")
    expect_alike(page, with_copy, page.screenshot())


def test_a_copy_is_shown_only_for_the_state_that_it_was_drawn_for(visit):
    page = visit("qkv")
    expect_state(page, "waiting")
    page.wait_for_load_state("networkidle")
    page.evaluate("() => { window.requestAnimationFrame = () => {}; }")
    page.evaluate("""() => {
      window.states = [];
      new MutationObserver(([{ target }]) => states.push(target.dataset.standIn))
        .observe(document.querySelector(".slide"), { attributeFilter: ["data-stand-in"] });
    }""")
    page.keyboard.press("PageUp")
    expect(page.locator(".slide")).to_have_attribute("data-slug", "timeline")
    expect_state(page, "waiting")
    assert page.evaluate("states") == ["", "waiting"]
    page.keyboard.press("PageUp")  # now it is the slide before that has been drawn ahead
    expect(page.locator(".slide")).to_have_attribute("data-slug", "block")
    assert page.evaluate("states")[2] == "showing"
