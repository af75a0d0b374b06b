"""Steps that fit the list, and runs that start from another model."""

import math
import random

import numpy as np
import pytest

from microgpt.errors import InputError
from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES, TINY_GPT
from microgpt.store import model_file
from microgpt.training.fine_tuning import Start
from microgpt.training.held_out import is_in_the_tenth, split_held_out
from microgpt.training.planning import choose_recipe
from microgpt.training.run import train
from microgpt.training.text import train_on_text


def shipped(name):
    return Start(name, model_file.shipped(name))


def run(names, start=None, recipe=None, stop=False, engine="numpy", **settings):
    chosen = choose_recipe(recipe, settings, names, start)
    return train(names, chosen, "list", start, engine=engine, should_stop=lambda: stop)


@pytest.mark.parametrize("size", [30, 40, 200])
@pytest.mark.parametrize("source", ["names", "jin-yong"])
@pytest.mark.parametrize("start", [None, "talk"])
def test_default_steps_beat_blind_guessing_and_write_new_names(source, size, start):
    """On average, since one short list may hold out a single name, made of letters never seen."""
    gains, are_new = [], []
    for seed in range(4):
        names = random.Random(seed).sample(bundled_names(source), size)
        result = run(names, start and shipped(start))
        gains.append(math.log(result.model.vocab_size) - result.model.held_out_loss)
        are_new += [name not in [*names, ""] for name in result.samples]
    assert np.mean(gains) > 0.2
    assert np.mean(are_new) > 0.6


def test_steps_that_are_given_and_the_shipped_runs_are_left_alone(gist_names):
    assert choose_recipe(None, {"num_steps": 777}, ["ann"]).config.num_steps == 777
    lists = {
        "talk": bundled_names(),
        **{name: bundled_names(name) for name in ("jin-yong", "jin-yong-hant")},
    }
    for name, recipe in RECIPES.items():
        assert choose_recipe(name, {}, lists.get(name, gist_names)) == recipe
    with pytest.raises(InputError, match="steps"):
        choose_recipe(None, {"num_steps": 0}, ["ann"])


@pytest.mark.parametrize("engine", ["numpy", "python"])
def test_new_letters_and_longer_names_leave_what_was_learned_in_place(engine):
    talk = shipped("talk")
    model = run(["'aziz", "zoë", "a" * 17], talk, engine=engine, num_steps=1).model
    first = model.history[0]
    assert (model.vocab_size, model.max_letters) == (talk.model.vocab_size + 2, 17)
    rows = [*(first.ids[letter] for letter in talk.model.uchars), first.bos]
    for name, learned in talk.model.weights.items():
        now = first.weights[name]
        now = now[rows] if name in ("wte", "lm_head") else now[: len(learned)]
        np.testing.assert_array_equal(now, learned)


def test_the_whole_lineage_is_saved(tmp_path):
    child = run(["ann", "bo"], shipped("talk")).model
    model_file.save(run(["cy"], Start("child", child)).model, tmp_path / "m")
    opened = model_file.load(tmp_path / "m")
    assert [each.count for each in opened.learned_from] == [len(bundled_names()), 2, 1]
    assert (opened.started_from.name, opened.started_from.steps) == ("child", child.step)
    assert shipped("talk").model.started_from is None


def test_no_name_is_held_out_that_an_ancestor_may_have_seen():
    usual = bundled_names()[:40]
    all_seen = [name for name in usual if not is_in_the_tenth(name)]
    assert split_held_out(all_seen)[1]
    assert run(usual, shipped("talk")).model.held_out_loss is not None
    assert run(all_seen, shipped("talk")).model.held_out_loss is None

    held, saw_all = (Start(name, run(usual, recipe=name).model) for name in ("talk", "gist"))
    assert run(usual, held).model.held_out_loss is not None
    assert run(usual[1:], held).model.held_out_loss is None
    child = run(usual, saw_all).model
    assert child.held_out_loss is None
    assert run(usual, Start("child", child)).model.held_out_loss is None


def test_a_stopped_run_is_a_whole_file_and_goes_on_where_it_stopped(tmp_path):
    names = bundled_names()[:40]
    model_file.save(run(names, stop=True, num_steps=10, batch_size=4).model, tmp_path / "m")
    stopped = model_file.load(tmp_path / "m")
    assert (stopped.step, len(stopped.losses), stopped.config.num_steps) == (1, 1, 10)
    rest = run(names, Start("m", stopped)).model
    assert (rest.step, rest.recipe.batch_size, rest.was_stopped) == (9, 4, False)
    assert rest.config.learning_rate == pytest.approx(0.009)
    assert rest.snapshots[0].held_out_loss == stopped.held_out_loss
    assert rest.losses[0] == run(names, num_steps=10, batch_size=4).model.losses[1]


def test_a_text_model_can_learn_another_text():
    text, start = "To be, or not to bé. " * 20, shipped(TINY_GPT.name)
    recipe = choose_recipe(None, {"num_steps": 1, "batch_size": 2}, [text], start)
    model = train_on_text(text, recipe, "text", start).model
    assert "é" in model.uchars
    assert model.losses[0] < math.log(model.vocab_size) - 1


def test_trained_weights_keep_their_shape():
    with pytest.raises(InputError, match="width of talk is 16"):
        run(["ann"], shipped("talk"), n_embd=32)
    with pytest.raises(InputError, match="talk learned names"):
        run(["ann"], shipped("talk"), recipe="tiny-gpt")
    assert run(["ann"], shipped("jin-yong")).model.config.n_layer == 2
