"""Real GPT-2, which may be absent, damaged, on its way, or ready."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from microgpt.errors import InputError
from microgpt.gpt2 import pretrained
from microgpt.sampling.reader import Reader

from .. import extras

Status = Literal["not installed", "absent", "damaged", "downloading", "loading", "ready"]


def require_libraries() -> None:
    if not pretrained.is_installed():
        raise InputError(f"GPT-2 needs two more libraries. Run: {extras.install_command('gpt2')}")


class Gpt2Source:
    is_recorded = False  # an exported site has only what GPT-2 made of a few prompts

    def __init__(self, folder: Path | None = None) -> None:
        if folder:
            require_libraries()
            pretrained.check_folder(folder)
        self.folder = folder
        self.reader: Reader | None = None
        self.bytes_downloaded = 0.0
        self.trouble = ""  # it may name a path of this machine
        self._last_tried: list[object] = []
        self._busy: Status | None = None
        self._lock = threading.RLock()

    def status(self) -> Status:
        """If the files are here, asking loads them."""
        with self._lock:
            if self.reader:
                return "ready"
            if self._busy:
                return self._busy
            if not pretrained.is_installed():
                return "not installed"
            if not (folder := self.folder or pretrained.cached_folder()):
                return "absent"
            if self._last_tried == (stamps := _stamps(folder)):
                return "damaged"
            self._last_tried = stamps
            self._begin("loading", lambda: self._load(folder))
            return self.status()

    @property
    def next_command(self) -> str:
        """For the lecturer to run, while GPT-2 is not ready."""
        if pretrained.is_installed():
            return extras.python_command("microgpt_talk", "download", "gpt2")
        return extras.install_command("gpt2")

    def settle(self) -> None:
        """Returns once the files, if they are here, have been loaded."""
        self.status()

    def _begin(self, status: Status, work: Callable[[], object]) -> None:
        self.trouble, self._busy = "", status
        self._run(work)

    def _run(self, work: Callable[[], object]) -> None:
        try:
            work()
        except InputError as error:
            self.trouble = str(error)
        finally:
            self._busy = None

    def _load(self, folder: Path) -> None:
        if not self.folder:  # a folder of the user's may hold other weights of the same shape
            pretrained.check_contents(folder)
        self.reader = pretrained.load(folder)


def _stamps(folder: Path) -> list[object]:
    """These change when another program repairs a file."""
    paths = [folder / name for name in pretrained.FILES]
    return [(path, path.exists() and path.stat().st_mtime_ns) for path in paths]
