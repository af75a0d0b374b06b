"""Every slide, in the states and on the screens that strain it."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from microgpt.store import model_file

import talks

SLUGS = talks.SLUGS
FIND_FAULTS = (Path(__file__).parent / "layout_faults.js").read_text()
SCREENS = [{"width": 1920, "height": 1080}, {"width": 1024, "height": 768}]
PREFIXES = ["", "emma", "christopherjame"]


def each_slide(page, slugs=SLUGS):
    for slug in slugs:
        page.wait_for_selector(f'.slide[data-slug="{slug}"]')
        page.wait_for_selector("[data-pending]", state="detached", timeout=60_000)
        page.evaluate("document.fonts.ready")
        yield slug
        page.keyboard.press("PageDown")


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
                page = visit(SLUGS[0], at=url, options={"viewport": screen}, prefix=prefix)
                page.on("console", lambda message: faults.append(message.text))
                for slug in each_slide(page):
                    faults.extend(f"{slug}, {prefix!r}: {x}" for x in page.evaluate(FIND_FAULTS))
                page.close()
    assert not faults, "\n".join(dict.fromkeys(faults))


@pytest.mark.parametrize("model", ["talk", "jin-yong"])
def test_the_lab_is_laid_out_as_well(visit, model):
    page = visit("/lab", model=model, off="mlp0")
    benches = each_slide(page, talks.BENCHES)
    assert [fault for _ in benches for fault in page.evaluate(FIND_FAULTS)] == []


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
