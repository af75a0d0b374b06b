"""The speaker view shows what the room sees, and what is done in it reaches the room."""

import re

import pytest
from playwright.sync_api import expect

import talks

BEFORE, HERE, AFTER = talks.SLUGS[talks.SLUGS.index("one-head") - 1 :][:3]


def expect_place(page, slug, prefix="zo"):
    expect(page.locator("main.slide")).to_have_attribute("data-slug", slug)
    expect(page.locator("#prefix")).to_have_value(prefix)


def expect_paired(speaker):
    expect(speaker.get_by_text("No deck is open")).to_be_hidden()


def speaker_view_of(deck):
    with deck.expect_popup() as popup:
        deck.keyboard.press("s")
    popup.value.wait_for_load_state()
    expect_paired(popup.value)
    return popup.value


def close(window):
    with window.expect_event("close"):
        window.evaluate("setTimeout(close)")


@pytest.fixture
def windows(visit):
    deck = visit(HERE, prefix="zo")
    return deck, speaker_view_of(deck)


def test_the_two_stay_in_step_through_reloads(windows):
    deck, speaker = windows
    expect_place(speaker, HERE)
    expect(speaker.locator(".upcoming h1")).to_have_text(talks.slide(AFTER).facts.title)
    expect(speaker.locator(".script")).to_contain_text("Likely question")
    expect(speaker.locator(".plan")).to_have_text(re.compile(r"\d+:\d\d to \d+:\d\d"))

    speaker.locator("#prefix").fill("finn")
    speaker.keyboard.press("PageDown")
    expect_place(deck, AFTER, "finn")
    for reloaded, other, key, slug in [
        (deck, speaker, "ArrowUp", HERE),
        (speaker, deck, "ArrowUp", BEFORE),
    ]:
        reloaded.reload()
        expect_paired(speaker)
        reloaded.keyboard.press(key)
        expect_place(other, slug, "finn")
        expect_place(reloaded, slug, "finn")
    deck.close(run_before_unload=True)
    expect(speaker.get_by_text("No deck is open")).to_be_visible()


def test_a_reload_before_the_address_has_caught_up_loses_nothing(windows):
    deck, speaker = windows
    deck.evaluate("() => { history.pushState = history.replaceState = () => {}; }")
    speaker.locator("#prefix").fill("finn")
    speaker.keyboard.press("Enter")
    speaker.keyboard.press("ArrowDown")
    expect_place(deck, AFTER, "finn")
    deck.reload()
    expect(deck).to_have_url(re.compile(rf"/slides/{AFTER}\?prefix=finn"))
    for window in (deck, speaker):
        expect_place(window, AFTER, "finn")
    deck.goto(deck.url.replace("finn", "ava"))  # a link is not a reload
    for window in (deck, speaker):
        expect_place(window, AFTER, "ava")


def test_when_two_moves_cross_both_windows_end_on_the_later(windows):
    deck, speaker = windows
    # In one task, so that neither has heard from the other.
    speaker.evaluate("""() => {
      const press = (view, key) =>
        view.document.body.dispatchEvent(new view.KeyboardEvent("keydown", { key }));
      press(opener, "ArrowUp");
      for (const until = Date.now() + 20; Date.now() < until; );
      press(window, "ArrowDown");
    }""")
    for window in (deck, speaker):
        expect(window).to_have_url(re.compile(f"/{AFTER}"))
        expect_place(window, AFTER)


def test_with_popups_blocked_the_notes_open_instead(visit):
    deck = visit(HERE)
    deck.evaluate("window.open = () => null")
    deck.keyboard.press("s")
    expect(deck.locator(".notes")).to_be_visible()


def test_a_second_deck_moves_neither_until_it_is_chosen(windows, site):
    deck, speaker = windows
    second = deck.context.new_page()
    second.goto(f"{site}?prefix=ava")
    second.keyboard.press("ArrowDown")
    expect_place(second, talks.SLUGS[1], "ava")
    speaker.reload()
    expect_paired(speaker)
    speaker.keyboard.press("ArrowDown")
    expect_place(deck, AFTER)
    expect_place(second, talks.SLUGS[1], "ava")

    second.evaluate("window.open = () => true")
    second.keyboard.press("s")
    expect_place(speaker, talks.SLUGS[1], "ava")
    speaker.keyboard.press("Home")
    expect_place(second, talks.SLUGS[0], "ava")
    expect_place(deck, AFTER)


def test_it_says_when_the_room_is_blank_and_paging_brings_the_slide_back(windows):
    deck, speaker = windows
    blank, told = deck.locator("#blank"), speaker.get_by_text("screen is blank")
    for window in (deck, speaker):
        window.keyboard.press("b")
        expect(blank).to_be_visible()
        expect(told).to_be_visible()
        speaker.keyboard.press("PageUp")
        expect(blank).to_be_hidden()
        expect(told).to_be_hidden()
    deck.keyboard.press("b")
    speaker.reload()
    expect(told).to_be_visible()
    speaker.keyboard.type("/ava")
    speaker.keyboard.press("Escape")
    expect_place(deck, HERE, "ava")
    expect(blank).to_be_visible()


def test_pointing_and_arithmetic_reach_the_room(windows):
    deck, speaker = windows
    speaker.locator("main .code [data-var][data-value]").first.hover()
    expect(speaker.locator(".tip")).to_be_visible()
    expect(deck.locator(".tip")).to_be_visible()
    expect(deck.locator(".tip")).to_have_text(speaker.locator(".tip").inner_text())
    speaker.locator(".script").hover()
    expect(deck.locator(".tip")).to_be_hidden()

    speaker.locator("main figure [data-explain] [data-cell]").first.click()
    for _ in range(2):
        expect(speaker.locator(".inspector [data-follow]").first).to_be_visible()
        speaker.wait_for_function("""() => {
          const shown = (view) => view.document.querySelector(".inspector .content").textContent;
          return shown(window) === shown(opener);
        }""")
        expect(deck.locator(".inspector")).to_be_visible()
        speaker.locator(".inspector [data-follow]").first.click()
    speaker.keyboard.press("Escape")
    expect(deck.locator(".inspector")).to_be_hidden()


def test_the_laser_is_on_the_same_number_in_the_room_zoomed_or_not(windows):
    deck, speaker = windows
    number = "main figure [data-explain] [data-cell]"
    speaker.keyboard.press("l")
    for is_zoomed in (0, 1):
        expect(deck.locator(".zoomed")).to_have_count(is_zoomed)
        speaker.locator(number).nth(is_zoomed).hover()
        deck.wait_for_function(
            """(number) => {
              const [spot, box] = [document.querySelector(".laser"), number]
                .map((one) => one.getBoundingClientRect())
                .map(({ x, y, width, height }) => [x + width / 2, y + height / 2]);
              return Math.hypot(spot[0] - box[0], spot[1] - box[1]) < 6;
            }""",
            arg=deck.locator(number).nth(is_zoomed).element_handle(),
        )
        speaker.keyboard.press("z")
    speaker.keyboard.press("l")
    expect(deck.locator(".laser")).to_be_hidden()


def test_a_key_pressed_while_the_windows_pair_is_not_undone(visit):
    deck = visit(HERE)
    deck.evaluate("""() => {
      const post = BroadcastChannel.prototype.postMessage;
      BroadcastChannel.prototype.postMessage = function (message) {
        if (message.values) window.sendLate = () => post.call(this, message);
        else post.call(this, message);
      };
    }""")
    speaker = speaker_view_of(deck)
    speaker.keyboard.press("l")
    expect(deck.locator(".with-laser")).to_have_count(1)
    deck.evaluate("sendLate()")
    deck.keyboard.press("ArrowDown")  # which the speaker view hears after that
    expect(speaker.locator("main.slide")).to_have_attribute("data-slug", AFTER)
    expect(speaker.locator(".with-laser")).to_have_count(1)


def test_the_title_writes_the_same_in_both_and_pauses_in_both(visit):
    deck = visit("title", options={"reduced_motion": "no-preference"})
    speaker = speaker_view_of(deck)
    caption = "main figcaption"
    expect(deck.locator(caption)).not_to_have_text(deck.locator(caption).text_content())
    speaker.locator("main").get_by_role("button", name="Pause").click()
    expect(deck.get_by_role("button", name="Play")).to_be_visible()
    speaker.wait_for_function(
        """(part) => document.querySelector(part).innerHTML
          === opener.document.querySelector(part).innerHTML""",
        arg=caption,
    )
    deck.keyboard.press("p")
    expect(speaker.locator("main.playing")).to_be_attached()


def test_the_clock_for_saying_it_runs_in_the_room(visit):
    deck = visit("say-it")
    speaker_view_of(deck).locator("main [data-seconds]").click()
    expect(deck.locator("[data-seconds]")).to_have_text(re.compile(r"^\d:\d\d$"))


def test_the_timer_outlives_the_window_but_not_the_day(windows):
    deck, speaker = windows
    expect(speaker.locator(".elapsed")).not_to_have_text("0:00")
    speaker.locator(".clock").get_by_role("button", name="Pause").click()
    paused_at = speaker.locator(".elapsed").inner_text()
    close(speaker)
    speaker = speaker_view_of(deck)
    expect(speaker.locator(".elapsed")).to_have_text(paused_at)
    close(speaker)
    deck.context.clock.set_fixed_time(deck.evaluate("Date.now() / 1000") + 24 * 3600)
    expect(speaker_view_of(deck).locator(".elapsed")).to_have_text("0:00")


def test_a_narrow_window_holds_it_all_and_new_notes_start_at_their_top(windows):
    _, speaker = windows
    speaker.set_viewport_size({"width": 420, "height": 620})
    for part in ("main.slide", ".script", ".clock", ".upcoming .slide"):
        expect(speaker.locator(part)).to_be_in_viewport(ratio=0.99)
    script = speaker.locator(".script")
    assert script.bounding_box()["width"] > 380
    script.evaluate("(notes) => notes.scrollTo(0, 30)")
    speaker.keyboard.press("PageUp")
    expect(speaker.locator("main figure .ahead").first).to_be_attached()
    assert script.evaluate("(notes) => notes.scrollTop") == 30
    speaker.keyboard.press("ArrowDown")
    expect_place(speaker, AFTER)
    assert script.evaluate("(notes) => notes.scrollTop") == 0
