"""The deck in Chromium: from a key going down to the frame after the page has changed."""

import random
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Page, sync_playwright

from microgpt.lists.bundled import bundled_names
from microgpt_talk import shipped
from microgpt_talk.export import chromium

from .timing import Row, p95, server

KEYS = 30
# The machine's speed drifts, so the short measurements are repeated all through the long one.
SLIDES_A_ROUND = 12
MS_BETWEEN_KEYS = 170  # a brisk typist
# Added before the page's own listener, which may repaint at once.
KEY_CLOCK = 'addEventListener("keydown", (event) => { window.down = event.timeStamp; }, true)'
ECHO = "<input id=prefix oninput='echo.textContent = this.value'><p id=echo class=slide>"
# A message posted from an animation frame arrives once that frame has been drawn.
STOPWATCH = """() => {
  window.times = [];
  window.down = null;
  new MutationObserver((changes) => {
    const isRepaint = changes.some(({ target }) =>
      (target.closest ? target : target.parentElement)?.closest("[data-region], #echo"));
    if (down === null || !isRepaint) return;
    const start = down;
    down = null;
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => times.push((performance.now() - start) / 1000);
      channel.port2.postMessage(0);
    });
  }).observe(document.querySelector(".slide"), {
    childList: true, characterData: true, attributes: true, subtree: true,
  });
}"""


def press(page: Page, keys: list[str]) -> list[float]:
    page.evaluate("times = []")
    page.wait_for_timeout(400)
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_timeout(MS_BETWEEN_KEYS + random.uniform(0, 17))  # out of step with frames
    times: list[float] = page.evaluate("times")
    return times


def names_typed_and_erased(rng: random.Random) -> list[str]:
    keys: list[str] = []
    while len(keys) < KEYS:
        name = rng.choice(bundled_names())
        keys += [*name, *["Backspace"] * len(name)]
    return keys[:KEYS]


def echo_times(page: Page, rng: random.Random) -> list[float]:
    page.goto("about:blank")
    page.set_content(ECHO)
    page.evaluate(KEY_CLOCK)
    page.evaluate(STOPWATCH)
    page.focus("#prefix")
    return press(page, names_typed_and_erased(rng))


def run() -> Iterator[Row]:
    rng, slides = random.Random(), shipped.lecture().entries
    with server() as port, sync_playwright() as playwright:
        path = chromium.find(playwright.chromium.executable_path)
        browser = playwright.chromium.launch(executable_path=path, args=chromium.OFFLINE)
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.add_init_script(KEY_CLOCK)

        def open_slide(slug: str, query: str = "") -> None:
            page.goto(f"http://127.0.0.1:{port}/slides/{slug}?{query}", wait_until="networkidle")
            page.evaluate(STOPWATCH)

        open_slide(slides[0].slug)
        weight = page.evaluate(
            "performance.getEntries().filter((e) => !e.name.includes('/fonts/') && "
            "!e.name.includes('/parts/')).reduce((sum, e) => sum + (e.transferSize ?? 0), 0)"
        )
        yield Row(f"First slide, fonts aside: {weight / 1000:.0f} kB sent", 0)

        typing, prompting = {}, {}
        echoes: list[float] = []
        turns: list[float] = []
        clicks: list[float] = []
        moves: list[float] = []
        for index, entry in enumerate(slides):
            open_slide(entry.slug, "prefix=")
            if page.is_visible("#prefix"):
                page.focus("#prefix")
                typing[entry.slug] = press(page, names_typed_and_erased(rng))
            elif page.is_visible("[name=prompt]"):
                page.wait_for_selector("[data-pending]", state="detached")
                page.focus("[name=prompt]")
                page.keyboard.press("End")
                prompting[entry.slug] = press(page, names_typed_and_erased(rng))
            if index % SLIDES_A_ROUND == 0:
                echoes += echo_times(page, rng)
                open_slide(slides[1].slug)
                turns += press(page, ["ArrowDown"] * KEYS)
                open_slide(slides[1].slug)
                clicks += press(page, ["PageDown"] * KEYS)
                open_slide("sampling")
                page.focus("#temperature")
                moves += press(page, ["ArrowUp"] * (KEYS // 2) + ["ArrowDown"] * (KEYS // 2))

    echo = median(echoes)
    medians = {slug: median(times) for slug, times in typing.items()}
    slowest = max(medians, key=medians.__getitem__)
    yield Row("A key: typical slide", median(medians.values()), "echo page", echo)
    yield Row("A key: its p95", median(map(p95, typing.values())), "echo page", echo)
    yield Row(f"A key: slowest slide ({slowest})", medians[slowest], "echo page", echo)
    for slug, times in prompting.items():
        yield Row(f"A key in the text of {slug}", median(times), "echo page", echo)
    others = {"Turning a page": turns, "A clicker’s press": clicks, "Moving the temperature": moves}
    for what, times in others.items():
        yield Row(what, median(times), "echo page", echo)
        yield Row(f"{what}: p95", p95(times), "echo page", echo)
