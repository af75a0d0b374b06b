"""The speaker view, and a class that follows."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

import talks

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


def expect_place(page, slug, prefix):
    expect(page.locator("main.slide")).to_have_attribute("data-slug", slug)
    expect(page.locator("#prefix")).to_have_value(prefix)


@pytest.fixture
def windows(visit):
    deck = visit("qkv", prefix="zo")
    with deck.expect_popup() as popup:
        deck.keyboard.press("s")
    speaker = popup.value
    expect(speaker.locator(".upcoming h1")).to_contain_text("One head")
    return deck, speaker


def test_the_speaker_view_and_the_deck_stay_in_step(windows):
    deck, speaker = windows
    expect_place(speaker, "qkv", "zo")
    expect(speaker.locator(".script")).to_contain_text("Likely question")
    expect(speaker.locator(".plan")).to_have_text(re.compile(r"\d+:\d\d to \d+:\d\d"))

    speaker.locator("#prefix").fill("finn")
    speaker.keyboard.press("PageDown")
    expect_place(deck, "one-head", "finn")
    for reloaded, other, key, slug in [
        (deck, speaker, "PageDown", "split-heads"),
        (speaker, deck, "PageUp", "one-head"),
    ]:
        reloaded.reload()
        reloaded.keyboard.press(key)
        expect_place(other, slug, "finn")
        expect_place(reloaded, slug, "finn")
    expect(speaker.locator(".elapsed")).not_to_have_text("0:00")
    speaker.keyboard.press("b")
    expect(deck.locator("#blank")).to_be_visible()
    expect(speaker.locator("#blank")).to_be_hidden()


def test_a_reload_before_the_address_has_caught_up_loses_nothing(windows):
    deck, speaker = windows
    deck.evaluate("() => { history.pushState = history.replaceState = () => {}; }")
    speaker.locator("#prefix").fill("finn")
    speaker.keyboard.press("PageDown")
    expect_place(deck, "one-head", "finn")
    deck.reload()
    expect(deck).to_have_url(re.compile(r"/slides/one-head\?prefix=finn"))
    for window in (deck, speaker):
        expect_place(window, "one-head", "finn")
    deck.goto(deck.url.replace("finn", "ava"))  # a link is not a reload
    expect_place(deck, "one-head", "ava")


def test_when_two_moves_cross_both_windows_end_on_the_later(windows):
    deck, speaker = windows
    # In one task, so that neither has heard from the other.
    speaker.evaluate("""() => {
      const press = (view, key) =>
        view.document.body.dispatchEvent(new view.KeyboardEvent("keydown", { key }));
      press(opener, "PageUp");
      for (const until = Date.now() + 20; Date.now() < until; );
      press(window, "PageDown");
    }""")
    for window in (deck, speaker):
        expect(window).to_have_url(re.compile("/one-head"))
        expect_place(window, "one-head", "zo")


def test_with_popups_blocked_the_notes_open_instead(visit):
    deck = visit("qkv")
    deck.evaluate("window.open = () => null")
    deck.keyboard.press("s")
    expect(deck.locator(".notes")).to_be_visible()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no 127.0.0.2")
def test_students_follow_wander_and_rejoin(visit, serve, deep_model_file, tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path))
    (tmp_path / "models").mkdir()
    shutil.copy(deep_model_file, tmp_path / "models")
    with serve(program=[talks.SUPPORT / "share_on_loopback.py"]) as url:
        room = url.replace("127.0.0.1", "127.0.0.2")
        lecturer = visit("mlp", at=url, prefix="ava")
        ann, ben = (visit("/", at=room, options=PHONE, code="ABC234") for _ in range(2))
        expect_place(ann, "mlp", "ava")
        expect(ann.locator("#model option", has_text="deep")).to_have_count(0)

        ann.locator("#prefix").fill("ann")
        lecturer.locator("#model").select_option("deep")
        lecturer.keyboard.press("PageDown")
        expect_place(ben, "residual", "ava")
        expect(ben.locator("#model")).to_have_value("deep")
        expect_place(ann, "mlp", "ann")
        expect_place(lecturer, "residual", "ava")
        ann.get_by_role("button", name="Rejoin").tap()
        expect_place(ann, "residual", "ava")
        assert ann.evaluate("document.documentElement.scrollWidth") == 390

        # A tab out of sight gives up its connection, and catches up when it is back.
        hide = """(value) => {
          Object.defineProperty(document, "hidden", { value, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }"""
        ann.evaluate(hide, True)
        lecturer.keyboard.press("PageDown")
        expect_place(ben, "lm-head", "ava")
        expect_place(ann, "residual", "ava")
        ann.evaluate(hide, False)
        expect_place(ann, "lm-head", "ava")

        # A second tab leads while it is used, and the first again once it has the focus.
        visit("qkv", at=url, model="deep", prefix="ava")
        expect_place(ben, "qkv", "ava")
        lecturer.evaluate("dispatchEvent(new Event('focus'))")
        expect_place(ben, "lm-head", "ava")

        # One who has wandered off is not stranded when the model leaves the projector.
        ann.locator("#prefix").fill("ann")
        lecturer.locator("#model").select_option("gist")
        expect(ben.locator("#model")).to_have_value("gist")
        ann.get_by_role("button", name="Next slide").tap()
        expect_place(ann, "sampling", "ann")
        expect(ann.locator("#connection")).to_have_text("“deep” is no longer here.")

        lecturer.keyboard.press("q")
        expect(lecturer.get_by_role("img", name=f"QR code for {room}")).to_be_visible()
