"""An edited program: from a save to the page, and training against the same file run alone."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from microgpt.tracing.edits import EDITS
from microgpt.tracing.program import Edits, shipped_program
from microgpt_talk.export import chromium

from .timing import Row, server
from .training import DATA, train

STEPS_ALONE = 30
SAVES = 10
# Gives the time of day at which the slide is painted with these words on it.
PAINTED = """(words) => new Promise((resolve) => {
  const look = () => requestAnimationFrame(
    document.querySelector("main").textContent.includes(words) ? () => resolve(Date.now()) : look);
  look();
})"""
DROPOUT = (
    ("def add(", "random.seed(1)\n\n\ndef add("),
    ("[relu(z) for", "[0.0 if isinstance(z, Value) and random.random() < 0.1 else relu(z) for"),
)
TANH = """\
    def tanh(self):
        y = math.tanh(self.data)
        return Value(y, (self,), (1 - y * y,))

"""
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
    "label smoothing": (
        (("(probs[target_id])", "(probs[target_id]) * 0.9 + sum(map(surprise, probs)) / 270"),),
        1000,
    ),
    "names read backwards": ((("for letter in doc]", "for letter in doc[::-1]]"),), 1000),
    "a branch in `gpt`": ((("[relu(z) for", "[z if z > 0 else 0.1 * z for"),), 1000),
    "dropout": (DROPOUT, 1000),
    "dropout, and its own `train`": (
        (*DROPOUT, ("p.data -= lr_t", "p.data *= 0.9999\n                p.data -= lr_t")),
        1000,
    ),
    "dropout, and its own `linear`": ((*DROPOUT, ("dot(x, row) for", "dot(x, row) / 2 for")), 1000),
    "a `print`": (
        (("return logits", "print(as_value(logits[0]).data)\n        return logits"),),
        1000,
    ),
    "a new method of `Value`, and dropout": (
        (
            *DROPOUT,
            ("    def relu(self)", f"{TANH}    def relu(self)"),
            ("z.relu() if", "z.tanh() if"),
        ),
        1000,
    ),
    "`backward` in other words": (
        (("reversed(children_first(self))", "children_first(self)[::-1]"),),
        1000,
    ),
    "a wrong slope in `log`": ((("(1 / x,)", "(x,)"),), 1000),
    "a wrong slope in `*`": ((("(b.data, a.data)", "(b.data, 2 * a.data)"),), 1000),
    "a wrong slope in `+`": ((("(1, 1)", "(1, 0.9)"),), 1000),
    "a wrong `backward`": ((("child.grad +=", "child.grad ="),), 60),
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
        losses = (line for line in process.stdout or () if line.startswith(b"loss"))
        assert len(list(islice(losses, STEPS_ALONE))) == STEPS_ALONE
        process.kill()


def saves(file: Path) -> Iterator[float]:
    """Seconds from each save to the repainted slide, by the clock."""
    original = shipped_program().text
    file.write_text(original, "utf-8")
    with server("--program", str(file)) as port, sync_playwright() as playwright:
        path = chromium.find(playwright.chromium.executable_path)
        page = playwright.chromium.launch(executable_path=path, args=chromium.OFFLINE).new_page()
        page.goto(f"http://127.0.0.1:{port}/slides/one-head")
        for save in range(SAVES):
            time.sleep(2 + save / 37)  # to type, and to fall out of step with the page's looks
            scale, saved_at = f"/ {save + 3}.125", time.time()
            file.write_text(original.replace("/ head_dim**0.5", scale), "utf-8")
            yield page.evaluate(PAINTED, scale) / 1000 - saved_at


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "mine.py")
        times = list(saves(file))
        yield Row(
            f"A save to the repainted slide, slowest of {SAVES}",
            max(times),
            "median",
            median(times),
        )
        for name, (edits, steps) in CASES.items():
            file.write_text(shipped_program().edited(edits).text, "utf-8")
            ours = cpu_seconds(train, "--program", file, "--recipe", "gist", "--steps", steps)
            alone = cpu_seconds(run_alone, file) / STEPS_ALONE
            yield Row(f"gpt.py with {name}, a step of one name", ours / steps, "alone", alone)
    yield Row("`train --program gelu`, the whole command", cpu_seconds(train, "--program", "gelu"))
