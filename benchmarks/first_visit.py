"""The first visit to every slide, for a model that the server has not drawn yet."""

import json
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from microgpt.lists.bundled import bundled_names
from microgpt_talk import shipped
from microgpt_talk.export import chromium

from .timing import Row, get, post, server, timed

STEPS = 300
# Turns the page, and gives the seconds until its heading is drawn, or the slide itself.
TURN = """() => new Promise((resolve) => {
  const stage = document.querySelector("main.slide");
  const interim = stage.querySelector(".interim");
  const [before, start] = [stage.dataset.slug, performance.now()];
  let seconds;
  const look = () => {
    const hasTurned = stage.dataset.slug !== before;
    if (hasTurned || !interim.hidden) seconds ??= (performance.now() - start) / 1000;
    if (hasTurned) resolve(seconds);
    else requestAnimationFrame(look);
  };
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown", bubbles: true }));
  requestAnimationFrame(look);
})"""


@contextmanager
def server_with(names: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Its port, and a model that it has just trained. Without names, a shipped one, at once."""
    with server() as port:
        if not names:
            yield port, "gist"
            return
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("POST", "/api/lists", "\n".join(names).encode())
        list_id = json.load(connection.getresponse())["id"]
        post(connection, "/api/run", {"list": list_id, "steps": STEPS, "name": "new"})
        get(connection, "/api/run/events")  # they end with the run
        yield port, "new"


def replies(names: Sequence[str], folder: str) -> tuple[dict[str, float], list[float]]:
    """Each slide's first reply, and the keys that another viewer types on `talk` meanwhile."""
    with server_with(names) as (port, model), ThreadPoolExecutor(1) as visitor:
        own, other = (HTTPConnection("127.0.0.1", port) for _ in range(2))

        def visit_everything() -> dict[str, float]:
            slugs = [entry.slug for entry in shipped.lecture().entries]
            return {slug: timed(get, own, f"{folder}{slug}?model={model}") for slug in slugs}

        get(other, "/parts/slides/one-job")
        visits, keys, rng = visitor.submit(visit_everything), [], random.Random(0)
        while not visits.done():
            prefix = rng.choice(bundled_names())[:2]
            keys.append(timed(get, other, f"/parts/slides/one-job?prefix={prefix}"))
            time.sleep(0.02)
        return visits.result(), keys


def turns(browser: Browser, names: Sequence[str]) -> list[float]:
    """On a touch screen, which fetches nothing ahead."""
    with server_with(names) as (port, model), browser.new_page(has_touch=True) as page:
        first, *others = shipped.lecture().entries
        page.goto(f"http://127.0.0.1:{port}/slides/{first.slug}?model={model}")
        return [page.evaluate(TURN) for _ in others]


def run() -> Iterator[Row]:
    rng, characters = random.Random(0), [chr(0x4E00 + i) for i in range(4000)]
    lists: dict[str, Sequence[str]] = {
        "`gist`, just after the start": (),
        "30 names": rng.sample(bundled_names(), 30),
        "32,000 names": bundled_names()[:32_000],
        "4,000 characters": ["".join(rng.choices(characters, k=3)) for _ in range(20_000)],
    }
    with sync_playwright() as playwright:
        path = chromium.find(playwright.chromium.executable_path)
        browser = playwright.chromium.launch(executable_path=path, args=chromium.OFFLINE)
        for case, names in lists.items():
            what, shown, keys = f"First visit, {case}", turns(browser, names), []
            yield Row(f"{what}: slowest heading on screen", max(shown), "median", median(shown))
            for reply, folder in (("frame", "/parts/slides/"), ("page", "/slides/")):
                times, typed = replies(names, folder)
                slug, usual = max(times, key=times.__getitem__), median(times.values())
                yield Row(f"{what}: slowest whole {reply} ({slug})", times[slug], "median", usual)
                keys += typed
            yield Row(f"{what}: another viewer’s slowest key", max(keys), "median", median(keys))
