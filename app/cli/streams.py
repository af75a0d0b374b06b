"""Standard output and error, for a command whose reader has gone or whose disk is full."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from microgpt.errors import InputError


class GuardedStream:
    def __init__(self, stream: TextIO, is_essential: bool) -> None:
        self.stream, self.is_essential = stream, is_essential

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        with self._guard():
            self.stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guard():
            self.stream.flush()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes once more as it exits, and would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())
            if self.is_essential and isinstance(error, BrokenPipeError):
                raise
            if self.is_essential:
                raise InputError(f"Could not write the output: {error.strerror}.") from error


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Losing the output ends a command. Losing its remarks and progress bar does not."""
    output: Any = GuardedStream(sys.stdout, is_essential=True)
    remarks: Any = GuardedStream(sys.stderr, is_essential=False)
    with redirect_stdout(output), redirect_stderr(remarks):
        yield
