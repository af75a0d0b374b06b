"""Typing and paging in the deck, on a projector and on a student's phone."""

import random
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Browser, Page

from microgpt_talk import shipped

from .hall import SHARE, STUDENT, WARM_UP_SECONDS, join
from .stopwatch import (
    KEY_CLOCK,
    KEYS,
    echo_times,
    launched,
    names_typed_and_erased,
    open_timed,
    press,
    projector,
)
from .timing import Row, process_and_port, server

LANGUAGES = ("en", "zh-Hant")
# The machine's speed drifts, so the echo page is timed all through a long measurement.
SLIDES_A_ROUND = 15
PAGING_ROUNDS = 3
PHONE_SLOWDOWN, EVERY_NTH_ON_A_PHONE = 4, 4
BYTES_SENT = """performance.getEntries()
  .filter(({ name }) => !name.includes("/fonts/") && !name.includes("/parts/"))
  .reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"""

BySlide = dict[str, list[float]]


def run() -> Iterator[Row]:
    rng = random.Random()
    with launched() as browser:
        with server() as port:
            page, slides = projector(browser), f"http://127.0.0.1:{port}/slides"
            page.goto(f"{slides}/title", wait_until="networkidle")
            yield Row(f"First slide, fonts aside: {page.evaluate(BYTES_SENT) / 1e3:.0f} kB sent", 0)
            for language in LANGUAGES:
                yield from typing(page, slides, language, rng)
            yield from paging(page, slides, rng)
        yield from on_a_phone(browser, rng)


def typing(page: Page, slides: str, language: str, rng: random.Random) -> Iterator[Row]:
    times: BySlide = {}
    echoes: list[float] = []
    for index, entry in enumerate(shipped.lecture().entries):
        open_timed(page, f"{slides}/{entry.slug}?prefix=&lang={language}")
        for field in page.locator("#prefix:visible, [name=prompt]").all()[:1]:
            field.press("End")
            times[entry.slug] = press(page, names_typed_and_erased(rng))
        if index % SLIDES_A_ROUND == 0:
            echoes += echo_times(page, rng)
    real_gpt2 = times.pop("real-gpt2", None)  # it has a field only once it has been downloaded
    yield from typical_and_slowest(f"A key, {language}", times, median(echoes))
    if real_gpt2:
        yield Row(f"A key, {language}: real GPT-2", median(real_gpt2), "echo page", median(echoes))


def paging(page: Page, slides: str, rng: random.Random) -> Iterator[Row]:
    entries, echoes = shipped.lecture().entries, []
    turns: dict[str, BySlide] = {"ArrowDown": defaultdict(list), "ArrowUp": defaultdict(list)}
    for _ in range(PAGING_ROUNDS):
        echoes += echo_times(page, rng)
        open_timed(page, f"{slides}/{entries[0].slug}")
        for key, found in turns.items():
            times = press(page, [key] * (len(entries) - 1))
            for slug, time in zip(page.evaluate("slugs"), times, strict=True):
                found[slug].append(time)
    steps: BySlide = {}
    for entry in entries:
        open_timed(page, f"{slides}/{entry.slug}?stage=0")
        if page.locator(".slide [data-stages]:not([data-endless])").count():
            steps[entry.slug] = press(page, ["]", "["] * PAGING_ROUNDS)
    open_timed(page, f"{slides}/sampling")
    page.focus("#temperature")
    moves = press(page, ["ArrowUp"] * KEYS + ["ArrowDown"] * KEYS)
    echo = median(echoes)
    yield from typical_and_slowest("A turn forward", turns["ArrowDown"], echo)
    yield from typical_and_slowest("A turn back", turns["ArrowUp"], echo)
    yield from typical_and_slowest("A step of a figure", steps, echo)
    yield Row("Moving the temperature", median(moves), "echo page", echo)


def on_a_phone(browser: Browser, rng: random.Random) -> Iterator[Row]:
    page = browser.new_page(viewport={"width": 390, "height": 844}, is_mobile=True, has_touch=True)
    page.add_init_script(KEY_CLOCK)
    slowed = page.context.new_cdp_session(page)
    slowed.send("Emulation.setCPUThrottlingRate", {"rate": PHONE_SLOWDOWN})
    entries = [e for e in shipped.lecture().entries if "prefix" in e.slide.facts.inputs]
    times: BySlide = {}
    with process_and_port(str(SHARE)) as (_, port):
        page.wait_for_timeout(WARM_UP_SECONDS * 1000)
        name, cookie = join(port).split("=", 1)
        url = f"http://{STUDENT}:{port}"
        page.context.add_cookies([{"name": name, "value": cookie, "url": url}])
        for entry in entries[::-EVERY_NTH_ON_A_PHONE]:
            open_timed(page, f"{url}/slides/{entry.slug}?prefix=")
            page.focus("#prefix")
            times[entry.slug] = press(page, names_typed_and_erased(rng))
    yield from typical_and_slowest("A key on a phone", times, median(echo_times(page, rng)))


def typical_and_slowest(what: str, times: BySlide, echo: float) -> Iterator[Row]:
    medians = {slug: median(found) for slug, found in times.items()}
    slowest = max(medians, key=medians.__getitem__)
    yield Row(f"{what}: typical slide", median(medians.values()), "echo page", echo)
    yield Row(f"{what}: slowest ({slowest})", medians[slowest], "echo page", echo)
