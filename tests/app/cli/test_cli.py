import json
import os
import re
import socket
import subprocess
import sys
import webbrowser
from queue import Queue

import pytest
import uvicorn

from microgpt.store import model_file
from microgpt_talk.cli import build_parser, main

import talks


@pytest.fixture
def run(capsys):
    def run(*words):
        status = main(list(map(str, words)))
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def names(tmp_path):
    path = tmp_path / "class.csv"
    path.write_text("Name;Count\nAnna;3\nZoë;1\nBo;2\n", "utf-8")
    return path


def test_train_prints_one_json_object_and_a_progress_bar(run, names):
    status, out, err = run("train", names, "--recipe", "gist", "--steps", 5, "--json")
    result = json.loads(out)
    assert status == 0
    assert (result["documents"], result["vocab_size"], result["held_out_loss"]) == (3, 7, None)
    assert (len(result["losses"]), len(result["samples"])) == (5, 20)
    assert result["parameters"] == 16 * (7 + 5 + 7) + 3072
    assert "0/5" in err


def test_a_trained_model_can_be_sampled(run, names, tmp_path):
    run("train", names, "--steps", 200, "--out", tmp_path / "m")
    _, out, _ = run("sample", "--model", tmp_path / "m", "--prefix", "Z", "--temperature", 0)
    assert out.split() == ["zoë"] * 20


def test_steps_are_fitted_to_a_short_list_and_talk_can_be_fine_tuned(run, names):
    fresh, tuned = (json.loads(run("train", names, "--json", *w)[1]) for w in ([], ["--from=talk"]))
    assert len(tuned["losses"]) < len(fresh["losses"]) < 30
    assert tuned["vocab_size"] == 28


def test_a_text_is_read_in_the_encoding_that_is_given(run, tmp_path):
    (text := tmp_path / "text").write_bytes(b"el ni\xf1o " * 9)
    out = tmp_path / "m"
    run("train", text, "--recipe=tiny-gpt", "--steps=1", "--encoding=cp1251", "--out", out)
    assert "\N{CYRILLIC SMALL LETTER ES}" in model_file.load(out).uchars


def test_a_seed_repeats_its_names(run):
    first, again, other = (run("sample", "--count", 5, "--seed", seed)[1] for seed in (1, 1, 2))
    assert first == again != other


def test_train_never_overwrites_a_file(run, names):
    before = names.read_bytes()
    status, _, err = run("train", names, "--out", names)
    assert (status, names.read_bytes()) == (2, before)
    assert "already exists" in err


def test_data_prints_names_and_remarks_apart(run, names):
    _, out, err = run("data", names)
    assert out == "anna\nzoë\nbo\n"
    assert "Column: Name" in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "missing.txt"], "missing.txt"),
        (["train", "--heads", "5"], "5 heads"),
        (["train", "--out", "no/such/folder/m"], "folder"),
        (["train", "--out", "m" * 300], "too long"),
        (["train", "--from", "nobody"], "talk, gist"),
        (["train", "--from", "gist"], "Give the names"),
        (["sample", "--prefix", "é"], "“é”"),
        (["sample", "--model", "nobody"], "talk, gist"),
    ],
)
def test_mistakes_are_named(run, words, cause):
    status, _, err = run(*words)
    assert status == 2
    assert cause in err


def test_a_taken_port_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = run("--port", port, "--no-browser")
    assert status == 2
    assert f"port {port}: it is already in use" in err


def test_serving_listens_on_loopback_and_opens_the_browser(run, monkeypatch):
    opened, addresses = Queue(), []
    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setattr(uvicorn.Server, "run", lambda _, s: addresses.append(s[0].getsockname()))
    run("--port", 0)
    [(host, port)] = addresses
    assert host == "127.0.0.1"
    assert opened.get(timeout=talks.PATIENCE) == f"http://127.0.0.1:{port}/"


def test_inspect_prints_angles_and_shares(run):
    found = json.loads(run("inspect", "positions", "--model", "gist", "--json")[1])
    assert found["untrained"] == [14, 15]
    assert found["angles"][3][3] == pytest.approx(0, abs=1e-5)
    shares = json.loads(run("inspect", "attention", "--prefix", "Bo", "--json")[1])["shares"]
    assert [sum(row) for row in shares[0][3]] == pytest.approx([1, 1, 1])
    assert "layer 1, head 3" in run("inspect", "attention", "--model", "jin-yong")[1]


def test_the_reference_names_every_option():
    reference = (talks.TESTS.parent / "docs" / "reference.md").read_text("utf-8")
    rows = {row.split("`")[1].split()[0]: row for row in reference.splitlines() if row[:3] == "| `"}
    [commands] = [action.choices for action in build_parser()._actions if action.dest == "command"]
    for name, parser in commands.items():
        options = set(re.findall(r"--[a-z][\w-]+", parser.format_usage()))
        assert options <= set(re.findall(r"--[\w-]+", rows[name])), name


def test_names_in_any_script_print_in_an_ascii_locale():
    command = [
        sys.executable,
        "-m",
        "microgpt_talk",
        "sample",
        "--model",
        "jin-yong",
        "--seed",
        "1",
    ]
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert subprocess.check_output(command, env=plain) == subprocess.check_output(command)
