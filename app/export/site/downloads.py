"""The browser's Python and its libraries: fetched once by npm and pip, and checked at each use."""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from microgpt.errors import InputError

from ...store.storage import cache_folder

PYODIDE_VERSION = "314.0.8"
PYODIDE_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
WHEELS = Path(__file__).with_name("wheels.txt")
PIP_OPTIONS = (
    *("--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"),
    *("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"),
    "--platform=manylinux_2_28_x86_64",  # for MarkupSafe, which has no wheel without C
)
LINES_OF_AN_ERROR = 6


class Downloads(NamedTuple):
    pyodide: Path
    wheels: list[Path]


def downloads(say: Callable[[str], object]) -> Downloads:
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    wheels = {
        sha256: name
        for name, sha256 in re.findall(r"(\S+) --hash=sha256:(\w+)", WHEELS.read_text())
    }
    pyodide = f"pyodide@{PYODIDE_VERSION}"

    def fetch(pins: dict[str, str], what: str, command: Callable[[], Sequence[str]]) -> list[Path]:
        if not all(_is_intact(cache / sha256) for sha256 in pins):
            say(f"Fetching {what}, once…")
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                run(command(), f"fetch {what}", Path(scratch))
                for path in list(Path(scratch).iterdir()):
                    if (sha256 := _sha256(path)) in pins:
                        path.replace(cache / sha256)
            if wrong := [name for sha256, name in pins.items() if not _is_intact(cache / sha256)]:
                raise InputError(f"What came for {', '.join(wrong)} does not have the pinned hash.")
        return [cache / sha256 for sha256 in pins]

    [runtime] = fetch({PYODIDE_SHA256: pyodide}, pyodide, lambda: [program("npm"), "pack", pyodide])
    download = ["download", *PIP_OPTIONS, "--require-hashes", "-r", str(WHEELS)]
    return Downloads(runtime, fetch(wheels, "the browser’s libraries", lambda: _pip() + download))


def program(name: str) -> str:
    if path := shutil.which(name):
        return path
    source = "Python" if name.startswith("pip") else "Node.js"
    raise InputError(f"A site needs {name}, which comes with {source}. Install it, and try again.")


def run(command: Sequence[str], purpose: str, folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_words = "\n".join(done.stderr.strip().splitlines()[-LINES_OF_AN_ERROR:])
        raise InputError(f"Could not {purpose}:\n{last_words}")


def _pip() -> list[str]:
    """uv leaves pip out of its environments. Any other Python's will do."""
    return [sys.executable, "-m", "pip"] if find_spec("pip") else [program("pip3")]


def _is_intact(path: Path) -> bool:
    return path.is_file() and _sha256(path) == path.name


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
