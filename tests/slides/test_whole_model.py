"""The one picture really holds every weight, and its close-up agrees with the model."""

import re

import pytest

from microgpt.store import model_file
from microgpt_talk.store.library import Library

import talks

MATRIX = r'data-set="zoom=\w+"><g data-rows="(\d+)" data-columns="(\d+)"[^>]* data-var="([^"]+)"'


@pytest.mark.parametrize(("fields", "mark"), [({}, ""), ({"backward": 1}, "grad:")])
def test_every_weight_is_drawn_once(fields, mark):
    drawn = re.findall(MATRIX, talks.regions(Library(), "whole-model", **fields)["figure"])
    model = model_file.shipped("talk")
    assert sorted(address for *_, address in drawn) == sorted(mark + name for name in model.weights)
    assert sum(int(rows) * int(columns) for rows, columns, _ in drawn) == model.parameter_count


def test_gradients_arrive_from_the_loss_back_to_the_embedding():
    def blamed(stage):
        figure = talks.regions(Library(), "whole-model", stage=stage)["figure"]
        return {at.rpartition(".")[2] for *_, at in re.findall(MATRIX, figure) if "grad:" in at}

    assert blamed(3) == set()
    assert blamed(4) == {"grad:lm_head"}
    assert blamed(5) - blamed(4) == {"mlp_fc1", "mlp_fc2"}
    assert blamed(7) - blamed(6) == {"grad:wte", "grad:wpe"}


@pytest.mark.parametrize("name", ["attn_wq", "attn_wo", "mlp_fc1", "mlp_fc2", "lm_head"])
def test_a_close_ups_products_add_up_to_its_result(name):
    view = talks.view(Library(), "whole-model", zoom=name, row=5, column=2)
    zoom = talks.python_of("whole-model").Diagram(view, view.controls).close_up(name)
    assert sum(zoom.lines[-1][1].values) == pytest.approx(zoom.result.value)
    assert zoom.weight.value == view.model.weights[view.matrix_name(name)][5, 2]
