"""Both engines, and the trace, against runs of Karpathy's own program."""

from itertools import islice
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.tracing.program import shipped_program
from microgpt.training.run import train

published_runs = pytest.mark.parametrize("name", ["gist", "gist-early"])


def close(actual, expected, within=1e-9):
    assert_allclose(actual, expected, rtol=0, atol=within)


@published_runs
def test_numpy_reproduces_the_whole_run(name, reference, gist_names):
    result, expected = train(gist_names, RECIPES[name], "names.txt"), reference(name)
    close(result.model.losses, expected["losses"], 1e-7)
    assert result.samples == expected["samples"]


@published_runs
def test_pure_python_reproduces_the_first_steps(name, reference, gist_names):
    rng, names = Random(42), list(gist_names)
    rng.shuffle(names)
    config, uchars = RECIPES[name].config, sorted(set("".join(names)))
    gpt = shipped_program().for_config(config).module
    program = gpt.GPT(config, uchars, gpt.init(config, len(uchars) + 1, rng))
    close(list(islice(program.train([[doc] for doc in names]), 4)), reference(name)["losses"][:4])


@published_runs
def test_the_shipped_model_is_that_run(name, reference):
    model, expected = model_file.shipped(name), reference(name)
    close(model.losses, expected["losses"], 1e-7)
    assert model.weights.keys() == expected["weights"].keys()
    for matrix, rows in expected["weights"].items():
        close(model.weights[matrix], rows)


@published_runs
@pytest.mark.parametrize("temperature", ["0.5", "1.0", "1.5"])
def test_the_api_traces_the_same_values(name, temperature, reference, client):
    for word, expected_steps in reference(name)["traces"].items():
        query = {"model": name, "prefix": word, "temperature": temperature}
        steps = client.get("/api/trace", params=query).json()["steps"]
        for step, expected in zip(steps, expected_steps, strict=True):
            [layer] = step["layers"]
            linear = {key.split(".")[-1]: ends for key, ends in expected["linear"].items()}
            assert (step["position"], step["token_id"]) == (expected["position"], expected["token"])
            assert layer["cache_length"] == step["position"] + 1
            for ours, matrix in {
                "q": "attn_wq",
                "k": "attn_wk",
                "v": "attn_wv",
                "attn_out": "attn_wo",
                "mlp_pre": "mlp_fc1",
                "mlp_out": "mlp_fc2",
            }.items():
                close(layer[ours], linear[matrix]["out"])
            close(np.ravel(layer["head_out"]), linear["attn_wo"]["in"])
            close(layer["mlp_act"], linear["mlp_fc2"]["in"])
            close(layer["x_after_mlp"], linear["lm_head"]["in"])
            close(np.add(step["x_embedded"], layer["attn_out"]), layer["x_after_attention"])
            close(layer["attn_weights"], expected["attention_shares"])
            close(step["logits"], expected["logits"])
            close(step["probs"], expected["probs"][temperature])
