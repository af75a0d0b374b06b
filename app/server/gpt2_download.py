"""GPT-2 on a server: it loads while slides go on, and is downloaded when the lecturer asks."""

import signal
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from microgpt.errors import InputError
from microgpt.gpt2 import pretrained

from ..store.gpt2_source import Gpt2Source, require_libraries
from . import worker

POLL_SECONDS = 0.1
SECONDS_TO_TIDY_UP = 2


class BackgroundGpt2(Gpt2Source):
    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(folder)
        self._thread: threading.Thread | None = None
        self._cancelled = threading.Event()

    def settle(self) -> None:
        """Waits for any loading, but not for a download."""
        if self.status() == "loading" and self._thread:
            self._thread.join()

    def download(self) -> None:
        require_libraries()
        with self._lock:
            if self.status() in ("absent", "damaged"):
                self.bytes_downloaded, self.folder = 0, None
                self._cancelled.clear()
                self._begin("downloading", self._download)

    def cancel(self) -> None:
        self._cancelled.set()
        if self._busy == "downloading" and self._thread:
            self._thread.join()

    def _run(self, work: Callable[[], object]) -> None:
        self._thread = threading.Thread(target=super()._run, args=(work,), daemon=True)
        self._thread.start()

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


def _download_and_report(pipe: Connection) -> None:
    """Sends counts of bytes, and the reason if it fails."""
    worker.settle_in()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the hub removes its half a file
    try:
        pretrained.download(pipe.send)
    except InputError as error:
        pipe.send(str(error))
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
