"""A lecture's folder. Every file is read through here, so none comes from outside it."""

import hashlib
import os
import stat
from pathlib import Path

from microgpt.errors import InputError
from microgpt.phrases import phrase

from ..rendering.lecture import Picture
from .faults import Fault, LectureError

MOST_TEXT_BYTES = 100_000
MOST_LINES = 2000
MOST_BYTES = 100_000_000  # of all the files together

Stamp = tuple[int, int, int] | None


class Folder:
    def __init__(self, lecture_file: Path) -> None:
        self.lecture_file, self.path = lecture_file, lecture_file.parent
        self.pictures: dict[str, Picture] = {}  # those that a slide names
        self.remarks: list[Fault] = []  # what is amiss, but does not stop the lecture
        self._stamps: dict[Path, Stamp] = {}
        self._sizes: dict[Path, int] = {}
        self._digest = hashlib.sha256()

    @property
    def edition(self) -> str:
        return self._digest.hexdigest()[:16]

    @property
    def has_changed(self) -> bool:
        """Whether a file that was asked for has since been saved, made or deleted."""
        return any(stamp_of(path) != stamp for path, stamp in self._stamps.items())

    @property
    def files(self) -> list[Path]:
        """Those that were read, as the lecture names them."""
        return [path for path in self._stamps if Path(os.path.realpath(path)) in self._sizes]

    def has(self, path: Path) -> bool:
        return self._stamps.setdefault(path, stamp_of(path)) is not None

    def read(self, path: Path, most: int) -> bytes:
        if not self.has(path):
            raise InputError(phrase("There is no file %(path)s.", path=path))
        real, home = (Path(os.path.realpath(each)) for each in (path, self.path))
        if path != self.lecture_file and not real.is_relative_to(home):
            raise InputError(
                phrase("%(path)s lies outside the lecture’s folder. Copy it in.", path=path)
            )
        try:
            if not stat.S_ISREG(real.stat().st_mode):
                raise InputError(phrase("%(path)s is not a file.", path=path))
            with real.open("rb") as file:
                content = file.read(most + 1)
        except OSError as error:
            raise InputError(
                phrase("Cannot read %(path)s: %(reason)s.", path=path, reason=error.strerror)
            ) from error
        if len(content) > most:
            raise InputError(
                phrase(
                    "%(path)s is too large: the limit is %(most)s kB.",
                    path=path,
                    most=format(most // 1000, ","),
                )
            )
        self._sizes[real] = len(content)
        if sum(self._sizes.values()) > MOST_BYTES:
            raise InputError(
                phrase("A lecture’s files may have %(most)s MB in all.", most=MOST_BYTES // 10**6)
            )
        self._digest.update(hashlib.sha256(content).digest())
        return content

    def text(self, path: Path) -> str:
        content = self.read(path, MOST_TEXT_BYTES).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if content.count(b"\n") > MOST_LINES:
            raise InputError(
                phrase(
                    "%(path)s is too long: the limit is %(most)s lines.",
                    path=path,
                    most=format(MOST_LINES, ","),
                )
            )
        try:
            return content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            fault = Fault(path, line, phrase("This is not UTF-8. Save the file as UTF-8."))
            raise LectureError([fault]) from error


def stamp_of(path: Path) -> Stamp:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
