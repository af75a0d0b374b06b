"""Real GPT-2, which may be absent, damaged, on its way, or ready. Nothing is downloaded unasked."""

import signal
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal

from microgpt.errors import InputError
from microgpt.gpt2 import pretrained
from microgpt.sampling.reader import Reader

from .. import extras
from ..server import worker

Status = Literal["not installed", "absent", "damaged", "downloading", "loading", "ready"]
POLL_SECONDS = 0.1
SECONDS_TO_TIDY_UP = 2


def require_libraries() -> None:
    if not pretrained.is_installed():
        raise InputError(f"GPT-2 needs two more libraries. Run: {extras.install_command('gpt2')}")


class Gpt2Source:
    def __init__(self, folder: Path | None = None) -> None:
        if folder:
            require_libraries()
            pretrained.check_folder(folder)
        self.folder = folder
        self.reader: Reader | None = None
        self.bytes_downloaded = 0.0
        self.trouble = ""  # it may name a path of this machine
        self._last_tried: list[object] = []
        self._busy: tuple[Status, threading.Thread] | None = None
        self._cancelled = threading.Event()
        self._lock = threading.RLock()

    def status(self) -> Status:
        """If the files are here, asking starts to load them."""
        with self._lock:
            if self.reader:
                return "ready"
            if self._busy and self._busy[1].is_alive():
                return self._busy[0]
            if not pretrained.is_installed():
                return "not installed"
            if not (folder := self.folder or pretrained.cached_folder()):
                return "absent"
            if self._last_tried == (stamps := _stamps(folder)):
                return "damaged"
            self._last_tried = stamps
            self._begin("loading", lambda: self._load(folder))
            return "loading"

    @property
    def next_command(self) -> str:
        """For the lecturer to run, while GPT-2 is not ready."""
        if pretrained.is_installed():
            return extras.python_command("microgpt_talk", "download", "gpt2")
        return extras.install_command("gpt2")

    def settle(self) -> None:
        """Waits for any loading, but not for a download."""
        if self.status() == "loading" and self._busy:
            self._busy[1].join()

    def download(self) -> None:
        require_libraries()
        with self._lock:
            if self.status() in ("absent", "damaged"):
                self.bytes_downloaded, self.folder = 0, None
                self._cancelled.clear()
                self._begin("downloading", self._download)

    def cancel(self) -> None:
        self._cancelled.set()
        if (busy := self._busy) and busy[0] == "downloading":
            busy[1].join()

    def _load(self, folder: Path) -> None:
        if not self.folder:  # a folder of the user's may hold other weights of the same shape
            pretrained.check_contents(folder)
        self.reader = pretrained.load(folder)

    def _download(self) -> None:
        """In a process, since nothing can stop a thread that waits on a dead connection."""
        ours, theirs = worker.CONTEXT.Pipe(duplex=False)
        process = worker.CONTEXT.Process(target=_download_and_report, args=(theirs,), daemon=True)
        with closing(theirs):
            process.start()
        try:
            with closing(ours), suppress(EOFError, BrokenPipeError):
                while not self._cancelled.is_set():
                    report = ours.recv() if ours.poll(POLL_SECONDS) else 0
                    if isinstance(report, str):
                        raise InputError(report)
                    self.bytes_downloaded += report
        finally:
            process.terminate()
            process.join(SECONDS_TO_TIDY_UP)
            process.kill()

    def _begin(self, status: Status, work: Callable[[], object]) -> None:
        def attempt() -> None:
            try:
                work()
            except InputError as error:
                self.trouble = str(error)

        self.trouble = ""
        self._busy = status, threading.Thread(target=attempt, daemon=True)
        self._busy[1].start()


def _stamps(folder: Path) -> list[object]:
    """These change when another program repairs a file."""
    paths = [folder / name for name in pretrained.FILES]
    return [(path, path.exists() and path.stat().st_mtime_ns) for path in paths]


def _download_and_report(pipe: Connection) -> None:
    """Sends counts of bytes, and the reason if it fails."""
    worker.settle_in()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the hub removes its half a file
    try:
        pretrained.download(pipe.send)
    except InputError as error:
        pipe.send(str(error))
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
