"""From the title to the summary, the words suit untrained, tiny and non-Latin models too."""

import html
import re
from dataclasses import replace

import pytest

from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.store.model import Ancestor
from microgpt.training.run import train
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.store.library import Library

import talks

CORE = [
    *("title", "parameters", "mlp", "residual", "lm-head", "autoregression"),
    *("loss", "descent", "backprop", "backward", "training", "summary", "step", "weights"),
    *(e.slug for e in talks.ENTRIES if e.slide.chapter.name in ("warm-up", "attention")),
]
RUNS = {
    "forty": (bundled_names()[100:140], {"num_steps": 400}),
    "one-step": (["ann"], {"num_steps": 1}),
    "one-head": (["ann", "bo", "cy"], {"num_steps": 300, "n_embd": 4, "n_head": 1}),
    "thin-heads": (bundled_names()[300:312], {"num_steps": 20, "n_embd": 4, "n_head": 4}),
    "initials": (["a", "b", "c"], {"num_steps": 50}),
    "one-cell": (["a"], {"num_steps": 400, "n_embd": 1, "n_head": 1}),
    "russian": (["анна", "борис", "вера"], {"num_steps": 400}),
}


@pytest.fixture(scope="module")
def library():
    """None of these models has its list at hand."""
    library = Library()
    for name, (names, settings) in RUNS.items():
        library.hold(train(names, RECIPES["talk"].changed(**settings), name).model, name)
    talk = model_file.shipped("talk")
    ancestor = Ancestor("talk", talk.step, talk.trained_on, held_names_out=True)
    library.hold(replace(library.get("forty"), ancestors=(ancestor,)), "tuned")
    return library


@pytest.fixture(scope="module")
def words(library):
    def words(slug, **state):
        regions = talks.regions(library, slug, **state)
        markup = "".join(regions[name] for name in ("figure", "code", "takeaway", "notes"))
        markup = re.sub("</(text|p|div)>", " | ", markup)
        return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())

    return words


@pytest.mark.parametrize("slug", CORE)
def test_no_slide_miscounts_or_asks_for_what_the_model_lacks(library, words, slug):
    plurals = "numbers|products|rows|lanes|times|degrees|heads|rounds|slices|are|fire|that fire"
    for model in RUNS:
        for prefix in (None, ""):
            text = words(slug, model=model, prefix=prefix)
            assert not re.findall(rf"(?<![\d.,])(?<!position )1 (?:{plurals})\b", text), model
            assert not re.findall(r"“”|unseen|\bnan\b|[a-z],[a-z]|[a-z]\.[A-Z][a-z]", text), model
            for word in re.findall("“([a-z]+)”", text.partition("| Do")[2]):
                assert set(word) <= set(library.get(model).uchars), model


@pytest.mark.parametrize(
    "slug", ["parameters", "rmsnorm", "block", "four-heads", "loss", "training"]
)
def test_step_0_is_only_called_random_if_it_was(words, slug):
    claim = re.compile("pale noise|far below 1|start out small|have to be learned|a blind guess")
    assert claim.search(words(slug, model="forty"))
    assert not claim.search(words(slug, model="tuned"))


@pytest.mark.parametrize(
    ("slug", "state", "said"),
    [
        ("title", {"model": "one-step", "prefix": "ann", "temperature": 0}, "no position is left"),
        ("parameters", {}, "The list is far larger than these tables"),
        ("parameters", {"model": "forty"}, "for 40 names leave room to learn by heart"),
        ("parameters", {"step": 0}, "it has not seen one yet"),
        ("parameters", {"model": "gist-early"}, "Wo and fc2 start at 0"),
        ("parameters", {"model": "jin-yong"}, "thinned to fit"),
        ("parameters", {"model": "jin-yong"}, "The largest are wte and lm_head."),
        ("one-vector", {"prefix": ""}, "Nothing came before"),
        ("one-vector", {}, "Try “em” and “am”."),
        ("dot-product", {}, "Training chose every number"),
        ("dot-product", {"step": 0}, "training will choose its numbers"),
        ("block", {"model": "jin-yong", "layer": 1}, "what the earlier layers have added"),
        ("timeline", {"prefix": ""}, "One new k and v start the cache."),
        ("one-head", {"prefix": ""}, "The only match is BOS"),
        ("split-heads", {"model": "one-head"}, "one head, so nothing is cut"),
        ("split-heads", {"model": "thin-heads", "head": 2}, "Head 2 gets cell 2,"),
        ("four-heads", {"model": "one-head"}, "this model has only one"),
        ("four-heads", {"model": "initials"}, "names of one letter are too short"),
        ("four-heads", {"step": 0}, "Head 0 has no marked habit."),
        ("four-heads", {"model": "forty"}, "names from the model’s own writing"),
        ("mlp", {"model": "forty"}, "names from the model’s own writing"),
        ("mlp", {"model": "russian"}, "Type one letter, then another"),
        ("residual", {"model": "jin-yong"}, "from attention 0,"),
        ("autoregression", {"prefix": "emx", "temperature": 0}, "temperature, it would never"),
        ("autoregression", {"prefix": "qxq", "temperature": 0.001}, "less than once in a billion"),
        ("training", {}, "doing this 12,000 times."),
        ("training", {"step": 600}, "doing this 600 times."),
        ("training", {"model": "one-step"}, "doing this once."),
        ("training", {"model": "tuned"}, "doing this 12,400 times."),
        ("training", {"step": 0}, "it has never done this"),
        ("summary", {"step": 0}, "Not at step 0"),
        ("weights", {"edits": "lm_head:0:5"}, "is 5; unaltered, it is"),
    ],
)
def test_a_sentence_suits_its_model(words, slug, state, said):
    assert said in words(slug, **state)


@pytest.mark.parametrize(
    ("loss_after", "said"),
    [(0.5, "takes the loss from 1.00 to 0.50"), (2, "rises from 1.00"), (0.999, "stays at 1.00")],
)
def test_a_training_step_is_described_as_it_went(words, monkeypatch, loss_after, said):
    lesson = talks.python_of("training").lesson
    monkeypatch.setattr(
        talks.python_of("training"),
        "lesson",
        lambda view: replace(lesson(view), loss=Vec([1]), loss_after=Vec([loss_after])),
    )
    assert said in words("training")


def test_a_field_shows_every_digit(client):
    assert 'value="1048576"' in client.get("/slides/scaling-up?context=1048576").text
