"""A class that follows."""

import shutil
import sys

import pytest
from playwright.sync_api import expect

import talks

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


def expect_place(page, slug, prefix):
    expect(page.locator("main.slide")).to_have_attribute("data-slug", slug)
    expect(page.locator("#prefix")).to_have_value(prefix)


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
        lecturer.keyboard.press("ArrowDown")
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
        expect(ann.locator(".chips button")).to_have_text(["BOS", *"ann"])
        lecturer.locator("#model").select_option("gist")
        expect(ben.locator("#model")).to_have_value("gist")
        ann.get_by_role("button", name="Next step or slide").tap()
        expect_place(ann, "sampling", "ann")
        expect(ann.locator("#connection")).to_have_text("“deep” is no longer here.")

        # They see the lecturer's step, and are offered none of the lecturer's keys.
        lecturer.goto(f"{url}slides/one-head")
        expect(ben.locator("main.slide")).to_have_attribute("data-slug", "one-head")
        expect(ben.locator("figure .ahead")).to_have_count(0)
        lecturer.keyboard.press("PageUp")
        expect(ben.locator("figure .ahead").first).to_be_attached()
        expect(ben.locator(".place")).to_have_text(lecturer.locator(".place").inner_text())
        ben.keyboard.press("?")
        expect(ben.get_by_role("button", name="All slides o")).to_be_visible()
        expect(ben.get_by_role("button", name="Train a model")).to_have_count(0)

        lecturer.keyboard.press("q")
        expect(lecturer.get_by_role("img", name=f"QR code for {room}")).to_be_visible()
