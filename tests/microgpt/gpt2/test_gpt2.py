"""GPT-2's architecture in our engine: against PyTorch's numbers, and on the real weights."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from microgpt.arrays.adam import Adam, learning_rate
from microgpt.arrays.batches import Batch, chunks, encode, one_text
from microgpt.arrays.network import Network
from microgpt.arrays.parameters import Parameters, count_parameters, initial_gpt2, shapes
from microgpt.gpt import Config
from microgpt.gpt2 import pretrained
from microgpt.recipes import TINY_GPT
from microgpt.sampling.reader import reader_of
from microgpt.store import model_file
from microgpt.training.text import every_chunk
from microgpt_talk.cli import main
from microgpt_talk.store.gpt2_source import Gpt2Source

SMALL = Config(n_layer=2, n_embd=4, n_head=2, block_size=3, init_std=0.5)


def test_logits_loss_and_every_gradient_match_pytorch(reference):
    expected = reference("tiny-gpt")
    settings = dict(expected["config"])
    table = shapes(
        config := Config(**{k: v for k, v in settings.items() if k != "vocab_size"}),
        settings["vocab_size"],
        True,
    )
    theirs = {name: pretrained.their_name(name).replace("h.", "blocks.") for name in table}
    assert set(theirs.values()) == set(expected["gradients"])
    weights = {name: np.array(expected["weights"][theirs[name]]) for name in table}
    network = Network(config, Parameters.copy_of(weights))
    x, y = np.array(expected["x"]), np.array(expected["y"])
    batch = Batch(x.ravel(), y.ravel(), np.tile(np.arange(x.shape[1]), len(x)), *x.shape, None)

    assert_allclose(network.logits(batch).ravel(), np.ravel(expected["logits"]), rtol=0, atol=1e-9)
    assert network.loss(batch) == pytest.approx(expected["loss"], abs=1e-9)
    network.backward()
    for name in table:
        gradient = network.parameters[name].grad
        assert_allclose(gradient, expected["gradients"][theirs[name]], rtol=0, atol=1e-9)


def test_gradients_with_dropout_match_finite_differences():
    parameters = Parameters.copy_of(initial_gpt2(SMALL, 3, seed=1).snapshot())
    batch = chunks(np.array([0, 2, 1, 1, 0]), np.array([0, 1]), 3)
    network = Network(SMALL, parameters, dropout=0.3)
    assert network.loss(batch) != Network(SMALL, parameters).loss(batch)
    network.backward()
    direction = np.random.default_rng(0).standard_normal(len(parameters.data))
    expected, sides = parameters.grad @ direction, []
    for nudge in (1e-6, -2e-6):
        parameters.data += nudge * direction
        sides.append(Network(SMALL, parameters, dropout=0.3).loss(batch))  # the same masks
    assert (sides[0] - sides[1]) / 2e-6 == pytest.approx(expected, rel=1e-5)


def test_adamw_warms_up_clips_and_decays_only_matrices():
    rates = [learning_rate(TINY_GPT, step) for step in (0, 99, 100, 1050, 2000)]
    assert rates == pytest.approx([1e-5, 1e-3, 1e-3, 5.5e-4, 1e-4])
    parameters = initial_gpt2(SMALL, 3, seed=1)
    before = parameters.snapshot()
    parameters["wpe"].grad[0, :2] = 30, 40
    Adam(parameters, TINY_GPT.changed(warm_up=0, learning_rate=0.1)).step()
    assert parameters["wpe"].grad[0, :2] == pytest.approx([0.6, 0.8])
    assert parameters["wte"].data == pytest.approx(before["wte"] * 0.99)
    assert parameters["last_norm"].data == pytest.approx(before["last_norm"])


def test_the_published_sizes():
    assert count_parameters(replace(TINY_GPT.config, block_size=128), 65, True) == 818_048
    assert count_parameters(pretrained.SMALL, pretrained.VOCAB_SIZE, True) == 124_439_808


@pytest.mark.slow
def test_the_shipped_model_reaches_its_target(shared):
    model, text = model_file.shipped("tiny-gpt"), (shared / "data/tinyshakespeare.txt").read_text()
    held_out = encode(text, model.uchars)[len(text) * 9 // 10 :]
    network = Network(model.config, reader_of(model).parameters)
    assert model.recipe == TINY_GPT
    assert network.mean_loss(every_chunk(held_out, TINY_GPT)) <= 1.90


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=5), min_size=1, max_size=4))
def test_the_cache_never_changes_an_answer(texts):
    model = model_file.shipped("tiny-gpt")
    for ids in texts:
        reader_of(model).read.cache_clear()
        at_once = model.network().logits(one_text(ids, 0))[-1]
        assert_allclose(reader_of(model).read(tuple(ids)).logits, at_once, atol=1e-4)


def test_it_trains_on_any_text_and_continues_a_prompt(tmp_path, capsys):
    (text := tmp_path / "t.txt").write_bytes(
        "Añejo, 好酒!\r\n".encode("utf-16-le").join([b"\xff\xfe", *[b""] * 30])
    )
    small = [
        "--steps",
        "150",
        "--width",
        "32",
        "--layers",
        "1",
        "--block",
        "16",
        "--learning-rate",
        "0.01",
    ]
    main(
        ["train", str(text), "--recipe", "tiny-gpt", "--json", "--out", str(tmp_path / "m"), *small]
    )
    assert json.loads(capsys.readouterr().out)["held_out_loss"] < 0.2
    main(
        [
            "sample",
            "--model",
            str(tmp_path / "m"),
            "--prompt",
            "Añ",
            "--length",
            "31",
            "--temperature",
            "0",
        ]
    )
    assert capsys.readouterr().out == "Añejo, 好酒!\n" * 3 + "\n"


def test_without_the_weights_the_slide_says_how_to_get_them(client, monkeypatch):
    monkeypatch.setattr(client.app.state.talk.library, "gpt2", Gpt2Source())
    monkeypatch.setattr(pretrained, "cached_folder", lambda: None)
    assert "Download GPT-2 (550 MB)" in client.get("/slides/real-gpt2").text
    assert "-m microgpt_talk download gpt2" in client.get("/api/gpt2?prompt=Hi").json()["detail"]
    monkeypatch.setattr(pretrained, "is_installed", lambda: False)
    assert "-m pip install" in client.get("/slides/real-gpt2").text


@pytest.fixture
def real_weights():
    if not pretrained.cached_folder():
        pytest.skip("needs GPT-2: microgpt-talk download gpt2")


def test_real_gpt2_matches_transformers(client, reference, real_weights):
    [(prompt, expected)] = reference("gpt2").items()
    for text in (prompt[:12], prompt):  # the second builds on the first's cache
        found = client.get("/api/gpt2", params={"prompt": text, "layer": 4, "head": 11}).json()
    assert found["tokens"] == expected["token_ids"]
    assert found["top"] == [x | {"p": pytest.approx(x["p"], abs=1e-4)} for x in expected["top10"]]
    assert_allclose(found["shares"], expected["last_position_shares_layer4_head11"], atol=1e-4)


def test_a_long_prompt_is_named_as_such(client, real_weights):
    query = {"prompt": "a b " * 200}
    assert "the limit is 200" in client.get("/api/gpt2", params=query).json()["detail"]
    assert "the limit is 200" in client.get("/slides/real-gpt2", params=query).text


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of memory")
def test_real_gpt2_stays_under_its_memory_limit(real_weights):
    program = """
from microgpt_talk import shipped
from microgpt_talk.server.application import create_app
from microgpt_talk.store.library import Library
talk = shipped.talk(Library()); create_app(talk); talk.library.gpt2.settle()
talk.respond("/slides/real-gpt2", {"prompt": " a" * 200, "continued": "1"})
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    kilobytes = int(subprocess.check_output([sys.executable, "-c", program]))
    assert 500_000 < kilobytes < 1_500_000_000 / 1024
