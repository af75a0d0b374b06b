"""The last chapter, as a presenter uses it."""

import re
import runpy

import pytest
from playwright.sync_api import expect

from microgpt.gpt2 import pretrained

import talks

SMALL_GPT2 = talks.SUPPORT / "small_gpt2.py"


def test_typing_a_line_moves_the_small_model(visit):
    page = visit("tiny-gpt")
    page.keyboard.press("/")
    page.keyboard.type("the q")
    expect(page.locator("figcaption")).to_contain_text("After “the q” it expects u")
    expect(page.locator(".passage")).to_have_text(re.compile(r"the q.{100}", re.DOTALL))
    page.keyboard.type("é")
    expect(page.locator(".takeaway")).to_contain_text("No token for 'é'")
    expect(page.get_by_label("Text for the model")).to_have_value("the qé")
    page.get_by_label("Text for the model").fill("")
    expect(page.locator(".takeaway")).to_contain_text("The field is empty")
    page.reload()
    expect(page.get_by_label("Text for the model")).to_have_value("")


def test_a_hung_download_is_cancelled_and_a_damaged_one_repaired(
    visit, serve, monkeypatch, tmp_path
):
    with runpy.run_path(SMALL_GPT2)["hub_on_loopback"](monkeypatch, tmp_path) as hub:
        with serve(program=[SMALL_GPT2]) as url:
            page, hub.hangs = visit("real-gpt2", at=url), True
            page.get_by_role("button", name="Download GPT-2").click()
            assert hub.has_hung.wait(talks.PATIENCE)
            page.get_by_role("button", name="Cancel the download").click()
            assert hub.was_dropped.wait(talks.PATIENCE)
            expect(page.locator("figcaption")).to_contain_text("absent")
            assert not list(hub.cache.glob("blobs/*"))
            hub.hangs = False
            page.get_by_role("button", name="Download GPT-2").click()
            expect(page.locator("figcaption")).to_contain_text("GPT-2 expects")
        weights = hub.folder / "model.safetensors"
        weights.write_bytes(weights.read_bytes().upper())
        with serve(program=[SMALL_GPT2]) as url:
            page = visit("real-gpt2", at=url)
            expect(page.locator(".takeaway")).to_contain_text("model.safetensors is damaged")
            page.get_by_role("button", name="Repair GPT-2").click()
            expect(page.locator("figcaption")).to_contain_text("GPT-2 expects")


def test_real_gpt2_loads_predicts_and_continues(visit, serve):
    if not (folder := pretrained.cached_folder()):
        pytest.skip("needs GPT-2: microgpt-talk download gpt2")
    with serve("--gpt2", folder) as url:
        page = visit("real-gpt2", at=url, prompt="One, two, three,", temperature=0)
        expect(page.locator("figcaption")).to_contain_text("expects ·four")
        page.get_by_role("button", name="Continue").click()
        expect(page.locator("figcaption")).to_contain_text("four, five, six")


def test_the_timer_runs_on_while_cards_are_uncovered(visit):
    page = visit("say-it")
    page.get_by_role("button", name="Start 1:30").click()
    page.get_by_role("button", name="say it, then uncover").first.click()
    expect(page.locator("figure")).to_contain_text("Cut chunks")
    countdown = page.locator(".countdown")
    expect(countdown).to_have_text(re.compile(r"^\d:\d\d$"))
    expect(countdown).not_to_have_text(countdown.text_content())


def test_the_player_counts_the_cards_that_are_uncovered(visit):
    page = visit("say-it")
    place, uncovered = (
        page.locator(".player .place"),
        page.locator(".flashcard[aria-expanded=true]"),
    )
    expect(place).to_have_text("1/6")
    page.locator(".flashcard").first.click()
    expect(place).to_have_text("2/6")
    page.keyboard.press("ArrowRight")
    expect(uncovered).to_have_count(2)
    expect(place).to_have_text("3/6")
