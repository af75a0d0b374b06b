"""Training an edited program, against the same file run alone."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from microgpt.tracing.edits import EDITS
from microgpt.tracing.program import Edits, shipped_program

from .timing import Row
from .training import DATA, train

STEPS_ALONE = 30
CASES: dict[str, tuple[Edits, int]] = {  # the edit, and how many steps to time
    "GELU": (EDITS["gelu"], 1000),
    "a bias": (
        (
            ("    return w\n", '    w["bias"] = matrix(1, vocab_size)\n    return w\n'),
            ('linear(x, w["lm_head"])', 'add(linear(x, w["lm_head"]), w["bias"][0])'),
        ),
        1000,
    ),
    "a relu with an `if`": (
        (("z.relu() if isinstance(z, Value) else max(z, 0.0)", "z if z > 0 else 0.1 * z"),),
        1000,
    ),
    "its own `train`": ((("lr_t * m_hat / (v_hat**0.5 + 1e-8)", "lr_t * p.grad"),), 500),
}


def cpu_seconds(action: Callable[..., object], *arguments: object) -> float:
    """Of the process that it starts, from its first line to its last."""
    before = os.times()
    action(*arguments)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def run_alone(file: Path) -> None:
    command = [sys.executable, "-u", str(file), str(DATA / "names.txt")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert len(list(islice(process.stdout or (), STEPS_ALONE))) == STEPS_ALONE
        process.kill()


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "mine.py")
        for name, (edits, steps) in CASES.items():
            file.write_text(shipped_program().edited(edits).text, "utf-8")
            ours = cpu_seconds(train, "--program", file, "--recipe", "gist", "--steps", steps)
            alone = cpu_seconds(run_alone, file) / STEPS_ALONE
            yield Row(f"gpt.py with {name}, a step of one name", ours / steps, "alone", alone)
    yield Row("`train --program gelu`, the whole command", cpu_seconds(train, "--program", "gelu"))
