"""Times a page in Chromium: from a key going down to the frame after the page has changed."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from microgpt.lists.bundled import bundled_names
from microgpt_talk.export import chromium

KEYS = 20
MS_BETWEEN_KEYS = 170  # a brisk typist
# Added before the page's own listener, which may repaint at once.
KEY_CLOCK = 'addEventListener("keydown", (event) => { window.down = event.timeStamp; }, true)'
ECHO = "<input id=prefix oninput='echo.textContent = this.value'><p id=echo class=slide>"
# A message posted from an animation frame arrives once that frame has been drawn.
STOPWATCH = """() => {
  window.times = [];
  window.slugs = [];
  window.down = null;
  new MutationObserver((changes) => {
    const isRepaint = changes.some(({ target }) =>
      (target.closest ? target : target.parentElement)?.closest("[data-region], #echo"));
    if (down === null || !isRepaint) return;
    const start = down;
    down = null;
    slugs.push(document.querySelector(".slide").dataset.slug);
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => times.push((performance.now() - start) / 1000);
      channel.port2.postMessage(0);
    });
  }).observe(document.querySelector(".slide"), {
    childList: true, characterData: true, attributes: true, subtree: true,
  });
}"""


@contextmanager
def launched() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        path = chromium.find(playwright.chromium.executable_path)
        yield playwright.chromium.launch(executable_path=path, args=chromium.OFFLINE)


def projector(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1920, "height": 1080}, service_workers="block")
    page.add_init_script(KEY_CLOCK)
    return page


def open_timed(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector("[data-pending]", state="detached")
    page.evaluate(STOPWATCH)


def press(page: Page, keys: list[str]) -> list[float]:
    page.evaluate("times = []; slugs = []")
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
