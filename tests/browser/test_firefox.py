"""Playwright drives only its own build of Firefox, so this speaks BiDi to the real one."""

import json
import shutil
import subprocess
import sys
import time
from itertools import count

import pytest
from websockets.sync.client import connect

import talks

PAGE_UP, PAGE_DOWN, ENTER, F5 = "\ue00e", "\ue00f", "\ue006", "\ue035"
SLUG = "document.querySelector('main.slide').dataset.slug"
DIMMED = "String(document.querySelector('figure .ahead') !== null)"
BLANK = "String(document.querySelector('#blank').open)"


@pytest.fixture
def firefox(tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("needs Firefox")
    command = [path, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "ws://" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                ids = count()

                def send(method, **params):
                    socket.send(json.dumps({"id": next(ids), "method": method, "params": params}))
                    return json.loads(socket.recv(60))["result"]

                send("session.new", capabilities={})
                yield send
        finally:
            process.kill()


class Tab:
    def __init__(self, firefox, url):
        self.send, self.id = firefox, firefox("browsingContext.create", type="tab")["context"]
        viewport = {"width": 800, "height": 600}
        firefox("browsingContext.setViewport", context=self.id, viewport=viewport)
        firefox("browsingContext.navigate", context=self.id, url=url, wait="complete")

    def read(self, expression):
        arguments = {"expression": expression, "target": {"context": self.id}}
        return self.send("script.evaluate", **arguments, awaitPromise=False)["result"]["value"]

    def press(self, keys):
        self.send("browsingContext.activate", context=self.id)
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        actions = [{"type": "key", "id": "k", "actions": strokes}]
        self.send("input.performActions", context=self.id, actions=actions)

    def expect(self, expression, part):
        deadline = time.monotonic() + 30
        while part not in self.read(expression):
            assert time.monotonic() < deadline, self.read(expression)


def test_the_deck_pages_and_updates_in_firefox(firefox, site):
    tab = Tab(firefox, site)
    tab.press(f"{PAGE_DOWN}/finn")
    tab.expect("document.querySelector('figure').textContent", "give it “finn”")
    tab.expect("location.href", f"{site}slides/names?prefix=finn")
    assert tab.read("document.baseURI") == site  # though the address has moved into slides/
    width = tab.read("document.querySelector('.slide').getBoundingClientRect().width")
    assert width == pytest.approx(800, abs=1)


def test_a_clicker_gives_the_talk_in_firefox(firefox, site):
    before, _, after = talks.SLUGS[talks.SLUGS.index("one-head") - 1 :][:3]
    tab = Tab(firefox, f"{site}slides/{before}")
    tab.read("window.mark = 'not reloaded'")
    tab.press(PAGE_DOWN)
    tab.expect(SLUG, "one-head")
    assert tab.read(DIMMED) == "true"
    steps = int(tab.read("document.querySelector('[data-stages]').dataset.stages"))
    tab.press("/zo")
    tab.expect(DIMMED, "false")
    tab.press(".")
    tab.expect(BLANK, "true")
    tab.press(f".{ENTER}z")
    tab.expect(BLANK, "false")
    assert tab.read("document.querySelector('#prefix').value") == "zo"
    assert tab.read("document.querySelector('figure').getBoundingClientRect().width") > 600
    tab.press(PAGE_UP * (steps - 1))
    tab.expect("location.search", "stage=0")
    tab.press(F5 + PAGE_DOWN * steps)
    tab.expect(SLUG, after)
    assert tab.read("window.mark") == "not reloaded"


def test_the_speaker_view_is_the_rooms_screen_in_firefox(firefox, site):
    deck = Tab(firefox, f"{site}slides/one-head")
    speaker = Tab(firefox, f"{site}presenter")
    speaker.expect(SLUG, "one-head")
    speaker.press("b")
    deck.expect(BLANK, "true")
    speaker.press(PAGE_UP)
    deck.expect(BLANK, "false")
    deck.expect(DIMMED, "true")
    firefox("browsingContext.reload", context=deck.id, wait="complete")
    deck.press("b")
    speaker.expect("document.body.dataset.cover", "blank")


def test_an_exported_file_pages_in_firefox(firefox, tmp_path):
    command = [sys.executable, "-m", "microgpt_talk", "export", "html", tmp_path / "talk.html"]
    subprocess.run(command, check=True, capture_output=True)
    tab = Tab(firefox, (tmp_path / "talk.html").as_uri())
    tab.press(PAGE_DOWN)
    tab.expect("location.hash", f"#{talks.SLUGS[1]}")
