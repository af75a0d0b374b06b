"""The map of letters, the summary, and the slides of the extras."""

import html
import math
import re
from itertools import combinations

import numpy as np
import pytest

from microgpt.analysis.embeddings import closeness, flattened
from microgpt.lists.bundled import bundled_names
from microgpt.lists.traditional import in_traditional_characters
from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.training.run import train
from microgpt_talk.slides.learning import letters_learn
from microgpt_talk.store.library import Library

import talks


def said(slug, region, library=None, **fields):
    markup = talks.regions(library or Library(), slug, **fields)[region]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def test_one_projection_serves_every_snapshot():
    last = np.random.default_rng(0).normal(size=(20, 8))
    sideways = last[:, ::-1]
    places, shown = flattened(np.array([last / 4, sideways, last]))
    left, sizes, directions = np.linalg.svd(last - last.mean(0), full_matrices=False)
    assert abs(places[2]) == pytest.approx(abs(left * sizes)[:, :2])
    assert abs(places[1]) == pytest.approx(abs((sideways - sideways.mean(0)) @ directions[:2].T))
    assert places[0] == pytest.approx(places[2] / 4)
    assert shown == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum())


def test_a_group_is_found_where_there_is_one_and_seldom_in_noise():
    tables, is_member = np.random.default_rng(0).normal(size=(100, 26, 16)), np.arange(26) < 6
    assert sum(closeness(rows, is_member) >= letters_learn.CLEARLY_CLOSE for rows in tables) <= 3
    assert closeness(tables[0] + 2 * is_member[:, None], is_member) == 1
    assert closeness(tables[0], np.arange(26) < 2) == 0


@pytest.mark.parametrize("name", ["talk", "gist", "jin-yong"])
def test_no_letter_covers_another_or_leaves_the_map(name):
    room, radius = letters_learn.MAP, letters_learn.RADIUS
    for moment in letters_learn.journey(model_file.shipped(name)).moments.values():
        assert min(math.dist(a, b) for a, b in combinations(moment.places, 2)) > 2 * radius
        for x, y in moment.places:
            assert radius < x < room.width - radius
            assert radius < y < room.height - radius


def test_the_map_does_not_know_which_letters_are_vowels(monkeypatch):
    talk = model_file.shipped("talk")
    usual = letters_learn.journey(talk).moments[talk.step]
    monkeypatch.setattr(letters_learn, "is_vowel", lambda letter: letter in "egnqxz")
    misled = letters_learn.journey.__wrapped__(talk).moments[talk.step]
    assert misled.places == usual.places
    assert (usual.are_vowels_together, misled.are_vowels_together) == (True, False)


@pytest.mark.parametrize(
    ("state", "sentence"),
    [
        ({}, "the vowels found each other"),
        ({"stage": 0}, "Any pattern here is chance"),
        ({"model": "gist", "step": 5}, "The vowels form no clear group"),
    ],
)
def test_the_vowels_are_called_a_group_only_when_they_are_one(state, sentence):
    assert sentence in said("letters-learn", "takeaway", **state)


def test_a_script_without_vowels_hears_nothing_of_them():
    for region in ("figure", "takeaway"):
        assert "vowel" not in said("letters-learn", region, model="jin-yong")


def test_the_summary_gives_the_surprise_at_the_letter_that_was_typed_next():
    view = talks.view(Library(), "summary", prefix="anna", position=2)
    loss = view.readable.losses_of("anna")[2]
    figure = said("summary", "figure", prefix="anna", position=2)
    assert f"“n” got {math.exp(-loss):.1%} surprise {loss:.2f}" in figure
    assert "exponential" in said("summary", "takeaway")


def test_switch_off_opens_without_attention_and_never_shows_a_change_of_nothing():
    every_head = ",".join(f"head0.{head}" for head in range(4))
    assert said("switch-off", "figure") == said("switch-off", "figure", off=every_head)
    for off in (None, "none"):
        assert not re.search(r"[+−]0(?!\.\d*[1-9])", said("switch-off", "figure", off=off))
    assert "Switch one off" in said("switch-off", "takeaway", off="none")


def test_any_of_many_heads_can_be_switched_off_together():
    library = Library()
    recipe = RECIPES["talk"].changed(num_steps=1, n_embd=12, n_head=12)
    library.hold(train(["ann", "bo"], recipe, "many").model, "many")
    figure = talks.regions(library, "switch-off", model="many", off="head0.0")["figure"]
    assert all(f'"off=head0.0%2Chead0.{head}"' in figure for head in range(1, 12))


def test_the_opening_chinese_names_are_those_that_were_checked():
    """If these change, see that none is a well-known real person's: FIRST_CHINESE_SEEDS."""
    names = re.findall(r"(\S+) (?:new|copied)", said("chinese", "figure"))
    assert names == ["汤祖德", "焦文秀", "石清", "鲍大年", "洞玄道人", "韩南海"]
    names = re.findall(r"(\S+) (?:new|copied)", said("chinese", "figure", model="jin-yong-hant"))
    assert names == ["陸大有", "洪勝海", "卓天彪", "希不死", "薛公橋", "全難青"]


@pytest.mark.parametrize("slug", ["chinese", "memorising", "extras"])
def test_a_chinese_reader_gets_traditional_characters_unless_the_link_names_jin_yong(slug):
    def figure(**fields):
        return talks.regions(Library(), slug, lang="zh-Hant", **fields)["figure"]

    assert "陸大有" in figure()
    assert "汤祖德" in figure(model="jin-yong")


def test_the_traditional_list_is_what_make_models_writes():
    converted = in_traditional_characters(bundled_names("jin-yong"))
    assert tuple(converted) == bundled_names("jin-yong-hant")
    assert {"張無忌", "岳不群", "余滄海", "范遙", "馮錫範", "全金發"} <= set(converted)


@pytest.mark.parametrize(
    ("names", "settings"),
    [
        (["a"], {"n_embd": 1, "n_head": 1}),
        (["".join(chr(0x4E00 + 9 * i + j) for j in range(9)) for i in range(111)], {}),
    ],
    ids=["one-cell", "1000-tokens"],
)
def test_the_smallest_and_the_largest_alphabet_can_be_drawn(names, settings):
    library = Library()
    recipe = RECIPES["talk"].changed(num_steps=2, **settings)
    library.hold(train(names, recipe, "odd").model, "odd")
    for slug in ("letters-learn", "summary", "extras", "real-positions", "real-heads", "chinese"):
        figure = talks.regions(library, slug, model="odd")["figure"]
        assert not re.search(r"\b(nan|inf)\b", figure), slug
    discs = talks.regions(library, "letters-learn", model="odd")["figure"].count("data-moves")
    assert discs == min(len("".join(names)), letters_learn.MOST_LETTERS)
