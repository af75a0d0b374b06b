"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "microgpt_talk"]


class Row(NamedTuple):
    what: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float = 0

    def __str__(self) -> str:
        cells = [self.what, duration(self.seconds) if self.seconds else "", "", ""]
        if self.baseline_seconds:
            cells[2] = f"{self.baseline}: {duration(self.baseline_seconds)}"
            ratio = self.seconds / self.baseline_seconds
            cells[3] = f"{ratio:.2f}×" if ratio >= 0.1 else f"1/{1 / ratio:.0f}"
        return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def p95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]


def timed(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def megabytes(pid: int, measure: str = "VmRSS") -> float:
    """Of a process and its children: VmRSS now, or VmHWM at their peak. Linux only."""
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    own = Path(f"/proc/{pid}/status").read_text().split(f"{measure}:")[1].split()[0]
    return int(own) / 1000 + sum(megabytes(int(child), measure) for child in children.split())


def get(connection: HTTPConnection, path: str) -> bytes:
    connection.request("GET", path)
    response = connection.getresponse()
    if response.status != 200:
        raise RuntimeError(f"{path}: {response.status}")
    return response.read()


def post(connection: HTTPConnection, path: str, body: object) -> None:
    connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
    connection.getresponse().read()


def peer(job: str) -> float:
    """0 where no environment with PyTorch has been named."""
    python = os.environ.get("PEERS_PYTHON")
    command = [python or "", str(Path(__file__).with_name("peers.py")), job]
    return float(subprocess.check_output(command, stderr=subprocess.DEVNULL)) if python else 0


@contextmanager
def process_and_port(*arguments: str) -> Iterator[tuple[int, int]]:
    """Starts a server with an empty data folder."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"MICROGPT_TALK_DATA": folder}
        command = [sys.executable, *arguments]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=environment
        ) as process:
            try:
                url = next(
                    word for word in next(iter(process.stdout or ())).split() if "://" in word
                )
                yield process.pid, int(url.rstrip("/").rsplit(":", 1)[1])
            finally:
                process.kill()


@contextmanager
def server(*options: str) -> Iterator[int]:
    """The real command. Gives its port."""
    with process_and_port(*COMMAND[1:], "--no-browser", "--port", "0", *options) as (_, port):
        yield port
