"""The numbers on the slides about learning are the model's own."""

import math
import re

import numpy as np
import pytest

from microgpt.analysis.ablation import Edit, altered
from microgpt.recipes import RECIPES
from microgpt.tracing.gradients import backward_pass
from microgpt.training.run import train
from microgpt_talk.drawing.marks import gradient_heat
from microgpt_talk.store.library import Library

import talks

LIBRARY = Library()
STATES = [{}, {"prefix": "christopher"}, {"prefix": "a", "step": 0}, {"model": "jin-yong"}]


def descent(**state):
    view = talks.view(LIBRARY, "descent", **state)
    return view, talks.python_of("descent").descent(view, view.controls)


@pytest.mark.parametrize("state", STATES)
def test_the_loss_is_that_of_the_program(state):
    view = talks.view(LIBRARY, "loss", **state)
    fig, losses = talks.python_of("loss").surprises(view), view.readable.losses_of(view.prefix)
    assert [-math.log(question.chance.value) for question in fig.questions] == pytest.approx(losses)
    assert fig.loss.value == pytest.approx(np.mean(losses))
    assert dict(fig.landmarks)["blind guessing"].value == math.log(view.model.vocab_size)


@pytest.mark.parametrize("state", STATES)
def test_the_curve_is_the_real_loss_and_the_ball_follows_the_real_gradient(state):
    view, fig = descent(steps=2, **state)
    for weight, loss in fig.chosen.curve[::12]:
        moved = altered(view.model, edits=(Edit("lm_head", fig.weight.first, weight),))
        assert backward_pass(moved, fig.word).loss == pytest.approx(loss)
    assert (fig.weight.value, fig.loss.value) == pytest.approx(fig.chosen.spots[2])
    assert fig.next_weight.value == pytest.approx(fig.chosen.spots[3].weight)


@pytest.mark.parametrize("state", STATES)
def test_each_rate_does_what_its_heading_says(state):
    small, medium, large = descent(**state)[1].walks.values()
    assert medium.spots[-1].loss < small.spots[-1].loss < small.spots[0].loss
    heading = "Too large a rate" if large.spots[1].loss > large.spots[0].loss else "A larger rate"
    assert heading in talks.regions(LIBRARY, "descent", **state)["figure"]
    assert large.overshoots or state


def test_the_toy_multiplies_along_each_path_and_adds_the_two():
    view = talks.view(LIBRARY, "backprop")
    toy = talks.python_of("backprop").toy(view, view.controls)
    grads = {name: cell.value for name, cell in toy.grads.items()}
    assert grads == {"loss": 1, "guess": 10, "a": 20, "b": 30, "w": 90}
    assert toy.measured.value == pytest.approx(90, abs=0.5)
    figure = re.sub("<[^>]*>", "", talks.regions(LIBRARY, "backprop")["figure"])
    assert "20 × 3 + 30 × 1 = 90" in figure
    assert "2 × (6 − 1) = 10" in figure
    assert "slope = b = 2" in figure


@pytest.mark.parametrize("state", STATES)
def test_a_nudge_confirms_the_real_gradient(state):
    fig = talks.python_of("backward").backward(talks.view(LIBRARY, "backward", **state))
    check, (answer, *rivals) = fig.check, fig.blames
    assert check.rise.value / check.nudge.value == pytest.approx(check.gradient.value, rel=0.05)
    assert answer.gradient.value < 0 < min(rival.gradient.value for rival in rivals)
    guesses = len(fig.gradients.losses)
    assert answer.gradient.value == pytest.approx((answer.chance.value - 1) / guesses)


def test_the_training_step_is_the_first_of_a_real_run_on_that_word():
    library, model = Library(), train(["anna"], RECIPES["gist"].changed(num_steps=3), "one").model
    library.hold(model, "one")
    view = talks.view(library, "training", model="one", prefix="anna")
    fig = talks.python_of("training").lesson(view)
    assert [fig.loss.value, fig.loss_after.value] == pytest.approx(model.losses[:2])
    moved = model.history[1].weights["lm_head"][fig.row, fig.column]
    assert fig.weight_after.value == pytest.approx(moved)


def test_a_lone_gradient_shows_in_a_matrix_that_is_thinned_to_fit():
    gradients = np.zeros((1000, 300))
    gradients[501, 200] = -1
    assert gradient_heat(gradients).paths == [("n5", "M198 496h3v8H198z")]


def test_the_check_holds_where_a_larger_nudge_would_cross_a_bend():
    view = talks.view(Library(), "backward", prefix="christopherjame")
    check = talks.python_of("backward").backward(view).check
    assert check.nudge.value < 0.001
    assert check.rise.value / check.nudge.value == pytest.approx(check.gradient.value, rel=0.02)


def test_the_worked_part_of_a_gradient_and_those_of_the_other_guesses_add_up_to_it():
    fig = talks.python_of("backward").backward(talks.view(LIBRARY, "backward"))
    found, position = fig.gradients.found, fig.gradients.view.position
    row, column = found.targets[position], found.final_x[position].tolist().index(fig.met)
    parts = found.vectors["logits"][:, row] * found.final_x[:, column]
    assert fig.met * fig.blames[0].gradient.value == pytest.approx(parts[position])
    assert parts.sum() == pytest.approx(found.weights["lm_head"][row, column])
