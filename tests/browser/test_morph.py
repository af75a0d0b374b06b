"""static/js/paint/morph.js, on trees made up for it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

# Says whether the first tree became like the second, and how many of its elements that cost.
MORPH = """async (markups) => {
  const { morph } = await import("/static/js/paint/morph.js");
  const [old, fresh, wanted] = [0, 1, 1].map((i) =>
    Object.assign(document.createElement("div"), { innerHTML: `<svg>${markups[i]}</svg>` }));
  const before = [...old.querySelectorAll("*")];
  morph(old, fresh);
  return { isAlike: old.isEqualNode(wanted), lost: before.filter((x) => !old.contains(x)).length };
}"""
ATTRIBUTES = ["", ' x="1"', ' class="chip"', ' class="arrow now" x="2"', ' data-cell="0"']


def elements(content):
    tags = st.sampled_from(["g", "rect", "text"])
    return st.builds("<{0}{1}>{2}</{0}>".format, tags, st.sampled_from(ATTRIBUTES), content)


trees = st.recursive(
    st.sampled_from(["", "\n", "a", "b"]),
    lambda inner: st.lists(inner | elements(inner), max_size=8).map("".join),
)


@pytest.fixture(scope="module")
def morph(browser, server):
    with browser.new_page() as page:
        page.goto(f"{server}slides/extras")
        yield lambda *markups: page.evaluate(MORPH, markups)


@given(old=st.lists(elements(trees)).map("\n".join), fresh=st.lists(elements(trees)).map("".join))
def test_any_tree_can_become_any_other(morph, old, fresh):
    assert morph(old, fresh)["isAlike"]
    assert morph(fresh, old)["isAlike"]


def test_one_more_letter_keeps_what_comes_after_it(morph):
    chip = '<g class="chip" transform="scale(2)"><rect/><text>a</text></g>\n'
    rest = '<g class="arrow"><path/></g>\n<rect/>\n<text>b</text>\n'
    assert morph(chip + rest, chip * 2 + rest) == {"isAlike": True, "lost": 0}
    assert morph(chip * 2 + rest, chip + rest) == {"isAlike": True, "lost": 3}


def test_a_group_that_was_lit_is_kept_and_so_keeps_the_focus(morph):
    group = '<g data-var="wte" tabindex="0"{}><rect/></g>'
    assert morph(group.format(' class="linked"'), group.format("")) == {"isAlike": True, "lost": 0}
