"""Reads the user's files again when one is saved. After a mistake, the last good talk stays."""

import sys
import threading
import traceback
from collections.abc import Callable
from typing import Protocol

from microgpt.errors import InputError
from microgpt.phrases import phrase

from ..lectures.faults import LectureError
from ..lectures.folder import Folder
from ..program_file import ProgramFile
from ..rendering.talk import Talk
from ..store.storage import printable

LOOK_SECONDS = 0.05
SETTLE_SECONDS = 0.03  # an editor may empty a file, or move it away, before it writes


class Watched(Protocol):
    @property
    def has_changed(self) -> bool: ...

    def read_into(self, talk: Talk) -> Talk: ...


class _LectureFolder:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    @property
    def has_changed(self) -> bool:
        return self._folder.has_changed

    def read_into(self, talk: Talk) -> Talk:
        from ..lectures.rehearsal import rehearsed

        self._folder = Folder(self._folder.lecture_file)
        try:
            return rehearsed(talk, self._folder)
        finally:
            for remark in self._folder.remarks:
                print(remark, file=sys.stderr)


class Watcher:
    def __init__(
        self,
        folder: Folder | None,
        program: ProgramFile | None,
        talk: Talk,
        publish: Callable[[Talk], None],
    ) -> None:
        self._talk, self._publish = talk, publish
        watched = (_LectureFolder(folder) if folder else None, program)
        self._faults: dict[Watched, list[str]] = {files: [] for files in watched if files}

    @property
    def faults(self) -> list[str]:
        return [fault for faults in self._faults.values() for fault in faults]

    def run(self, stopping: threading.Event) -> None:
        while self._faults and not stopping.wait(LOOK_SECONDS):
            for files in self._faults:
                if files.has_changed and not stopping.wait(SETTLE_SECONDS):
                    self.read(files)

    def read_again(self) -> None:
        for files in self._faults:
            self.read(files)

    def read(self, files: Watched) -> None:
        faults = []
        try:
            self._talk = files.read_into(self._talk)
        except LectureError as error:
            faults = [str(fault) for fault in error.faults]
        except InputError as error:
            faults = [printable(str(error))]
        except Exception as error:  # the next save must still be seen
            traceback.print_exc()
            faults = [
                printable(phrase("That save could not be read: %(error)s", error=repr(error)))
            ]
        self._publish(self._talk)
        self._faults[files] = faults
        for line in faults:
            print(line, file=sys.stderr)
