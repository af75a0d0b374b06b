"""What the slides from the block to the finished name work out for themselves."""

import math
import re

import numpy as np
import pytest

from microgpt.analysis.examples import Examples
from microgpt.analysis.heads import survey_heads
from microgpt.arrays.batches import Corpus
from microgpt_talk.store.library import Library

import talks


def view_of(slug, **state):
    return talks.view(Library(), slug, **state)


def words(slug, region, **state):
    return " ".join(re.sub("<[^>]*>", "", talks.regions(Library(), slug, **state)[region]).split())


def test_the_heads_open_on_a_word_at_which_each_peaks_elsewhere():
    own = talks.python_of("four-heads")
    example = own.on_a_telling_word(view_of("four-heads"))
    assert len({gaze.peak.position for gaze in own.gazes(example)}) == 4
    peaks = {gaze.habit.place: gaze.peak for gaze in own.gazes(example) if gaze.habit}
    assert peaks["vowels"].label in "aeiouy"
    assert peaks["consonants"].label not in "aeiouy"
    assert peaks["the first letter"].position == 1
    for state in ({}, {"step": 0}):
        assert f"after “{example.context}”, an example" in words("four-heads", "figure", **state)
    assert "after “emma”." in words("four-heads", "figure", prefix="emma")


def test_the_bar_shows_the_example_that_the_heads_are_drawn_on():
    example = talks.python_of("four-heads").on_a_telling_word(view_of("four-heads")).prefix
    for state in ({}, {"position": 2}):
        assert words("four-heads", "chips", **state).split() == ["BOS", *example]
    assert f"after “{example[:2]}”" in words("four-heads", "figure", position=2)
    assert words("four-heads", "chips", prefix="bo").split() == ["BOS", "b", "o"]


def test_no_two_heads_are_set_apart_by_the_same_habit():
    habits = [gaze.habit for gaze in talks.python_of("four-heads").gazes(view_of("four-heads"))]
    places = [habit.place for habit in habits if habit]
    assert len(places) == len(set(places)) > 0


def test_the_count_of_distinct_peaks_agrees_with_the_trace():
    view, name = view_of("four-heads"), "christopher"
    peaks = [
        {np.argmax(view.vec("attn_weights", head=h, after=name[:end]).values) for h in range(4)}
        for end in range(2, len(name) + 1)
    ]
    survey = survey_heads(view.model, Examples((name,)).as_learned_by(view.model))
    assert survey.distinct_peaks == pytest.approx([np.mean([len(p) for p in peaks])])


def test_the_step_that_chose_a_letter_is_judged_by_the_gap():
    fig = talks.python_of("residual").breakdown(view_of("residual"))
    assert fig.lead.value == pytest.approx(fig.top[0].value - fig.top[1].value)
    mlp = fig.parts[-1]
    assert mlp is max(fig.parts, key=lambda part: part.logits[0].value)
    assert mlp.lead.value < 0
    assert "the embedding does most to put “a” ahead of “i”" in words("residual", "takeaway")


def test_what_each_firing_neuron_adds_makes_up_the_mlp():
    view, added = view_of("mlp"), np.zeros(16)
    for index in np.flatnonzero(view.vec("mlp_act").values).tolist():
        neuron = talks.python_of("mlp").mlp(view.with_state(detector=index)).chosen
        added += neuron.output.value * np.array(neuron.weights_out.values)
    assert added == pytest.approx(view.vec("mlp_out").values)


def test_the_neuron_shown_first_adds_most_to_the_favourite():
    view = view_of("mlp")
    weights, favourite = view.model.weights, np.argmax(view.vec("logits").values)
    added = view.vec("mlp_act").values * (weights["lm_head"] @ weights["layer0.mlp_fc2"])[favourite]
    assert talks.python_of("mlp").mlp(view).chosen.index == added.argmax()


@pytest.mark.parametrize("token", [0, 23])
def test_a_score_is_below_zero_when_its_row_points_away(token):
    own, view = talks.python_of("lm-head"), view_of("lm-head")
    chosen = own.readout(view, token).chosen
    assert (own.angle(view, chosen).degrees.value > 90) == (chosen.value < 0) == (token == 23)


def test_trimming_changes_the_strip_and_not_what_softmax_gave():
    plain, trimmed = (
        talks.python_of("sampling").draw(view_of("sampling", top_k=k)) for k in (0, 2)
    )
    assert [c.share.value for c in trimmed.candidates] == [c.share.value for c in plain.candidates]
    assert sum(c.stretch.prob.value for c in trimmed.candidates) == pytest.approx(1)
    assert "Softmax gives the favourite, “a”, 34.9%" in words("sampling", "code", top_k=2)


def test_the_chance_of_a_typed_start_is_the_product_of_its_letters():
    view = view_of("autoregression", prefix="zo")
    chances = [view.vec("probs", after=read).values[i] for read, i in (("", 25), ("z", 14))]
    fig = talks.python_of("autoregression").writing(view)
    assert fig.typed_chance.value == pytest.approx(math.prod(chances))


@pytest.mark.parametrize("head", [0, 3])
def test_a_heads_effect_is_what_the_model_says_with_its_columns_of_wo_zeroed(head):
    view = view_of("one-head", prefix="eliza", head=head)
    favourite, without = talks.python_of("one-head").effect(view)
    network = view.model.network()
    network.parameters["layer0.attn_wo"].data[:, 4 * head : 4 * head + 4] = 0
    batch = Corpus(["eliza"], view.model.uchars, view.config.block_size).batch(0, 1)
    [probs] = network.probs(batch, np.array([5]))
    assert without.value == pytest.approx(probs[favourite.id], rel=1e-4)
    assert without.value != pytest.approx(favourite.value, rel=1e-3)


def test_a_head_that_changes_nothing_is_not_said_to():
    assert "from 30.9% to 34.9%" in words("one-head", "takeaway")
    assert "leaves the chance" in words("one-head", "takeaway", model="gist-early", step=0)
