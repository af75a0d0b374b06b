"""A student's visit to an exported site's editor. It is one test, since Python is slow to start."""

import re

from playwright.sync_api import expect

from microgpt.tracing.program import shipped_program
from microgpt_talk.exercises import EXERCISES

from holding import hold

ORIGINAL = shipped_program().text
UNSCALED = ORIGINAL.replace(" / head_dim**0.5", "")
HANG = "sum(iter(int, 1))"  # inside one call, where only ending the worker stops it
# Its trial has no such model, so it is accepted.
HANGS_ON_A_SLIDE = ORIGINAL.replace(
    "        return logits", f"        if len(self.uchars) > 99: {HANG}\n        return logits"
)
IS_STUCK = "() => Object.entries(sessionStorage).some(([k, v]) => k.startsWith('running') && v)"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def run(page, text, told):
    page.get_by_role("textbox", name="gpt.py").fill(text)
    press(page, "Run")
    expect(page.locator(".outcome")).to_contain_text(told)


def test_an_exercise_and_an_edit_from_the_first_key_to_the_slides(visit, exported):
    page, methods = visit("/exercises/dot/", at=exported), set()
    page.context.on("request", lambda request: methods.add(request.method))
    field, outcome = page.get_by_role("textbox", name="gpt.py"), page.locator(".outcome")
    press(page, "Check")
    expect(outcome).to_contain_text("still the gap")
    press(page, f"Line {EXERCISES['dot'].gap_line}")
    page.keyboard.type("total = 0\nfor x, y in zip(a, b):\ntotal += x * y\nreturn total")
    page.keyboard.press("Control+Enter")
    expect(outcome).to_contain_text("inside your loop")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Control+Enter")
    expect(outcome).to_contain_text("That is right")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(field).not_to_be_focused()

    page.locator("a[hreflang=zh-Hant]").click()
    expect(page.locator("h1")).to_have_text("內積")
    expect(field).to_have_value(re.compile("for x, y in zip"))

    page.goto(f"{exported}code/")
    run(page, UNSCALED, "Every slide now runs")
    run(
        page, UNSCALED.replace("return logits", "return logit"), re.compile(r"Line \d+\s+NameError")
    )
    run(page, f"{UNSCALED}{HANG}\n", "Running your code")
    press(page, "Stop")
    expect(outcome).to_contain_text("Stopped")
    run(page, HANGS_ON_A_SLIDE.replace(" / head_dim**0.5", ""), "Every slide now runs")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.path().read_text("utf-8") == field.input_value()

    # What was drawn at export is faded until the kept program has drawn it.
    code, figure = page.locator(".slide .code"), page.locator(".slide figure")
    held = hold(page, "**/first.gzip", of_the_next_page=True)
    page.goto(f"{exported}slides/one-head/")
    held()
    expect(figure).not_to_have_css("opacity", "1")
    expect(figure).to_contain_text("√")
    held().continue_()
    expect(figure).to_have_css("opacity", "1")
    expect(figure).not_to_contain_text("√")

    embedded = page.context.new_page()
    embedded.goto(f"{exported}embed/one-head/")
    embedded.get_by_label("Prefix", exact=True).fill("zo")
    expect(embedded.locator(".chips button")).to_have_text(["BOS", "z", "o"])
    expect(embedded.locator("figure")).to_contain_text("√")
    embedded.close()

    page.locator("#model").select_option("jin-yong")
    page.wait_for_function(IS_STUCK)
    page.evaluate("performance.now = () => Infinity")  # so it has hung for long enough
    page.reload()
    expect(page.locator("#kept-program").get_by_text("failed or hung")).to_be_visible()
    expect(page.locator("#model")).to_have_value("jin-yong")
    expect(code).to_contain_text("head_dim**0.5")

    page.get_by_role("link", name="Edit").click()
    expect(field).to_have_value(re.compile(re.escape(HANG)))
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Reset")
    expect(field).to_have_value(ORIGINAL)
    expect(page.locator("#kept-program")).to_be_hidden()
    assert methods == {"GET"}  # so the code went nowhere
