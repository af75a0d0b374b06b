"""Training an edited program, and opening its model with and without it."""

import json
import signal
import subprocess
import sys

import pytest

from microgpt.tracing.edits import shipped_edit
from microgpt.tracing.program import shipped_program
from microgpt_talk.cli import main

WITH_A_BIAS = (
    ("    return w\n", '    w["bias"] = matrix(1, vocab_size)\n    return w\n'),
    ('linear(x, w["lm_head"])', 'add(linear(x, w["lm_head"]), w["bias"][0])'),
    ("num_steps: int = 1000", "num_steps: int = 4"),
    ("n_embd: int = 16", "n_embd: int = 8"),
    ("block_size: int = 16", "block_size: int = 6"),
)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(shipped_program().edited(WITH_A_BIAS).text)
    (tmp_path / "names.txt").write_text("\n".join(a + b + "a" for a in "lmnr" for b in "aeio"))
    return lambda words: (main(words.split()), *capsys.readouterr())


def test_the_losses_and_samples_are_those_of_the_file_alone(run):
    alone = subprocess.check_output(
        [sys.executable, "mine.py", "names.txt"], text=True
    ).splitlines()
    result = json.loads(run("train names.txt --program mine.py --recipe gist --json")[1])
    assert [*(f"loss {loss:.4f}" for loss in result["losses"]), *result["samples"]] == alone


def test_the_table_has_both_programs(run):
    result = json.loads(run("train names.txt --program mine.py --json")[1])
    last, out = result["held_out"][-1], run("train names.txt --program mine.py")[1]
    rows = [line.split() for line in out.splitlines()]
    assert ["step", "mine.py", "unedited", "difference"] in rows
    assert ["4", f"{last['loss']:.3f}", f"{last['unedited_loss']:.3f}"] in [row[:3] for row in rows]
    assert last["loss"] != last["unedited_loss"]


@pytest.mark.parametrize(
    "command", ["sample --model", "inspect attention --model", "train names.txt --from"]
)
def test_a_model_needs_its_program_but_not_its_comments(run, tmp_path, command):
    run("train names.txt --program mine.py --out m")
    assert b"vocab_size" not in (tmp_path / "m").read_bytes()
    status, _, err = run(f"{command} m")
    assert (status, "mine.py" in err, "--program" in err) == (2, True, True)

    file = tmp_path / "mine.py"
    for text, is_other_code in (
        (f"# Mine\n{file.read_text()}", False),
        (file.read_text().replace("1e-5", "1e-4"), True),
    ):
        file.write_text(text)
        status, _, err = run(f"{command} m --program mine.py")
        assert (status, "is not that of mine.py" in err) == (0, is_other_code)


def test_a_shipped_edits_model_opens_with_that_edit(run, tmp_path):
    (tmp_path / "copy.py").write_text(shipped_edit("tied").text)
    run("train names.txt --program copy.py --steps 20 --out m")
    plain, tied, other = (
        run(f"sample --model m --seed 1 {more}")[1]
        for more in ("", "--program tied", "--program gelu")
    )
    assert plain == tied != other


def test_a_faulty_file_is_named_with_its_line(run, tmp_path):
    (tmp_path / "bad.py").write_text("x = 1\nif x\n")
    assert "bad.py: Line 2: SyntaxError" in run("train --program bad.py")[2]
    assert "no-scale" in run("train --program nowhere.py")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_program_that_hangs_inside_one_call(tmp_path):
    hang = "import sys\nprint(flush=True) or sum(range(10**15))\n"
    (file := tmp_path / "mine.py").write_text(shipped_program().text.replace("import sys\n", hang))
    command = [sys.executable, "-m", "microgpt_talk", "train", "--program", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert b"\n" in iter(process.stdout.readline, b"")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
