"""A lecturer with two buttons: steps, whole slides, side trips, and what the room is shown."""

import re

import pytest
from playwright.sync_api import expect

from microgpt_talk.store.library import Library

import talks
from holding import hold, intercept

SLUGS = talks.SLUGS
BEFORE, STEPPED, AFTER = SLUGS[SLUGS.index("one-head") - 1 :][:3]
MOVING = {"reduced_motion": "no-preference"}


def expect_slide(page, slug):
    expect(page.locator("main.slide")).to_have_attribute("data-slug", slug)


def steps(page):
    return int(page.locator("[data-stages]").get_attribute("data-stages"))


def expect_step(page, number):
    expect(page.locator("[data-stages] .place")).to_have_text(re.compile(rf"^\s*{number}/"))


def expect_complete(page):
    expect(page.locator("figure .ahead")).to_have_count(0)
    expect(page).not_to_have_url(re.compile("stage"))


def at_first_step(visit, **options):
    page = visit(BEFORE, **options)
    page.keyboard.press("PageDown")
    expect(page).to_have_url(re.compile(rf"/{STEPPED}\?stage=0"))
    return page


def swipe_left(page):
    touch = page.context.new_cdp_session(page)
    for kind, xs in [("touchStart", [300]), ("touchMove", [100]), ("touchEnd", [])]:
        points = [{"x": x, "y": 200} for x in xs]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def test_one_button_gives_the_whole_talk(visit):
    page, seen = visit(SLUGS[0]), [SLUGS[0]]
    where = """[
      document.querySelector("main").dataset.slug,
      document.querySelector("[data-stages] .place")?.innerText,
    ]"""
    while seen[-1] != SLUGS[-1]:
        before = page.evaluate(f"String({where})")
        page.keyboard.press("PageDown")
        page.wait_for_function(f"(before) => String({where}) !== before", arg=before)
        seen.append(page.evaluate(where)[0])
    assert list(dict.fromkeys(seen)) == SLUGS
    assert 1 < max(map(seen.count, SLUGS)) <= 10


def test_a_slide_without_steps_is_the_same_at_its_first():
    """So the clicker can ask for any next slide at stage 0."""
    library = Library()

    def drawn(slug, **state):
        """Less the queries behind its numbers, which repeat the state."""
        regions = talks.regions(library, slug, **state)
        return re.sub(r'data-explain="[^"]*"', "", "".join(regions.values()))

    for slug in SLUGS + talks.BENCHES:
        if "data-stages" not in (whole := drawn(slug)):
            assert drawn(slug, stage=0) == whole, slug


@pytest.mark.parametrize("keys", [("PageDown", "PageUp"), ("ArrowRight", "ArrowLeft")])
def test_steps_come_before_the_next_slide_and_go_back(visit, keys):
    (on, back), page = keys, at_first_step(visit)
    count, dimmed, lit = steps(page), [], set()
    for step in range(count):
        expect_step(page, step + 1)
        dimmed.append(page.locator("figure .ahead").count())
        lit.add(page.locator(".code").inner_html())
        page.keyboard.press(on)
    assert dimmed == sorted(set(dimmed), reverse=True)
    assert (dimmed[-1], len(lit)) == (0, count)
    expect_slide(page, AFTER)

    page.keyboard.press(back)
    expect_slide(page, STEPPED)
    expect_complete(page)
    for step in range(count - 1, 0, -1):
        page.keyboard.press(back)
        expect_step(page, step)
    page.keyboard.press(back)
    expect_slide(page, BEFORE)


def test_presses_that_outrun_the_server_all_count(visit):
    page, asked = visit(BEFORE, options={"has_touch": True}), []
    page.on("request", lambda r: "/parts/slides/" in r.url and asked.append(r.url.split("/")[-1]))
    held = hold(page, "**/parts/slides/**")
    for _ in range(3):
        page.keyboard.press("Space")
    held().continue_()
    expect_slide(page, STEPPED)
    expect_step(page, 3)
    assert asked == [f"{STEPPED}?stage={stage}" for stage in range(3)]  # never the whole figure


def test_the_next_slide_and_its_steps_are_fetched_ahead(visit):
    def asked_for(slug):
        return lambda request: request.method == "POST" and request.url.endswith(f"/{slug}")

    page, waited_for = visit(BEFORE), []
    page.on("request", lambda r: r.method == "GET" and waited_for.append(r.url))
    with page.expect_request(asked_for(SLUGS[SLUGS.index(BEFORE) - 1])):  # guessed last
        page.reload()
    with page.expect_request(asked_for(AFTER)):
        page.keyboard.press("PageDown")
    for step in range(1, steps(page)):
        page.keyboard.press("PageDown")
        expect_step(page, step + 1)
    assert [url for url in waited_for if "/parts/slides/" in url] == []


def test_down_back_and_the_overview_open_a_slide_complete(visit):
    page = at_first_step(visit)
    page.keyboard.press("ArrowDown")
    expect(page).to_have_url(re.compile(f"/{AFTER}$"))
    page.go_back()
    expect_slide(page, STEPPED)
    expect_complete(page)

    page.keyboard.press("PageUp")
    expect(page).to_have_url(re.compile("stage="))
    page.reload()
    expect_step(page, steps(page) - 1)
    page.keyboard.press("o")
    page.keyboard.press("Enter")
    expect_complete(page)


@pytest.mark.parametrize("keys", [["/", "z"], ["t"], ["p", "/", "z"]])
def test_typing_and_the_temperature_leave_nothing_dimmed(visit, keys):
    page = at_first_step(visit)
    for key in keys:
        page.keyboard.press(key)
    expect_complete(page)
    expect(page.locator(".playing")).to_have_count(0)


def test_the_temperature_slider_leaves_nothing_dimmed(visit):
    page = visit("sampling", stage=0)
    page.get_by_label("Temperature", exact=True).fill("0.5")
    expect_complete(page)


def test_a_long_sequence_plays_at_one_press_and_ends_at_the_next(visit):
    page = visit("/lab/step", stage=0)
    assert steps(page) > 10
    page.keyboard.press("PageDown")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.keyboard.press("PageDown")
    expect_step(page, steps(page))
    page.keyboard.press("PageDown")
    expect_slide(page, talks.BENCHES[talks.BENCHES.index("step") + 1])


def test_a_swipe_steps_but_on_a_phone_turns_the_page(visit):
    tablet = at_first_step(visit, options={"has_touch": True})
    tablet.locator("[data-action=next]").first.tap()
    expect_step(tablet, 2)
    swipe_left(tablet)
    expect_step(tablet, 3)

    phone = visit(BEFORE, options={"has_touch": True, "viewport": {"width": 390, "height": 500}})
    phone.evaluate("scrollTo(0, 150)")
    assert phone.evaluate("scrollY") > 0
    swipe_left(phone)
    expect(phone).to_have_url(re.compile(f"/{STEPPED}$"))
    expect_complete(phone)
    assert phone.evaluate("scrollY") == 0


def test_the_title_stops_playing_as_it_is_left(visit):
    page, held = visit("title", options=MOVING | {"has_touch": True}), []
    expect(page.locator(".playing")).to_have_count(1)
    intercept(page, f"**/parts/slides/{SLUGS[-1]}*", lambda route: held.append(route))
    page.keyboard.press("End")
    expect(page.locator(".playing")).to_have_count(0)
    expect_slide(page, "title")


def test_play_goes_on_under_the_inspector_and_stops_at_a_reset(visit):
    page = visit(STEPPED, stage=0, model="gist", prefix="zo")
    page.locator("figure [data-explain]:not(.ahead, .ahead *)").first.dispatch_event("click")
    expect(page.locator(".inspector")).to_be_visible()
    page.keyboard.press("p")
    page.wait_for_function("() => /^3/.test(document.querySelector('.place').innerText)")
    page.keyboard.press("r")
    expect(page).to_have_url(re.compile(r"\?model=gist$"))
    expect(page.locator(".playing")).to_have_count(0)


def test_a_slide_opens_as_the_lecture_says_and_a_side_trip_leads_back(visit, serve, tmp_path):
    (file := tmp_path / "lecture.toml").write_text(
        'slides = ["title", { slide = "one-head", prefix = "anna" }, "summary"]'
    )
    with serve("--lecture", file) as url:
        page = visit("title", at=url, prefix="zoe", position=1, temperature=0.5)
        page.keyboard.press("ArrowDown")
        expect(page).to_have_url(f"{url}slides/one-head?temperature=0.5")
        expect(page.locator("#prefix")).to_have_value("anna")
        with page.expect_popup() as popup:
            page.keyboard.press("s")
        speaker = popup.value
        expect(speaker.locator("body.paired")).to_be_attached()
        plan, title = (speaker.locator(one).inner_text() for one in (".plan", "main h1"))

        for key in ("PageDown", "ArrowUp"):
            page.keyboard.press("o")
            page.locator("#overview [data-slide=mlp]").click()
            expect_slide(speaker, "mlp")
            expect(speaker.locator(".upcoming h1")).to_have_text(title)
            expect(speaker.locator(".plan")).to_have_text(plan.replace("This slide", "Side trip"))
            page.keyboard.press(key)
            expect_slide(page, "one-head")

        stray = visit("mlp", at=url)
        stray.keyboard.press("PageDown")
        expect_slide(stray, "title")


@pytest.mark.parametrize("size", [(1600, 900), (1024, 768)])
def test_z_fills_the_screen_with_the_figure(visit, size):
    page = visit(STEPPED, options={"viewport": {"width": size[0], "height": size[1]}})
    shares = """() => {
      const panels = [...document.querySelectorAll("figure .panel")];
      const all = (side) => panels.map((panel) => panel.getBoundingClientRect()[side]);
      return [
        Math.min(...all("left")) / innerWidth, Math.min(...all("top")) / innerHeight,
        1 - Math.max(...all("right")) / innerWidth, 1 - Math.max(...all("bottom")) / innerHeight,
      ];
    }"""
    page.evaluate("document.fonts.ready")
    usual = page.evaluate(shares)
    page.keyboard.press("z")
    left, top, right, bottom = page.evaluate(shares)
    assert 0 < min(left, top) < 0.03
    assert (left, top) == pytest.approx((right, bottom), abs=0.01)
    expect(page.locator(".code")).to_have_css("opacity", "0")
    page.keyboard.press("/")
    expect(page.locator(".bar")).to_have_css("opacity", "1")
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    assert page.evaluate(shares) == usual


def test_fullscreen_keeps_the_screen_awake_and_takes_esc(visit):
    page = visit(STEPPED)
    page.evaluate("""() => {
      window.held = new Set();
      let locks = 0;  // a new one may be taken before the last is released
      navigator.wakeLock.request = async (kind) =>
        ++locks && held.add(kind) && { release: () => --locks || held.delete(kind) };
      navigator.keyboard.lock = async ([key]) => held.add(key);
      navigator.keyboard.unlock = () => held.delete("Escape");
    }""")
    page.keyboard.press("F5")
    page.wait_for_function("() => held.has('screen') && held.has('Escape')")
    for key in ("F5", "/", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("#prefix")).not_to_be_focused()
    assert page.evaluate("document.fullscreenElement !== null && held.size === 2")
    page.keyboard.press("Escape")
    page.wait_for_function("() => !document.fullscreenElement && held.size === 0")
