import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from itertools import count
from urllib.parse import urlencode

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from microgpt_talk.export import chromium

import sites
import talks
from firefox_tab import Tab

PATIENCE_MS = talks.PATIENCE * 1000
expect.set_options(timeout=PATIENCE_MS)

CHROMIUM_OPTIONS = [
    *chromium.OFFLINE,
    "--disable-gpu",  # or it would emulate one
    "--font-render-hinting=none",  # so that the headless shell sets text as a whole browser does
    "--js-flags=--liftoff-only",  # no test lasts long enough to repay optimising a site's Python
]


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
    with serving(program=[talks.SUPPORT / "guess_unhurried.py"]) as url:
        yield url


@pytest.fixture(scope="session")
def exported_folder(tmp_path_factory, worker_id):
    """The first worker that needs it exports it for all."""
    if not shutil.which("npm"):
        pytest.skip("needs Node.js")
    own = tmp_path_factory.getbasetemp()
    of_this_run = own if worker_id == "master" else own.parent
    folder = of_this_run / "host" / sites.SUB_PATH
    with FileLock(of_this_run / "host.lock"):
        return folder if folder.exists() else sites.export(folder)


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
        # The shell opens no window round a page, which halves the cost of a short test.
        shell = shutil.which("chromium-headless-shell")
        path = shell or chromium.find(playwright.chromium.executable_path)
        if not path:
            pytest.skip("needs Chrome or Chromium")
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_OPTIONS)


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


@pytest.fixture(scope="module")
def running_firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("needs Firefox")
    profile = tmp_path_factory.mktemp("firefox")
    command = [path, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "ws://" in line)
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                ids = count()

                def send(method, **params):
                    socket.send(json.dumps({"id": next(ids), "method": method, "params": params}))
                    while (reply := json.loads(socket.recv(talks.PATIENCE)))["type"] == "event":
                        send.events.append(reply["params"])
                    return reply["result"]

                send.events = []
                send("session.new", capabilities={})
                yield send
        finally:
            process.kill()


@pytest.fixture
def firefox(running_firefox):
    """Opens tabs, which share nothing with those of another test."""
    user = running_firefox("browser.createUserContext")
    yield partial(Tab, running_firefox, user)
    running_firefox("browser.removeUserContext", **user)
