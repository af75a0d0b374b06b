"""Playwright drives only its own build of Firefox, so this speaks BiDi to the real one."""

import pytest

from microgpt_talk.cli import main

import talks

PAGE_UP, PAGE_DOWN, ENTER, F5 = "\ue00e", "\ue00f", "\ue006", "\ue035"
SLUG = "document.querySelector('main.slide').dataset.slug"
DIMMED = "String(document.querySelector('figure .ahead') !== null)"
BLANK = "String(document.querySelector('#blank').open)"


def test_the_deck_pages_and_updates_in_firefox(firefox, site):
    tab = firefox(site)
    tab.press(f"{PAGE_DOWN}/finn")
    tab.expect("document.querySelector('figure').textContent", "give it “finn”")
    tab.expect("location.href", f"{site}slides/names?prefix=finn")
    assert tab.read("document.baseURI") == site  # though the address has moved into slides/
    width = tab.read("document.querySelector('.slide').getBoundingClientRect().width")
    assert width == pytest.approx(800, abs=1)


def test_a_clicker_gives_the_talk_in_firefox(firefox, site):
    before, _, after = talks.SLUGS[talks.SLUGS.index("one-head") - 1 :][:3]
    tab = firefox(f"{site}slides/{before}")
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
    deck = firefox(f"{site}slides/one-head")
    speaker = firefox(f"{site}presenter")
    speaker.expect(SLUG, "one-head")
    speaker.press("b")
    deck.expect(BLANK, "true")
    speaker.press(PAGE_UP)
    deck.expect(BLANK, "false")
    deck.expect(DIMMED, "true")
    deck.send("browsingContext.reload", context=deck.id, wait="complete")
    deck.press("b")
    speaker.expect("document.body.dataset.cover", "blank")


def test_an_exported_file_pages_in_firefox(firefox, tmp_path):
    assert main(["export", "html", str(tmp_path / "talk.html")]) == 0
    tab = firefox((tmp_path / "talk.html").as_uri())
    tab.press(PAGE_DOWN)
    tab.expect("location.hash", f"#{talks.SLUGS[1]}")
