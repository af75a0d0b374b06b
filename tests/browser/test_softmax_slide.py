"""The sliders of the softmax slide."""

from playwright.sync_api import expect


def test_moving_all_scores_changes_no_share_and_moving_one_changes_all(visit):
    page = visit("softmax")
    scores, _, shares = (panel.locator("text.large") for panel in page.locator(".panel").all())
    first_score, before = scores.first.text_content(), shares.all_text_contents()
    page.get_by_label("Move all").fill("2")
    expect(scores.first).not_to_have_text(first_score)
    expect(shares).to_have_text(before)
    page.locator('figure [data-set="row=0"]').first.click()
    page.get_by_label("Move “a”").fill("-2")
    for place, share in enumerate(before[:-1]):
        expect(shares.nth(place)).not_to_have_text(share)
    page.get_by_role("button", name="Reset").click()
    expect(shares).to_have_text(before)
