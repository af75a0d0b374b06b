"""Every slide, in the states and on the screens that strain it."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from microgpt.store import model_file

import talks

SLUGS = talks.SLUGS
MAIN_TALK = {e.slug for e in talks.ENTRIES if e.slide.chapter.name not in ("extras", "gpt2")}
FIND_FAULTS = (Path(__file__).parent / "layout_faults.js").read_text()
SCREENS = [
    {"viewport": {"width": 1920, "height": 1080}},
    {"viewport": {"width": 1024, "height": 768}},
    PHONE := {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
]
PREFIXES = ["", "emma", "christopherjame"]


def settled(page, slug):
    page.wait_for_selector(f'.slide[data-slug="{slug}"]')
    page.wait_for_selector("[data-pending]", state="detached", timeout=60_000)
    page.evaluate("document.fonts.ready")


def each_slide(page, slugs=SLUGS):
    for slug in slugs:
        settled(page, slug)
        assert not page.locator("figure .ahead").count(), f"{slug} did not open complete"
        yield slug
        page.keyboard.press("ArrowDown")


def faults_on(page, slug, **options):
    found = page.evaluate(FIND_FAULTS, {"explains": slug in MAIN_TALK} | options)
    return [f"{slug}: {fault}" for fault in found]


@pytest.mark.parametrize("model", ["talk", "gist", "deep_model_file", "chinese_model_file"])
def test_no_text_is_small_clipped_or_overlapping(visit, serve, request, model):
    prefixes, faults = PREFIXES, []
    if model.endswith("_file"):
        model = request.getfixturevalue(model)
        if "a" not in (opened := model_file.load(model)).uchars:
            prefixes = [*PREFIXES, "".join(opened.uchars[100:115])]
    with serve("--model", model) as url:
        for prefix in prefixes:
            for screen in SCREENS:
                page = visit(SLUGS[0], at=url, options=screen, prefix=prefix)
                page.on("console", lambda message: faults.append(message.text))
                where = f"{prefix!r} at {screen['viewport']['width']}"
                for slug in each_slide(page):
                    faults.extend(f"{fault} ({where})" for fault in faults_on(page, slug))
                page.close()
    assert not faults, "\n".join(dict.fromkeys(faults))


def test_every_slide_opens_with_few_numbers_and_holds_at_each_step(visit):
    page, faults = visit(SLUGS[0]), []
    for slug in each_slide(page):
        faults += faults_on(page, slug, isOpening=True)
        player = page.locator(".slide [data-stages]:not([data-endless])")
        for stage in range(
            min(int(player.get_attribute("data-stages")), 8) if player.count() else 0
        ):
            page.keyboard.press("]")
            page.wait_for_url(lambda url, stage=stage: f"stage={stage}" in url)
            faults += [f"{fault} (step {stage})" for fault in faults_on(page, slug)]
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
    assert faults_on(page, "sampling") == []


def test_on_a_phone_the_likeliest_letter_is_in_sight(visit):
    page = visit("one-job", options=PHONE, prefix="q")
    box = page.locator("figure text.letter", has_text="u").first.bounding_box()
    assert 0 < box["x"] < 390
    assert 0 < box["y"] < page.locator(".bar").bounding_box()["y"]


@pytest.mark.parametrize("screen", [SCREENS[0], PHONE], ids=["stage", "phone"])
@pytest.mark.parametrize("model", ["talk", "jin-yong"])
def test_the_lab_is_laid_out_as_well(visit, model, screen):
    page = visit("/lab", options=screen, model=model, off="mlp0")
    assert [x for slug in each_slide(page, talks.BENCHES) for x in faults_on(page, slug)] == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(visit, theme):
    page = visit(SLUGS[0], options={"color_scheme": theme})
    faults = [
        f"{slug}: {violation['id']}: {violation['nodes'][0]['html'][:150]}"
        for slug in each_slide(page)
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert not faults, "\n".join(dict.fromkeys(faults))
