"""A long list, a large vocabulary and the largest model: time and peak memory. Linux only."""

import random
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import quote

from microgpt.lists.bundled import bundled_names
from microgpt_talk import shipped

from .timing import COMMAND, Row, get, megabytes, process_and_port, timed

Cost = tuple[float, float]  # seconds, megabytes
# A child's peak counts its parent's size, so the parent must be a small process.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def command_cost(*words: object) -> Cost:
    command = [sys.executable, "-c", METER, *COMMAND, *map(str, words)]
    seconds, memory = subprocess.check_output(command, stderr=subprocess.DEVNULL).split()
    return float(seconds), float(memory)


def typing_cost(model: Path, names: Sequence[str]) -> Cost:
    """One more letter on the typical slide, and the server once every slide has been typed on."""
    options = ("--no-browser", "--port", "0", "--model", str(model))
    with process_and_port(*COMMAND[1:], *options) as (pid, port):
        connection, unused = HTTPConnection("127.0.0.1", port), iter(names)
        medians = []
        for entry in shipped.lecture().entries:
            if not entry.slide.facts.is_slow:
                typed = [name[:end] for name in (next(unused), next(unused)) for end in (1, 2, 3)]
                paths = [f"/parts/slides/{entry.slug}?prefix={quote(text)}" for text in typed]
                medians.append(median(timed(get, connection, path) for path in paths))
        return median(medians), megabytes(pid, "VmHWM")


def costs(names: Sequence[str]) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        path, model = Path(folder, "names.txt"), Path(folder, "model.safetensors")
        path.write_text("\n".join(names), "utf-8")
        return {
            "`data`": command_cost("data", path),
            "`train`": command_cost("train", path, "--steps", 200, "--out", model),
            "One more letter": typing_cost(model, [name for name in names if len(name) > 2]),
        }


def largest_model(rng: random.Random) -> Iterator[Row]:
    """One viewer opens every slide with the longest prefix, while another types on `talk`."""
    names = ["".join(rng.choices(string.ascii_lowercase, k=64)) for _ in range(2000)]
    size = ("--layers", 8, "--heads", 16, "--width", 128, "--steps", 2, "--batch", 1)
    with tempfile.TemporaryDirectory() as folder:
        path, model = Path(folder, "names.txt"), Path(folder, "model.safetensors")
        path.write_text("\n".join(names), "utf-8")
        command_cost("train", path, *size, "--out", model)
        options = ("--no-browser", "--port", "0", "--model", str(model))
        with process_and_port(*COMMAND[1:], *options) as (pid, port):

            def visit(path: str) -> float:
                return timed(get, HTTPConnection("127.0.0.1", port), path)

            def visit_everything() -> float:
                for entry in shipped.lecture().entries:
                    if not entry.slide.facts.is_slow:
                        visit(f"/parts/slides/{entry.slug}?prefix={names[0]}")
                return visit(f"/parts/inspector?var=logits&cell=0&prefix={names[0]}")

            with ThreadPoolExecutor(1) as viewer:
                visit("/parts/slides/mlp?model=talk")
                click, waits = viewer.submit(visit_everything), []
                while not click.done():
                    waits.append(
                        visit(f"/parts/slides/mlp?model=talk&prefix={rng.choice(names)[:2]}")
                    )
                    time.sleep(0.05)
            memory = megabytes(pid, "VmHWM")
    yield Row(f"A click, 8 layers × 16 heads × 128 wide ({memory:.0f} MB)", click.result())
    yield Row("The slowest key on `talk`, beside that model", max(waits), "median", median(waits))


def run() -> Iterator[Row]:
    rng, names = random.Random(0), bundled_names()

    def written_with(letters: int) -> list[str]:
        alphabet = [chr(0x4E00 + i) for i in range(letters)]
        return ["".join(rng.choices(alphabet, k=3)) for _ in range(20_000)]

    longer = [name + rng.choice(names)[:2] for name in names * 10]
    for size, large, usual_size, usual in [
        ("320,000 names", longer, "32,000", [*names]),
        ("9,000 characters", written_with(9000), "900", written_with(900)),
    ]:
        before = costs(usual)
        for what, (seconds, memory) in costs(large).items():
            usual_seconds, usual_memory = before[what]
            label = f"{what}, {size} ({memory:.0f} MB against {usual_memory:.0f})"
            yield Row(label, seconds, usual_size, usual_seconds)
    yield from largest_model(rng)
