"""Training, through the command line and through the API that the page uses."""

import json
import runpy
import subprocess
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from microgpt.lists.bundled import bundled_names

from .timing import COMMAND, Row, get, peer, post, server, timed

YARDSTICK = Path(__file__).resolve().parents[2] / "shared" / "reference" / "yardstick.py"
DATA = Path(__file__).resolve().parents[1] / "microgpt" / "lists" / "data"


def train(*options: object) -> float:
    command = [*COMMAND, "train", "--json", *map(str, options)]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return float(json.loads(output)["train_seconds"])


def click_to_finished_curve(connection: HTTPConnection) -> None:
    post(connection, "/api/run", {"recipe": "gist"})
    if b'"finished"' not in get(connection, "/api/run/events"):
        raise RuntimeError("the run did not finish")


def run() -> Iterator[Row]:
    yardstick = runpy.run_path(str(YARDSTICK))["train"] if YARDSTICK.is_file() else None
    ours, bare = [], []
    for _ in range(9):  # in turns, so that both meet the same noise
        ours.append(train("--recipe", "gist"))
        bare.append(yardstick(list(bundled_names()))[1] if yardstick else 0)
    yield Row("`gist`, 1,000 steps", median(ours), "bare NumPy loop", median(bare))
    yield Row("`train --recipe gist`, the whole command", timed(train, "--recipe", "gist"))
    with server() as port:
        connection = HTTPConnection("127.0.0.1", port)
        get(connection, "/parts/trainer")
        time.sleep(3)  # while someone reads the dialog
        clicks = [timed(click_to_finished_curve, connection) for _ in range(5)]
        yield Row("`gist`, from the first click to the finished curve", clicks[0])
        yield Row("`gist`, the same on later clicks", median(clicks[1:]))
    readable = train("--recipe", "gist", "--engine", "python", "--steps", 10) / 10
    yield Row("`gist`, a step in pure Python", readable)
    yield Row("`talk`, a step of 64 names", train("--steps", 3000) / 3000, "PyTorch", peer("talk"))
    chinese = train(DATA / "jin-yong.txt", "--recipe", "gist", "--layers", 2, "--steps", 15_000)
    yield Row("Two layers on the Jin Yong list, 15,000 steps", chinese)
    tiny = train(DATA / "names.txt", "--recipe", "tiny-gpt", "--steps", 100) / 100
    yield Row("`tiny-gpt`, a step", tiny, "PyTorch", peer("tiny-gpt"))
