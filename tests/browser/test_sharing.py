"""Joining a class by its code, and the lecturer's say over a model that recites."""

import sys

import pytest
from playwright.sync_api import expect

from microgpt.recipes import RECIPES
from microgpt.training.run import train
from microgpt_talk.store.library import Library

import pdfs
import talks

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no 127.0.0.2")

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
ROSTER = ("oriel", "tamsin", "bertil", "ysolde", "kwame", "ignatz")


@pytest.fixture
def talk(serve, tmp_path, monkeypatch):
    """The lecturer's address, and the room's."""
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path))
    model = train(ROSTER, RECIPES["talk"].changed(num_steps=200), "class.txt").model
    Library().add(model, "my-class", ROSTER)
    with serve(program=[talks.SUPPORT / "share_on_loopback.py"]) as url:
        yield url, url.replace("127.0.0.1", "127.0.0.2")


def test_a_student_types_the_code_that_is_on_the_projector(visit, talk):
    lecturer, student = visit("mlp", at=talk[0]), visit("/", at=talk[1], options=PHONE)
    lecturer.keyboard.press("q")
    code = lecturer.locator("#join b").inner_text()
    student.get_by_label("Type the code").fill("wrong")
    student.keyboard.press("Enter")
    expect(student.get_by_role("alert")).to_contain_text("not this talk’s code")
    student.get_by_label("Type the code").fill(code.lower())
    student.get_by_role("button", name="Join").tap()
    expect(student.locator("main.slide")).to_have_attribute("data-slug", "mlp")

    # As after a restart, its ticket is no longer good.
    student.context.clear_cookies()
    student.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(student.get_by_label("Type the code")).to_be_visible()


def test_a_reciting_model_reaches_phones_and_paper_only_by_consent(visit, talk):
    lecturer = visit("mlp", at=talk[0])
    student = visit("/", at=talk[1], options=PHONE, code="ABC234")
    lecturer.locator("#model").select_option("my-class")
    expect(lecturer.locator("#withheld")).to_contain_text("“my-class” recites its list")
    lecturer.get_by_role("button", name="Keep it here").click()
    lecturer.keyboard.press("PageDown")
    expect(student.locator("main.slide")).to_have_attribute("data-slug", "residual")
    expect(student.locator("#model")).to_have_value("talk")
    expect(lecturer.locator("#withheld")).to_be_hidden()

    [text] = pdfs.texts(lecturer.pdf())
    assert "recites" in text

    lecturer.get_by_role("button", name="Not shared").click()
    lecturer.get_by_role("button", name="Share it anyway").click()
    expect(student.locator("#model")).to_have_value("my-class")
    expect(lecturer.get_by_role("button", name="Not shared")).to_be_hidden()
