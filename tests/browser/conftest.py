import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from microgpt_talk.export import chromium

# Only a failing test waits this long. Speed is for the benchmarks to judge.
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def serving(*options, port=0, program=("-m", "microgpt_talk")):
    """Starts the real command, and gives its address."""
    command = [sys.executable, *program, "--no-browser", "--port", port, *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(word for word in process.stdout.readline().split() if "://" in word)
        finally:
            process.kill()


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture(scope="session")
def site():
    with serving() as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = chromium.find(playwright.chromium.executable_path)
        if not path:
            pytest.skip("needs Chrome or Chromium")
        yield playwright.chromium.launch(executable_path=path, args=chromium.OFFLINE)


@pytest.fixture
def visit(browser, site):
    """Opens a slide as a new visitor. A script error or an outside request fails the test."""
    contexts, troubles = [], []

    def visit(slug, *, at=site, options=None, **state):
        usual = {"viewport": {"width": 1600, "height": 900}, "reduced_motion": "reduce"}
        context = browser.new_context(**usual | (options or {}))
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: troubles.append(error.error))
        context.on("request", lambda r: r.url.startswith((at, "data:")) or troubles.append(r.url))
        page = context.new_page()
        path = slug[1:] if slug.startswith("/") else f"slides/{slug}"
        page.goto(f"{at}{path}?{urlencode(state)}".rstrip("?"))
        return page

    yield visit
    for context in contexts:
        context.close()
    assert troubles == []
