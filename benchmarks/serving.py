"""The server, over loopback."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from http.client import HTTPConnection
from statistics import median
from string import ascii_lowercase

from microgpt.lists.bundled import bundled_names
from microgpt_talk import shipped
from microgpt_talk.store.library import Library

from .timing import Row, get, server, timed


def start_up() -> float:
    start = time.perf_counter()
    with server() as port:
        get(HTTPConnection("127.0.0.1", port), "/")
        return time.perf_counter() - start


def rendering_alone(rng: random.Random) -> Row:
    """In this process, so without HTTP and without a client."""
    talk, times = shipped.talk(Library()), {}
    for entry in shipped.lecture().entries:
        if not entry.slide.facts.is_slow:

            def render(prefix: str, slug: str = entry.slug) -> None:
                talk.respond(f"/slides/{slug}", {"prefix": prefix})

            words = ["".join(rng.choices(ascii_lowercase, k=15)) for _ in range(3)]
            times[entry.slug] = median(timed(render, w[:n]) for w in words for n in range(1, 16))
    slowest = max(times, key=times.__getitem__)
    return Row(f"Rendering alone, one more letter: slowest ({slowest})", times[slowest])


def run() -> Iterator[Row]:
    bare = [sys.executable, "-c", "import fastapi, jinja2, numpy, uvicorn"]
    imports = median(timed(subprocess.run, bare) for _ in range(5))
    yield Row("Start to first slide", median(start_up() for _ in range(5)), "imports", imports)

    rng = random.Random(0)
    yield rendering_alone(rng)
    with server() as port:
        connection = HTTPConnection("127.0.0.1", port)
        slugs = [slide["slug"] for slide in json.loads(get(connection, "/api/slides"))]
        for slug in slugs:
            get(connection, f"/slides/{slug}")
        time.sleep(2)  # the server's own warm-up ends
        floor = median(timed(get, connection, "/static/icon.svg") for _ in range(50))

        def typed(words: list[str], shortest: int) -> list[str]:
            return [word[:end] for word in words for end in range(shortest, len(word) + 1)]

        def gibberish(length: int) -> str:
            return "".join(rng.choices(ascii_lowercase, k=length))

        cases: dict[str, Callable[[], list[str]]] = {
            "one more letter of a name": lambda: typed(rng.sample(bundled_names(), 8), 3),
            "one more letter, 10 to 15 long": lambda: typed([gibberish(15) for _ in range(6)], 10),
            "15 new letters at once": lambda: [gibberish(15) for _ in range(15)],
        }
        for case, prefixes in cases.items():
            times = {
                slug: median(
                    timed(get, connection, f"/slides/{slug}?prefix={p}") for p in prefixes()
                )
                for slug in slugs
            }
            slowest = max(times, key=times.__getitem__)
            yield Row(f"Page, {case}: typical slide", median(times.values()), "small file", floor)
            yield Row(f"Page, {case}: slowest ({slowest})", times[slowest], "small file", floor)
        traces = (timed(get, connection, f"/api/trace?prefix={gibberish(6)}") for _ in range(30))
        yield Row("`/api/trace`, 6 new letters", median(traces), "small file", floor)
