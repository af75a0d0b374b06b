"""A data folder that release 0.1.0 wrote, and the numbers that it gave.

Never regenerate the folder: it stands for those that users have. Its list is model-compiled.
"""

import os
import shutil

import pytest
from starlette.testclient import TestClient

from microgpt.analysis import scores
from microgpt.sampling.sampler import Sampler, write_names
from microgpt_talk.store.library import Library

import talks


@pytest.fixture
def library(tmp_path, monkeypatch):
    folder = shutil.copytree(talks.DATA / "format-1-folder", tmp_path / "data")
    for path in folder.glob("*/*"):
        os.utime(path, (0, 0))  # old enough to be swept, if it were taken for litter
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(folder))
    library = Library()
    library.storage.sweep()
    return library


def test_its_model_opens_with_the_same_numbers(library):
    model = library.get("class")
    assert list(model.history) == [0, 1, 2, 4, 8, 14, 20, 30, 40]
    assert model.losses[[0, -1]] == pytest.approx([2.898550, 2.134781], abs=1e-6)
    assert write_names(model, [""] * 5, Sampler()) == ["goéro", "olnië", "reé", "oddé", "lnléei"]
    client = TestClient(talks.app_for(library), "http://localhost", client=("127.0.0.1", 1))
    steps = client.get("/api/trace?model=class&prefix=zo").json()["steps"]
    assert steps[-1]["logits"][:3] == pytest.approx([-0.197065, -0.389598, -0.691680], abs=1e-6)


def test_its_list_is_found_and_split_as_it_was(library):
    model = library.get("class")
    examples = library.examples(model)
    assert (examples.is_own, len(examples.names), model.trained_on.name) == (True, 34, "class.txt")
    assert examples.tested == ["ana", "bela", "elio", "lara", "mila", "omar"]
    assert scores.tested_loss(model, examples).value == pytest.approx(2.183105, abs=1e-6)
    assert scores.baselines(examples) == pytest.approx((2.890372, 2.209879), abs=1e-6)
    assert scores.copied_share(model, examples) == 0.005
