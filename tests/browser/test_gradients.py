"""Gradients, as a viewer meets them."""

from playwright.sync_api import expect


def test_a_gradient_can_be_followed_to_the_loss(visit):
    page = visit("backward")
    heading = page.locator(".inspector h2")
    page.locator('figure span[data-var="grad:wte"]').click()
    for name in ("wte[", "tok_emb[", "x["):
        expect(heading).to_contain_text(name)
        page.locator(".inspector .operand").first.click()
    page.keyboard.press("Escape")
    page.locator('figure text[data-var="grad:logits"]').first.click()
    for name in ("logits[0].grad", "probs[0].grad", "loss_t.grad"):
        expect(heading).to_contain_text(name)
        page.locator(".inspector .operand").click()
    expect(heading).to_contain_text("loss.grad = 1")


def test_the_ball_goes_downhill_unless_the_rate_is_too_large(visit):
    page = visit("descent")
    caption = page.locator("figcaption")
    expect(caption).to_contain_text("the loss 2.00")
    page.get_by_role("button", name="Go downhill").click()
    expect(caption).to_contain_text("the loss 1.7")
    page.get_by_role("button", name="large").click()
    expect(caption).to_contain_text("the loss 2.")
