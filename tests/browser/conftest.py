import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from microgpt_talk.export import chromium

import sites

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
def server():
    with serving() as url:
        yield url


@pytest.fixture(scope="session")
def exported_folder(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("needs Node.js")
    return sites.export(tmp_path_factory.mktemp("host") / sites.SUB_PATH)


@pytest.fixture(scope="session")
def exported(exported_folder):
    with sites.hosting(exported_folder) as url:
        yield url


@pytest.fixture
def site(request):
    """The server, unless a test asks for `both_hosts`."""
    return request.getfixturevalue(getattr(request, "param", "server"))


def pytest_generate_tests(metafunc):
    marks = {mark.name for mark in metafunc.definition.iter_markers()}
    if "both_hosts" in marks and "server_only" not in marks:
        metafunc.parametrize("site", ["server", "exported"], indirect=True)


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
        usual["service_workers"] = "block"  # or each visit to a site would copy all of it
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


@pytest.fixture
def firefox(tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("needs Firefox")
    command = [path, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "ws://" in line)
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                ids = count()

                def send(method, **params):
                    socket.send(json.dumps({"id": next(ids), "method": method, "params": params}))
                    return json.loads(socket.recv(60))["result"]

                send("session.new", capabilities={})
                yield send
        finally:
            process.kill()
