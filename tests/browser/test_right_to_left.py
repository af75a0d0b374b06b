"""Arabic and Hebrew letters leave the numbers and the words beside them in their places."""

import pytest
from playwright.sync_api import expect

from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.training.run import train
from microgpt_talk.rendering import formats

NAMES = ["محمد", "أحمد", "علي", "عمر", "خالد", "سعيد", "حسن", "مريم", "ليلى", "نور"]
# The texts in which a digit or a Latin letter is drawn to the left of one that it follows,
# or of the right-to-left letters that it follows.
SCRAMBLED = """(root) => {
  const blocks = new Map();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const block = node.parentElement.closest("text, button, p, h2");
    if (!block?.checkVisibility() || !/\\p{sc=Arabic}/u.test(block.textContent)) continue;
    for (const { 0: letter, index } of node.data.matchAll(/[\\w\\p{sc=Arabic}]/gu)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + 1);
      blocks.set(block, [...(blocks.get(block) ?? []), [letter, range.getBoundingClientRect()]]);
    }
  }
  const isOutOfOrder = ([letter, box], i, all) =>
    i && /\\w/.test(letter) && box.left < all[i - 1][1].left - 1
      && box.top < all[i - 1][1].bottom - 8;
  const scrambled = [...blocks].filter(([, all]) => all.some(isOutOfOrder));
  return scrambled.map(([block]) => block.textContent);
}"""


@pytest.fixture(scope="module")
def arabic_site(serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "arabic.safetensors"
    model_file.save(train(NAMES, RECIPES["gist"].changed(num_steps=50), "names").model, path)
    with serve("--model", path) as url:
        yield url


def test_the_filters_keep_a_number_after_its_letters(visit):
    page = visit("one-head")
    name, sentence = NAMES[0], page.locator(".takeaway > p")

    def scrambled(words):
        sentence.evaluate("(p, text) => { p.textContent = text; }", f"so {words} 12.5%")
        return sentence.evaluate(SCRAMBLED)

    assert scrambled(name)
    for words in (
        *(formats.after(name), formats.letter(name[0]), formats.outcome(name[0])),
        *(formats.clipped(name * 9), formats.start_of(name * 9, 8), formats.listed(NAMES[:3])),
        *(formats.as_many_as_fit(NAMES, 20), formats.summary(name)),
    ):
        assert not scrambled(words)


def test_a_slide_and_its_inspector_keep_their_order(visit, arabic_site):
    page = visit("one-head", at=arabic_site, prefix="محم")
    expect(page.locator(".chips button").last).to_have_text(formats.isolated("م"))
    page.locator(".takeaway .number-in-text").first.click()
    expect(page.locator(".inspector")).to_be_visible()
    assert page.locator(".slide").evaluate(SCRAMBLED) == []


def test_only_right_to_left_letters_are_isolated_and_only_once():
    assert formats.isolated("zoë 曹操 12") == "zoë 曹操 12"
    once = formats.isolated("“בת שבע” 12")
    assert once == formats.isolated(once) == "“\u2068בת שבע\u2069” 12"
    assert formats.width_in_letters(once) == len("“בת שבע” 12")
