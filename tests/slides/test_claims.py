"""What the slides say about models other than the one that they were written for."""

import html
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt.analysis.examples import example_word, examples_for
from microgpt.analysis.scores import copied_share
from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.store.model import Ancestor
from microgpt.training.held_out import split_held_out
from microgpt.training.run import train
from microgpt_talk.rendering import formats
from microgpt_talk.slides import common
from microgpt_talk.store.library import Library

import talks

ROSTER = bundled_names()[:400:10]
RUSSIAN = ("анна", "мария", "иван", "пётр", "ольга", "сергей", "елена", "ирина", "павел", "олег")
RUNS = {  # name: its list, its recipe, and what differs
    "overtrained": (ROSTER, "talk", {"num_steps": 600}),
    "fitted": (ROSTER, "talk", {"num_steps": 20}),
    "all-seen": (ROSTER[:30], "gist", {"num_steps": 300}),
    "one-name": (("bo",), "talk", {"num_steps": 200}),
    "one-step": (("ann", "bob", "cy"), "talk", {"num_steps": 1}),
    "initials": (tuple("abcdefghijkl"), "talk", {"num_steps": 50}),
    "narrow": (RUSSIAN, "talk", {"num_steps": 30, "n_embd": 4}),
}
SLUGS = (
    *("names", "why-context", "file-map"),
    *("one-job", "arguments", "context-limit", "embedding", "overview", "tokenizer", "sampling"),
    *("extras", "chinese", "memorising", "real-heads", "real-positions", "switch-off"),
    *("watch-it-learn", "bigram"),
)
CHAPTERS = ("opening", "warm-up", "model", "attention", "output", "learning", "extras")


@pytest.fixture(scope="module")
def models():
    made = {
        name: train(names, RECIPES[recipe].changed(**settings), name).model
        for name, (names, recipe, settings) in RUNS.items()
    }
    parent = Ancestor("talk", 12_000, model_file.shipped("talk").trained_on, True)
    return made | {"tuned": replace(made["fitted"], ancestors=(parent,))}


@pytest.fixture(scope="module")
def view_of(models, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MICROGPT_TALK_DATA", str(tmp_path_factory.mktemp("claims")))
        library = Library()
        for name, model in models.items():
            library.add(model, name, RUNS.get(name, RUNS["fitted"])[0])
        libraries = {True: library, False: library.without_lists()}
        yield lambda model, has_list=True, **fields: talks.view(
            libraries[has_list], "switch-off", model=model, **fields
        )


def words_of(markup):
    markup = re.sub(r"</?(b|a|button)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def fields_of(view):
    return view.state.model_dump() | view.controls.model_dump()


def said(slug, view, *regions):
    drawn = talks.regions(view.library, slug, **fields_of(view))
    return words_of(" ".join(drawn[region] for region in regions or drawn))


def questions(chapter, view):
    frame = talks.frame(view.library, f"/parts/questions/{chapter}", **fields_of(view))
    return frame["regions"]["questions"]


def quiz(chapter, view):
    """The right answers, by question."""
    page = questions(chapter, view)
    answers = {}
    for name, text in re.findall(r'"right"><input type="radio" name="([^"]+)">\s+([^<]+)', page):
        answers.setdefault(name, []).append(text)
    return answers


@pytest.mark.parametrize("has_list", [True, False])
@pytest.mark.parametrize("model", [*RUNS, "tuned"])
def test_every_sentence_is_well_formed(view_of, model, has_list):
    for state in ({"off": "mlp0"}, {"step": 0, "prefix": ""}):
        view = view_of(model, has_list, **state)
        pages = [said(slug, view, "figure", "takeaway", "notes") for slug in SLUGS]
        for chapter in CHAPTERS:
            page = questions(chapter, view)
            assert all('"wrong"' in asked for asked in page.split("<fieldset")[1:])
            pages.append(words_of(page))
        slip = r"\b(nan|inf|None\b(?! were)|(?<![\d.,])1 (names|steps|rows|times|letters))\b"
        assert not re.findall(slip, " ".join(pages))


@pytest.mark.parametrize("slug", ["switch-off", "bigram"])
@pytest.mark.parametrize(
    ("model", "names"),
    [
        ("talk", "unseen names"),
        ("fitted", "unseen names"),
        ("all-seen", "its training list"),
        ("one-name", "its training list"),
        ("gist", "US names"),
    ],
)
def test_a_loss_says_what_it_was_measured_on(view_of, slug, model, names):
    figure = said(slug, view_of(model, off="wpe"), "figure")
    assert re.search("on (unseen names|its training list|US names)", figure)[1] == names


def test_the_loss_on_unseen_names_is_the_held_out_loss(view_of, models):
    [own, _] = talks.python_of("switch-off").damage(view_of("overtrained"))
    assert own.whole == (pytest.approx(models["overtrained"].held_out_loss, 1e-3), "unseen names")


def test_a_model_that_held_nothing_out_can_copy_any_name(models):
    model, held_out = models["all-seen"], split_held_out(ROSTER[:30])[1]
    assert held_out
    assert examples_for(model, ROSTER[:30]).kept_set >= set(held_out)
    assert copied_share(model, examples_for(model, None)) == 0


@pytest.mark.parametrize("model", ["overtrained", "all-seen", "narrow"])
def test_without_the_list_nothing_is_claimed_that_needs_it(view_of, model):
    view = view_of(model, has_list=False, prefix="")
    for slug in ("one-job", "watch-it-learn", "switch-off", "bigram"):
        assert "is not here" in said(slug, view, "figure", "takeaway")
    assert not re.search(r"\b(new|copied|pairs)\b", said("watch-it-learn", view, "figure"))
    assert not talks.python_of("one-job").next_letter(view).in_list.shares
    assert "comparison" not in said("one-job", view, "notes")
    assert talks.python_of("switch-off").damage(view)[0].to_beat is None
    assert talks.python_of("bigram").bigram(view).baselines.bigram is None
    assert talks.python_of("memorising").memorising(view).name == "jin-yong"


@pytest.mark.parametrize(
    ("slug", "model", "state", "sentence"),
    [
        ("memorising", "overtrained", {}, "through it 600 times"),
        ("memorising", "overtrained", {"step": 0}, "This run has not begun"),
        ("memorising", "fitted", {}, "jin-yong: 796 names"),
        ("watch-it-learn", "overtrained", {}, "with all 38 training names in each"),
        ("watch-it-learn", "overtrained", {}, "copied"),
        ("watch-it-learn", "one-name", {}, "with 1 name in each"),
        ("watch-it-learn", "talk", {}, "ahead of a table"),
        ("watch-it-learn", "tuned", {}, "It starts from what talk had learned"),
        ("watch-it-learn", "tuned", {}, "even if talk had learned it"),
        ("chinese", "talk", {}, "wpe shrinks"),
        ("chinese", "one-name", {}, "wpe grows"),
        ("real-positions", "talk", {}, "Nobody told it that positions have an order"),
        ("real-positions", "overtrained", {}, "no clear order"),
        ("real-positions", "talk", {"step": 0}, "Any pattern here is chance"),
        ("real-positions", "initials", {}, "too few trained rows"),
        ("switch-off", "talk", {"off": "mlp0"}, "the model relied on what is off"),
        ("switch-off", "overtrained", {"off": "mlp0"}, "It improves! It had memorised"),
        ("switch-off", "talk", {"off": "mlp0", "step": 0}, "adds only noise"),
        ("switch-off", "fitted", {}, "talk, which learned another list"),
        ("bigram", "talk", {}, "that is what context and position buy"),
        ("bigram", "all-seen", {}, "on names that both have seen"),
        ("bigram", "fitted", {}, "on only 2 unseen names"),
        ("bigram", "overtrained", {}, "higher than the table’s"),
        ("sampling", "one-name", {"temperature": 0.5}, "leave the favourite at 100%"),
    ],
)
def test_the_sentence_follows_the_numbers(view_of, slug, model, state, sentence):
    assert sentence in said(slug, view_of(model, **state))


def test_a_gain_too_small_to_print_is_not_called_one(view_of, monkeypatch):
    fig = talks.python_of("bigram").bigram(view_of("talk"))
    level = replace(fig, loss=fig.loss._replace(value=fig.baselines.bigram - 1e-6))
    monkeypatch.setattr(talks.python_of("bigram"), "bigram", lambda view: level)
    assert "talk is level with the table’s" in said("bigram", view_of("talk"), "takeaway")


def test_no_answer_is_more_than_certain(view_of):
    assert quiz("output", view_of("talk"))["colder"] == ["more"]
    assert quiz("output", view_of("jin-yong"))["colder"] == ["about the same"]


@given(st.floats(-0.05, 0.05))
def test_the_right_option_is_the_number_that_the_answer_prints(dot):
    options = common.options.nearest(2 * dot, [dot, 2 * dot, 4 * dot])
    assert float(max(options, key=options.get).replace("−", "-")) == round(2 * dot, 2)


def test_the_deck_opens_on_a_word_that_suits_the_model(view_of, models):
    shipped = [example_word(model_file.shipped(name)) for name in ("talk", "gist", "jin-yong")]
    assert shipped == ["emma", "emma", "令狐冲"]
    for name in models:
        view = view_of(name)
        assert view.prefix == view.typed == view_of(name, has_list=False).prefix != ""
    for name in ("overtrained", "fitted", "narrow"):
        assert 4 <= len(view_of(name).prefix) <= 6
    without_emma = train(("emmet", "mae", "amy"), RECIPES["talk"].changed(num_steps=99), "").model
    assert example_word(without_emma) in ("emmet", "mae", "amy")


def test_large_numbers_keep_their_digits(view_of):
    regions = talks.regions(Library(), "scaling-up", context=1048576)
    assert 'value="1048576"' in regions["tools"]
    assert (formats.short(1048576), formats.exact(1048576)) == ("1,048,576", "1048576")
    assert list(map(formats.times, (0.5, 1, 2, 2.5, 12_000))) == [
        *("less than once", "once", "twice", "2.5 times", "12,000 times")
    ]
