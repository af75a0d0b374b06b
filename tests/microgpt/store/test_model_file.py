import errno
import json
import os
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import microgpt
from microgpt.errors import InputError
from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.store.model import ProgramInfo
from microgpt.tracing.trace import trace
from microgpt.training.run import train

import talks


@pytest.fixture(scope="module")
def model():
    recipe = RECIPES["talk"].changed(num_steps=3, n_embd=4, n_head=2)
    return train(["zoë", "李白", "secretname"], recipe, "class.txt").model


def rewritten(model, path, change):
    model_file.save(model, path)
    with safetensors.safe_open(path, "numpy") as file:
        metadata = json.loads(file.metadata()[model_file.METADATA_KEY])
    tensors = safetensors.numpy.load(path.read_bytes())
    change(metadata, tensors)
    path.write_bytes(
        safetensors.numpy.save(tensors, {model_file.METADATA_KEY: json.dumps(metadata)})
    )
    return path


def test_a_saved_model_opens_whole(model, tmp_path):
    model_file.save(model, tmp_path / "m")
    opened = model_file.load(tmp_path / "m")
    assert (opened.recipe, opened.uchars) == (model.recipe, model.uchars)
    assert opened.trained_on == model.trained_on
    np.testing.assert_array_equal(opened.losses, model.losses)
    np.testing.assert_equal(list(map(vars, opened.snapshots)), list(map(vars, model.snapshots)))


def test_the_names_are_not_in_the_file(model):
    assert b"secretname" not in model_file.to_bytes(model)


@pytest.mark.parametrize("name", model_file.SHIPPED)
def test_shipped_models_carry_their_run(name):
    model = model_file.shipped(name)
    assert model.recipe == RECIPES[name].changed(block_size=model.config.block_size)
    assert len(model.losses) == model.config.num_steps
    assert len(model.history) == 12
    assert min(model.history) == 0


def test_a_full_disk_leaves_the_earlier_file(model, tmp_path, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "m").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(InputError, match="No space left"):
        model_file.save(model, tmp_path / "m")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda metadata, tensors: metadata.update(format_version=99), "newer"),
        (lambda metadata, tensors: metadata["recipe"]["config"].update(n_head=0), "heads"),
        (lambda metadata, tensors: metadata["uchars"].reverse(), "out of order"),
        (lambda metadata, tensors: tensors.pop("wpe"), "wpe is missing"),
        (lambda metadata, tensors: tensors.update(wte=tensors["wte"] * np.nan), "not ordinary"),
    ],
)
def test_a_damaged_file_is_named_as_such(model, tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        model_file.load(rewritten(model, tmp_path / "m", change))


def test_a_foreign_file_is_named_as_such(tmp_path):
    safetensors.numpy.save_file({"weight": np.zeros(3)}, tmp_path / "m")
    with pytest.raises(InputError, match="another program"):
        model_file.load(tmp_path / "m")


@given(st.data())
def test_a_cut_file_is_always_refused(model, tmp_path_factory, data):
    whole, path = model_file.to_bytes(model), tmp_path_factory.mktemp("cut") / "m"
    path.write_bytes(whole[: data.draw(st.integers(0, len(whole) - 1))])
    with pytest.raises(InputError, match="cannot be opened"):
        model_file.load(path)


def test_a_file_in_format_1_opens_whole():
    """Never regenerate this file: it stands for those that users have saved."""
    model = model_file.load(talks.DATA / "format-1.safetensors")
    assert "".join(model.uchars) == "abdeozë"
    assert (len(model.losses), list(model.history)) == (40, [0, 1, 2, 4, 8, 14, 20, 30, 40])
    logits = trace(model, "zo")[-1].recorded["logits"]
    assert logits[:3] == pytest.approx([1.262811, 1.017612, -1.370436], abs=1e-6)


def test_only_an_edited_programs_model_needs_format_2(model, tmp_path):
    snapshots = [
        replace(s, weights=s.weights | {"bias": np.ones((1, 4))}, unedited_loss=2.5)
        for s in model.snapshots
    ]
    edited = replace(model, snapshots=snapshots, trained_with=ProgramInfo("mine.py", "a" * 64))
    model_file.save(edited, tmp_path / "m")
    opened = model_file.load(tmp_path / "m")
    assert opened.trained_with == edited.trained_with
    assert list(opened.weights) == list(edited.weights)
    np.testing.assert_equal(list(map(vars, opened.snapshots)), list(map(vars, snapshots)))
    assert rb"\"format_version\":2" in model_file.to_bytes(edited)
    assert rb"\"format_version\":1" in model_file.to_bytes(model)


def test_a_file_in_format_2_opens_with_the_edit_that_trained_it():
    """Never regenerate this file either."""
    model = microgpt.load(talks.DATA / "format-2.safetensors")
    assert model.predict("z")["z"] == pytest.approx(0.170986, abs=1e-6)
    reworded = replace(model.stored, trained_with=ProgramInfo("tied", "0" * 64))
    assert replace(model, stored=reworded).predict("z") == model.predict("z")
