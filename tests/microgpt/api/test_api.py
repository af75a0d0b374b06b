"""`import microgpt`, held equal to the command line."""

import math
import pkgutil
import subprocess
import sys

import numpy as np
import pytest

import microgpt
from microgpt.store import model_file
from microgpt_talk.cli import main

NAMES = ["Anna", " BO\n", "İda", "Zoe\u0308", "O’Neil", "mary  ann"]


@pytest.fixture(scope="module")
def mine():
    return microgpt.train(NAMES, steps=np.int64(6), seed=3, layers=2)


def test_importing_gpt_loads_nothing_else():
    program = """
import sys, microgpt.gpt, microgpt_talk
print(*sorted(m for m in sys.modules if m.startswith(("microgpt", "numpy"))))"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert loaded.split() == ["microgpt", "microgpt.gpt", "microgpt_talk"]


@pytest.mark.parametrize(
    "name",
    [
        "lists.read_file",
        "lists.read_names",
        "recipes.Recipe",
        "gpt.Config",
        "arrays.parameters.shapes",
    ],
)
def test_the_names_in_the_first_release_s_manual_remain(name):
    assert callable(pkgutil.resolve_name(f"microgpt.{name}"))


def test_a_list_a_file_and_the_command_line_train_one_model(mine, tmp_path, capsys):
    file, out = tmp_path / "names.txt", tmp_path / "out"
    file.write_text("\n".join(NAMES), "utf-8")
    main(["train", str(file), "--steps=6", "--seed=3", "--layers=2", f"--out={out}"])
    from_file = microgpt.train(file, steps=6, seed=3, layers=2)
    assert mine.names == ("anna", "bo", "ida", "zoë", "o'neil", "mary ann")
    assert mine.losses == from_file.losses == microgpt.load(out).losses
    capsys.readouterr()
    main(["sample", f"--model={out}", "--prefix=A", "--seed=5"])
    assert capsys.readouterr().out.splitlines() == mine.sample("A", seed=5)


def test_the_loss_is_that_of_the_predictions(mine):
    chances = [mine.predict("bo"[:at])[token] for at, token in enumerate(["b", "o", "BOS"])]
    assert mine.loss(["Bo"]) == pytest.approx(-sum(map(math.log, chances)) / 3)


def test_changing_a_trace_changes_no_later_answer(mine):
    before = mine.predict("an")
    mine.trace("an")[-1]["logits"][0] += 9
    assert mine.predict("an") == before


def test_a_text_model_writes_what_it_predicts():
    model = microgpt.load("tiny-gpt")
    prompt = "Good morrow, " * 9  # more than it has positions for
    likeliest = next(iter(model.predict(prompt)))
    assert model.sample(prompt, temperature=0, length=1) == [prompt + likeliest]


def test_a_run_reports_stops_and_goes_on():
    seen = []
    first = microgpt.train(NAMES, steps=9, on_step=seen.append, should_stop=lambda: len(seen) == 2)
    assert seen == [(1, 9, first.losses[0]), (2, 9, first.losses[1])]
    assert len(microgpt.train(start=first).losses) == 7


def test_rows_that_are_left_out_are_named():
    with pytest.warns(UserWarning, match="row 2 .*'42'"):
        assert microgpt.train(["ada", "42", ""], steps=1).names == ("ada",)


def test_saving_loses_neither_the_model_nor_another_file(mine, tmp_path):
    file = mine.save(tmp_path / "model")
    assert model_file.to_bytes(microgpt.load(file).stored) == model_file.to_bytes(mine.stored)
    assert mine.save(str(file)) == file
    with pytest.raises(microgpt.InputError, match="already exists"):
        microgpt.load("gist").save(file)
    assert microgpt.load(file).losses == mine.losses
    microgpt.load("gist").save(file, overwrite=True)
    assert len(microgpt.load(file).losses) == 1000


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: microgpt.train("names.txt"), "must be a list"),
        (lambda m: microgpt.train([]), "no names"),
        (lambda m: microgpt.train(["ada", math.nan]), "Name 2 must be a string"),
        (lambda m: microgpt.train(["a\ud800"]), "damaged"),
        (lambda m: microgpt.train(NAMES, steps=1.5), "steps must be a whole number"),
        (lambda m: microgpt.train(NAMES, engine="gpu"), "'numpy' or 'python'"),
        (lambda m: microgpt.train(NAMES, recipe="tiny-gpt"), "running text"),
        (lambda m: microgpt.load("tlak"), "neither a file nor a model"),
        (lambda m: microgpt.load("tiny-gpt").trace("a"), "continues text"),
        (lambda m: m.predict("a", -1), "temperature must be from 0 to 10"),
        (lambda m: m.predict("a", math.nan), "temperature must be a number"),
        (lambda m: m.predict("q"), "No token for “q”"),
        (lambda m: m.trace("a" * 99), "At most"),
        (lambda m: m.sample(5), "prefix must be a string"),
        (lambda m: m.sample(count=0), "count must be from 1"),
        (lambda m: m.loss("anna"), "must be a list"),
        (lambda m: m.loss(["quinn"]), "No token for “q”"),
        (lambda m: m.save("."), "it is a folder"),
    ],
)
def test_a_bad_argument_is_named(mine, call, cause):
    with pytest.raises(microgpt.InputError, match=cause):
        call(mine)
