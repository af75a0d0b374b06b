"""Training an edited program, against the same file run alone."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from microgpt.tracing.edits import EDITS
from microgpt.tracing.program import Edits, shipped_program

from .timing import Row, timed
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
        300,
    ),
    "its own `train`": ((("lr_t * m_hat / (v_hat**0.5 + 1e-8)", "lr_t * p.grad"),), 50),
}


def step_alone(file: Path) -> float:
    """From its first printed loss to its last, so that starting and sampling do not count."""
    command = [sys.executable, "-u", str(file), str(DATA / "names.txt")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        lines = iter(process.stdout or ())
        next(lines)
        seconds = timed(lambda: [next(lines) for _ in range(STEPS_ALONE)])
        process.kill()
    return seconds / STEPS_ALONE


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "mine.py")
        for name, (edits, steps) in CASES.items():
            file.write_text(shipped_program().edited(edits).text, "utf-8")
            ours = train("--program", file, "--recipe", "gist", "--steps", steps) / steps
            yield Row(f"gpt.py with {name}, a step of one name", ours, "alone", step_alone(file))
    yield Row("`train --program gelu`, the whole command", timed(train, "--program", "gelu"))
