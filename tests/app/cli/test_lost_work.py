"""Whatever interrupts `train`, what it has learned is kept."""

import errno
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from microgpt.store import model_file
from microgpt_talk.cli import main
from microgpt_talk.cli import train as train_command
from microgpt_talk.store.library import Library

COMMAND = [sys.executable, "-m", "microgpt_talk"]


@pytest.fixture
def names(tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path / "data"))
    (path := tmp_path / "class.txt").write_text("anna\nben\nchloe\ndavid\n" * 3)
    return path


@pytest.fixture
def in_first_step(monkeypatch):
    def do(action):
        monkeypatch.setattr(train_command.tqdm, "update", lambda bar: action())

    return do


def said_to_be_saved(capsys):
    return Path(re.search(r"saved as (\S+\w)", capsys.readouterr().err)[1])


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["talk", "tiny-gpt"])
@pytest.mark.parametrize("has_out", [True, False])
def test_ctrl_c_saves_the_run_and_says_where(names, in_first_step, capsys, recipe, has_out):
    in_first_step(lambda: signal.raise_signal(signal.SIGINT))
    out = ["--out", str(names.with_name("m"))] * has_out
    assert main(["train", str(names), "--recipe", recipe, "--steps", "3", *out]) == 130
    saved = said_to_be_saved(capsys)
    assert (saved == names.with_name("m")) == has_out
    assert (model_file.load(saved).step, Library().names.count("my-class")) == (
        1,
        recipe == "talk" and not has_out,
    )

    in_first_step(lambda: None)
    assert main(["train", str(names), "--from", str(saved), "--out", f"{saved}2"]) == 0
    assert model_file.load(Path(f"{saved}2")).step == 2


def test_the_slower_of_two_runs_replaces_no_file(names, in_first_step, capsys):
    out = names.with_name("m")
    in_first_step(lambda: out.write_text("the faster run"))
    assert main(["train", str(names), "--steps", "2", "--out", str(out)]) == 2
    assert out.read_text() == "the faster run"
    assert model_file.load(said_to_be_saved(capsys)).step == 2


@pytest.mark.parametrize("failures", [1, 2])
def test_a_full_disk_sends_the_model_elsewhere(names, monkeypatch, capsys, failures):
    errors = [OSError(errno.ENOSPC, "No space left on device")] * failures

    def fsync(descriptor):
        if errors:
            raise errors.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    assert main(["train", str(names), "--steps", "2", "--out", str(names.with_name("m"))]) == 2
    assert model_file.load(said_to_be_saved(capsys)).step == 2


def test_a_reader_that_leaves_does_not_end_the_run(names):
    gone, pipe = os.pipe()
    os.close(gone)
    command = [*COMMAND, "train", names, "--steps", "5", "--out", names.with_name("m")]
    assert subprocess.run(command, stdout=pipe, stderr=pipe).returncode == 0
    os.close(pipe)
    assert model_file.load(names.with_name("m")).step == 5


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names in any bytes")
def test_file_names_need_not_be_unicode(names, capsys):
    odd = names.rename(names.with_name(os.fsdecode(b"a\xf1o.txt")))
    assert main(["train", str(odd), "--out", f"{odd}.model"]) == 0
    assert main(["train", str(odd), "--from", f"{odd}.model", "--out", f"{odd}.2"]) == 0
    assert model_file.load(Path(f"{odd}.2")).trained_on.name == "a?o.txt"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_named():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "sample"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "microgpt-talk: Could not write the output: No space left on device.\n"
