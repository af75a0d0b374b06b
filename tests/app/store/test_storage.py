"""The data folder, whatever is in it and however a save ends."""

import errno
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

from microgpt.lists.bundled import fingerprint
from microgpt.store import model_file
from microgpt.store.model import ListInfo
from microgpt_talk.cli import main
from microgpt_talk.store.library import Library
from microgpt_talk.store.storage import LONGEST_NAME, Storage, tidy_name

import talks

NAMES = ("anna", "ben", "elif")
MODEL = replace(model_file.shipped("gist"), trained_on=ListInfo("class", fingerprint(NAMES), 3))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="makes files that only Linux allows")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path))
    (tmp_path / "models").mkdir()
    return tmp_path


@pytest.fixture
def site(folder):
    return TestClient(talks.app_for(Library()), "http://localhost", client=("127.0.0.1", 1))


def lists_after_a_sweep(folder):
    for path in (folder / "lists").iterdir():
        os.utime(path, (0, 0))
    Storage().sweep()
    return [path.stem for path in (folder / "lists").iterdir()]


@on_linux
def test_odd_things_in_the_folder_hide_no_model_and_break_no_page(site, folder):
    Library().add(MODEL, "mine", NAMES)
    models, mine = folder / "models", folder / "models/mine.safetensors"
    (models / "dangling.safetensors").symlink_to("nowhere")
    (models / "loop.safetensors").symlink_to("loop.safetensors")
    (models / "folder.safetensors").mkdir()
    os.mkfifo(models / "pipe.safetensors")
    (models / "._mine.safetensors").write_bytes(b"macOS")
    (models / os.fsdecode(b"cut\xe9.safetensors")).write_bytes(mine.read_bytes()[:99])
    shutil.copy(mine, models / os.fsdecode(b"caf\xe9.safetensors"))

    assert site.get("/api/models").json() == [*model_file.SHIPPED, r"caf\xe9", r"cut\xe9", "mine"]
    for path in ("/", "/lab/compare", "/parts/trainer/models", "/parts/slides/mlp?model=caf%5Cxe9"):
        assert site.get(path).status_code == 200
    assert r"cut\xe9.safetensors cannot be opened" in site.get("/?model=cut%5Cxe9").text
    assert Library().add(MODEL, "pipe", NAMES) == ("pipe-2", "")
    for name in ("caf%5Cxe9", "cut%5Cxe9", "mine", "pipe-2"):
        assert site.delete(f"/api/models/{name}").status_code == 204
    assert not list((folder / "lists").iterdir())


def test_a_model_that_cannot_be_opened_stops_the_command_with_the_reason(folder, capsys):
    (folder / "models/cut.safetensors").write_bytes(b"not a model")
    for name, cause in (("cut", "damaged"), ("x" * 300, "neither a file nor a model")):
        assert main(["--no-browser", "--port", "0", "--model", name]) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("हिन्दी", "हिन्दी"),
        ("ชื่อ ไทย", "ชื่อ-ไทย"),
        ("Zoe\u0308", "zoë"),
        ("نیک\u200cنژند", "نیک\u200cنژند"),
        ("\u0301 ❤\ufe0f", "model"),
        ("CON", "con-model"),
        ("nul.", "nul-model"),
        ("lpt1", "lpt1-model"),
        ("console", "console"),
        ("tiny-gpt", "tiny-gpt-2"),
    ],
)
def test_a_name_keeps_its_spelling_and_avoids_those_that_are_reserved(folder, wanted, given):
    assert Library().add(MODEL, wanted) == (given, "")


@given(st.text(st.characters()))
def test_any_name_makes_a_file_name(wanted):
    name = tidy_name(wanted)
    assert 0 < len(name) <= LONGEST_NAME
    assert not set(name) & set('./\\:*?"<>| \0\n')
    assert name.encode()


@on_linux
@pytest.mark.parametrize("name", ["con", "tiny-gpt", "ह-न-द"])
def test_a_model_already_saved_under_such_a_name_opens(site, folder, name):
    model_file.save(MODEL, folder / "models" / f"{name}.safetensors")
    assert site.get(f"/slides/mlp?model={name}").status_code == 200
    assert site.get(f"/api/models/{name}").content == model_file.to_bytes(MODEL)


@pytest.mark.parametrize("step", ["touch", "replace"])
def test_a_failed_save_leaves_nothing_and_the_list_stays_in_memory(folder, monkeypatch, step):
    take = getattr(Path, step)

    def fail_for_a_model(path, *arguments, **options):
        if path.parent.name == "models":
            raise OSError(errno.ENOSPC, "No space left on device")
        return take(path, *arguments, **options)

    monkeypatch.setattr(Path, step, fail_for_a_model)
    library = Library()
    name, warning = library.add(MODEL, "mine", NAMES)
    assert "No space left" in warning
    assert not list(folder.glob("*/*"))
    assert library.examples(library.get(name)).names == NAMES


def test_a_list_that_a_kill_left_behind_goes_once_no_save_can_need_it(folder):
    Library().add(MODEL, "mine", NAMES)
    (folder / "models/mine.safetensors").write_bytes(b"")  # claimed, and never filled
    (folder / "lists/.draft.part").write_text("anna")
    (folder / "lists/notes.txt").write_text("the user's own")
    Storage().sweep()
    assert len(list((folder / "lists").iterdir())) == 3
    assert lists_after_a_sweep(folder) == ["notes"]


def test_a_server_sweeps_when_it_starts(site, folder):
    Library().add(MODEL, "mine", NAMES)
    (folder / "models/mine.safetensors").unlink()
    [orphan] = (folder / "lists").iterdir()
    os.utime(orphan, (0, 0))
    with site:
        pass
    assert not orphan.exists()


@on_linux
def test_a_sweep_spares_the_list_of_a_model_that_is_damaged_or_out_of_reach(folder):
    Library().add(MODEL, "mine", NAMES)
    path = folder / "models/mine.safetensors"
    assert lists_after_a_sweep(folder) == [fingerprint(NAMES)]
    path.write_bytes(path.read_bytes()[:-9])
    assert lists_after_a_sweep(folder) == [fingerprint(NAMES)]
    path.unlink()
    path.symlink_to("on-a-drive-that-is-unplugged")
    assert lists_after_a_sweep(folder) == [fingerprint(NAMES)]


def test_a_temporary_folder_that_takes_no_file_is_named(site, folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "gone"))
    reply = site.post("/api/models", content=model_file.to_bytes(MODEL))
    assert reply.status_code == 422
    assert "temporary folder" in reply.json()["detail"]
