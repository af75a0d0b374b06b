"""What a presenter does."""

import re

import pytest
from playwright.sync_api import expect

import talks
from holding import intercept

pytestmark = pytest.mark.both_hosts

SLUGS = talks.SLUGS


def expect_slide(page, slug):
    expect(page.locator(".slide")).to_have_attribute("data-slug", slug)
    expect(page).to_have_url(re.compile(f"/slides/{slug}"))


def after(slug):
    return SLUGS[SLUGS.index(slug) + 1]


def expect_letters(page, letters):
    expect(page.locator(".chips button")).to_have_text(["BOS", *letters])


def prefix(page):
    return page.get_by_label("Prefix", exact=True)


def temperature(page):
    return page.get_by_label("Temperature", exact=True)


def focus_and_let_it_guess(page):
    """After "q". By the time that it asks for "qx", the likelier "qu" has been fetched."""
    with page.expect_request(lambda request: "prefix=qx" in (request.post_data or "")):
        prefix(page).click()


def test_the_deck_opens_on_emma(visit):
    page = visit("/")
    expect(prefix(page)).to_have_value("emma")
    expect(page.locator(".chips [aria-pressed=true]")).to_have_accessible_name("m, position 3")
    expect(temperature(page)).to_have_value("1")


def test_keys_turn_the_pages(visit):
    page = visit("title")
    for key, index in [
        ("ArrowDown", 1),
        ("ArrowDown", 2),
        ("ArrowUp", 1),
        ("End", -1),
        ("ArrowRight", -1),
        ("Home", 0),
    ]:
        page.keyboard.press(key)
        expect_slide(page, SLUGS[index])
    page.go_back()
    expect_slide(page, SLUGS[-1])


@pytest.mark.parametrize("label", ["Prefix", "Temperature", "Model", "Training step"])
def test_a_clicker_pages_whatever_has_focus(visit, label):
    page = visit("sampling")
    control = page.get_by_label(label, exact=True)
    before = control.input_value()
    control.focus()
    expect(control).to_be_focused()
    page.keyboard.press("PageDown")
    expect_slide(page, after("sampling"))
    expect(control).to_have_value(before)


def test_typing_finn_fires_no_shortcut(visit):
    page = visit("one-job")
    page.keyboard.press("/")
    page.keyboard.type("finn")
    expect_letters(page, "finn")
    expect(page.locator("figcaption")).to_contain_text("after “finn”")
    expect(page.locator(".notes")).to_be_hidden()
    assert page.evaluate("document.fullscreenElement") is None
    page.keyboard.press("Escape")
    page.keyboard.press("n")
    expect(page.locator(".notes")).to_contain_text("Likely question")


@pytest.mark.server_only
def test_a_slow_reply_never_leaves_a_stale_figure(visit):
    page, held = visit("one-job", prefix=""), []
    intercept(page, "**/parts/slides/one-job", lambda route: None)  # no guess is answered
    intercept(page, re.compile(r"prefix=f$"), lambda route: held.append(route))
    prefix(page).press_sequentially("finn", delay=30)
    while not held:
        page.wait_for_timeout(10)
    page.wait_for_timeout(200)  # time for any later request to overtake the held one
    for slow in held:
        slow.continue_()
    expect_letters(page, "finn")
    page.wait_for_timeout(200)
    expect_letters(page, "finn")
    expect(prefix(page)).to_have_value("finn")


@pytest.mark.server_only
def test_likely_keys_are_answered_without_a_round_trip_but_not_on_phones(visit):
    page = visit("one-job", prefix="q")
    focus_and_let_it_guess(page)
    intercept(page, "**/parts/**", lambda route: None)  # from here on, no request is answered
    page.keyboard.type("u")
    expect_letters(page, "qu")

    phone = visit("one-job", options={"has_touch": True, "is_mobile": True})
    phone.wait_for_timeout(500)
    assert not [request.url for request in phone.requests() if "/parts/slides/" in request.url]


@pytest.mark.server_only
def test_so_are_likely_keys_in_a_text(visit):
    page = visit("tiny-gpt", prompt="th")
    with page.expect_request(lambda request: "prompt=thk" in (request.post_data or "")):
        page.get_by_label("Text for the model").click()
    intercept(page, "**/parts/**", lambda route: None)
    page.keyboard.type("e")
    expect(page.locator(".tokens bdi")).to_have_text([*"the"])


@pytest.mark.server_only
def test_a_frame_fetched_ahead_draws_what_a_fresh_load_does(visit):
    page = visit("one-head", prefix="q")
    focus_and_let_it_guess(page)
    page.evaluate("""() => {  // as a browser's translator would
      for (const text of document.querySelectorAll("figure text")) text.innerHTML += "";
    }""")
    drawn = """(region) => [...region.querySelectorAll("*")].map((node) => [
      node.textContent, Object.fromEntries([...node.attributes].map((x) => [x.name, x.value])),
    ])"""
    for key, letters in [("u", "qu"), ("i", "qui"), ("Backspace", "qu")]:
        page.keyboard.press(key)
        expect_letters(page, letters)
        fresh = visit("one-head", prefix=letters)
        for region in ("figure", ".code", ".takeaway"):
            assert page.locator(region).evaluate(drawn) == fresh.locator(region).evaluate(drawn)


def test_holding_an_arrow_key_down_ends_on_the_right_slide(visit):
    page = visit("title")
    for _ in range(30):
        page.keyboard.down("ArrowDown")  # each after the first is a repeat
    page.keyboard.up("ArrowDown")
    expect_slide(page, SLUGS[30])


def test_a_long_drag_stays_within_the_browsers_limit_on_history(visit):
    page = visit("tokenizer")
    # The address waits for a frame, so those of the drag are fetched first.
    for value in ("0.25", "0.3", "0.5"):
        page.locator("#temperature").evaluate("(slider, value) => { slider.value = value }", value)
        page.locator("#temperature").dispatch_event("input")
        expect(page).to_have_url(re.compile(f"temperature={value}"))
    writes, seconds = page.evaluate("""async () => {
      const [write, start] = [history.replaceState.bind(history), performance.now()];
      let writes = 0;
      history.replaceState = (...all) => ++writes && write(...all);
      const slider = document.querySelector("#temperature");
      for (let move = 0; move < 100; move++) {
        slider.value = move % 2 ? 0.25 : 0.3;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
      }
      return [writes, (performance.now() - start) / 1000];
    }""")
    assert 0 < writes <= 10 * seconds
    expect(page).to_have_url(re.compile("temperature=0.25"))


@pytest.mark.parametrize(("motion", "glides"), [("no-preference", True), ("reduce", False)])
def test_bars_glide_and_end_as_the_server_drew_them(visit, motion, glides):
    page = visit("one-job", prefix="", options={"reduced_motion": motion})
    page.evaluate("""() => {
      window.glided = false;
      new MutationObserver(() => { glided = true; })
        .observe(document.querySelector("figure"), { subtree: true, attributeFilter: ["style"] });
    }""")
    prefix(page).fill("q")
    expect_letters(page, "q")
    expect(page.locator("figure [style]")).to_have_count(0)
    assert page.evaluate("glided") == glides
    drawn = visit("one-job", prefix="q").locator("[data-bar]")
    heights = "(bars) => bars.map((bar) => bar.getBBox().height)"
    assert page.locator("[data-bar]").evaluate_all(heights) == drawn.evaluate_all(heights)


def test_a_letter_travels_from_its_old_rank_to_its_new_one(visit):
    page = visit("whole-model", prefix="emm", options={"reduced_motion": "no-preference"})
    page.evaluate("""() => {
      window.shifts = [];
      new MutationObserver((all) => shifts.push(...all.map((x) => x.target.style.translate)))
        .observe(document.querySelector("figure"), { subtree: true, attributeFilter: ["style"] });
    }""")
    prefix(page).fill("kar")
    expect_letters(page, "kar")
    expect(page.locator("figure [style]")).to_have_count(0)
    assert any(re.fullmatch(r"0px -?[\d.]+px", shift) for shift in page.evaluate("shifts"))


def test_the_deck_works_where_storage_is_blocked(visit):
    page = visit("one-job")
    page.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
      Object.defineProperty(window, name, { get() { throw new DOMException("blocked"); } });
    """)
    page.reload()
    page.keyboard.press("d")
    page.keyboard.press("PageDown")
    expect_slide(page, after("one-job"))
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_single_keys(visit):
    page = visit("sampling")
    for expected in ("1.5", "0.5", "1", "1.5"):
        page.keyboard.press("t")
        expect(temperature(page)).to_have_value(expected)
    page.keyboard.press("r")
    expect(temperature(page)).to_have_value("1")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Speaker notes")
    page.keyboard.press("Escape")
    page.keyboard.press("f")
    page.wait_for_function("() => document.fullscreenElement !== null")
    page.keyboard.press("f")
    page.wait_for_function("() => document.fullscreenElement === null")


def test_state_carries_across_slides_reload_and_links(visit, site):
    page = visit("one-job")
    prefix(page).fill("Anna")
    expect_letters(page, "anna")
    page.get_by_role("button", name="n, position 2").click()
    temperature(page).fill("0.5")
    page.get_by_label("Model", exact=True).select_option("gist")
    page.keyboard.press("PageDown")
    expect_slide(page, after("one-job"))
    figure = page.locator("figure").inner_html()
    page.reload()
    for window in (page, visit("/" + page.url.removeprefix(site) + "&")):
        expect(prefix(window)).to_have_value("Anna")
        expect(window.locator(".chips [aria-pressed=true]")).to_have_accessible_name(
            "n, position 2"
        )
        expect(temperature(window)).to_have_value("0.5")
        expect(window.get_by_label("Model", exact=True)).to_have_value("gist")
        assert window.locator("figure").inner_html() == figure


@pytest.mark.parametrize(
    ("typed", "kept", "message"),
    [("em<3ma", "emma", "“<”, “3”"), ("christopherjames", "christopherjame", "no room for “s”")],
)
def test_what_is_left_out_is_named_beside_the_field(visit, typed, kept, message):
    page = visit("one-job")
    prefix(page).fill(typed)
    expect(page.locator(".bar > [role=status]")).to_contain_text(message)
    expect_letters(page, kept)
    expect(prefix(page)).to_have_value(typed)


@pytest.mark.server_only
def test_the_slide_outlives_the_server(visit, serve):
    with serve() as url:
        page = visit("one-job", at=url)
    prefix(page).fill("zo")
    expect(page.locator("#connection")).to_contain_text("not answering")
    expect_letters(page, "emma")
    with serve(port=url.rsplit(":", 1)[1].strip("/")):
        expect_letters(page, "zo")
        expect(page.locator("#connection")).to_be_empty()
