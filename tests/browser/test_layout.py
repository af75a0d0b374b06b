"""Every slide, in the states and on the screens that strain it."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from pseudo_language import pseudo_language

from microgpt_talk import shipped
from microgpt_talk.store.library import Library

import talks

SLUGS = talks.SLUGS
MAIN_TALK = {e.slug for e in talks.ENTRIES if e.slide.chapter.name not in ("extras", "gpt2")}
FIND_FAULTS, PAINT_EACH = (
    (Path(__file__).parent / name).read_text() for name in ("layout_faults.js", "paint_each.js")
)
# With a touch screen, a deck fetches nothing ahead.
SCREENS = [
    STAGE := {"viewport": {"width": 1920, "height": 1080}, "has_touch": True},
    {"viewport": {"width": 1024, "height": 768}, "has_touch": True},
    PHONE := {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
]
SERIOUS_BY_AXE = """async (within) => {
  const { violations } = await axe.run(within, { resultTypes: ["violations"] });
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)}`);
}"""
PREFIXES = ["", "emma", "christopherjame"]
MOST_STEPS = 8
in_each_language = pytest.mark.parametrize("lang", shipped.catalogue().languages.tags)


@cache
def talk_on(model):
    library = Library(str(model))
    library.gpt2.settle()
    return shipped.talk(library)


def frame(talk, slug, **fields):
    deck = "lab" if slug in talks.BENCHES else "slides"
    reply = talk.respond(f"/parts/{deck}/{slug}", talks.as_query(fields))
    assert reply.status == 200, reply.text
    return json.loads(reply.body)


def looks(frame):
    """Many slides look the same whatever the prefix."""
    shown = [frame["regions"][name] for name in ("figure", "tools", "code", "takeaway", "problem")]
    shown += [frame["regions"]["chips"]] if "position" in frame["bar"]["inputs"] else []
    return frame["slug"], re.sub(r'(data-(?:explain|value))="[^"]*"', r"\1", "".join(shown))


def faults_in(page, frames, **options):
    """`frames` has each frame under a name for its state."""
    distinct = dict({looks(frame): (name, frame) for name, frame in frames.items()}.values())
    batch = [
        [each, {"explains": each["slug"] in MAIN_TALK} | options] for each in distinct.values()
    ]
    logged, width = [], page.viewport_size["width"]
    page.on("console", lambda message: logged.append(message.text))
    found = page.evaluate(f"(batch) => ({PAINT_EACH})({FIND_FAULTS}, batch)", json.dumps(batch))
    by_state = zip(distinct, json.loads(found), strict=True)
    return [f"{name} at {width}: {fault}" for name, faults in by_state for fault in faults] + logged


@in_each_language
@pytest.mark.parametrize("model", ["talk", "gist", "deep_model_file", "chinese_model_file"])
def test_no_text_is_small_clipped_or_overlapping(visit, request, model, lang):
    talk = talk_on(request.getfixturevalue(model) if model.endswith("_file") else model)
    letters = talk.library.get(None).uchars
    prefixes = PREFIXES if "a" in letters else [*PREFIXES, "".join(letters[100:115])]
    frames = {
        f"{slug}, {prefix!r}": frame(talk, slug, prefix=prefix, lang=lang)
        for prefix in prefixes
        for slug in SLUGS
    }
    pages = (visit(SLUGS[0], options=screen, lang=lang) for screen in SCREENS)
    faults = [fault for page in pages for fault in faults_in(page, frames)]
    assert not faults, "\n".join(faults)


def each_step(talk, opening):
    found = re.search(r'<[^>]* data-stages="(\d+)"[^>]*>', "".join(opening["regions"].values()))
    count = min(int(found[1]), MOST_STEPS) if found and "data-endless" not in found[0] else 0
    slug = opening["slug"]
    return {f"{slug}, step {stage}": frame(talk, slug, stage=stage) for stage in range(count)}


@in_each_language
def test_every_slide_opens_complete_with_few_numbers_and_holds_at_each_step(visit, lang):
    talk = talk_on("talk").speaking({"lang": lang})
    openings = {slug: frame(talk, slug) for slug in SLUGS}
    steps = {name: step for one in openings.values() for name, step in each_step(talk, one).items()}
    assert len(steps) > len(SLUGS)
    page = visit(SLUGS[0], options=STAGE, lang=lang)
    faults = faults_in(page, openings, isOpening=True) + faults_in(page, steps)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("screen", [STAGE, PHONE], ids=["stage", "phone"])
def test_nothing_overflows_in_a_language_that_is_much_longer(visit, screen):
    """A drawing may shrink a little to make room for it, and its text with it."""
    talk = replace(talk_on("talk"), language=pseudo_language())
    faults = []
    for path, slugs in [(SLUGS[0], SLUGS), ("/lab", talks.BENCHES)]:
        frames = {slug: frame(talk, slug) for slug in slugs}
        page = visit(path, options=screen)
        page.evaluate("(tag) => { document.documentElement.lang = tag }", talk.language.tag)
        faults += faults_in(page, frames, mayShrinkTo=0.85)
    assert not faults, "\n".join(faults)


def test_a_phone_held_sideways_has_controls_big_enough_to_touch(visit):
    page = visit("sampling", options=PHONE | {"viewport": {"width": 844, "height": 390}})
    assert page.locator(".bar").bounding_box()["height"] < 60  # one row
    page.get_by_label("More controls").tap()
    assert page.get_by_label("Temperature").is_visible()
    controls = page.locator(":is(.bar, .tools) :is(button, input, select):visible").all()
    assert len(controls) > 10
    assert (
        min(min(box["width"], box["height"]) for box in (c.bounding_box() for c in controls)) >= 44
    )
    assert page.evaluate(FIND_FAULTS, {"explains": True}) == []


def test_on_a_phone_the_likeliest_letter_is_in_sight(visit):
    page = visit("one-job", options=PHONE, prefix="q")
    box = page.locator("figure text.letter", has_text="u").first.bounding_box()
    assert 0 < box["x"] < 390
    assert 0 < box["y"] < page.locator(".bar").bounding_box()["y"]


@in_each_language
@pytest.mark.parametrize("screen", [STAGE, PHONE], ids=["stage", "phone"])
def test_the_lab_is_laid_out_as_well(visit, screen, lang):
    frames = {
        f"{slug}, {model}": frame(talk_on("talk"), slug, model=model, off="mlp0", lang=lang)
        for model in ("talk", "jin-yong")
        for slug in talks.BENCHES
    }
    assert faults_in(visit("/lab", options=screen, lang=lang), frames) == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(visit, theme):
    page, faults = visit(SLUGS[0], options={"color_scheme": theme, "has_touch": True}), []
    page.evaluate(Axe().axe_script)
    for slug in SLUGS:
        faults_in(page, {slug: frame(talk_on("talk"), slug)})
        # What lies round the stage is the same on every slide.
        within = "html" if slug == SLUGS[0] else "main.slide"
        faults += [f"{slug}: {fault}" for fault in page.evaluate(SERIOUS_BY_AXE, within)]
    assert not faults, "\n".join(faults)
