"""Reads the lecturer's files again when one is saved. After a mistake, the last good talk stays."""

import sys
import threading
import traceback
from collections.abc import Callable

from microgpt.errors import InputError
from microgpt.phrases import phrase

from ..lectures.faults import LectureError
from ..lectures.folder import Folder
from ..rendering.talk import Talk
from ..store.storage import printable

LOOK_SECONDS = 0.2
SETTLE_SECONDS = 0.05  # an editor may empty a file, or move it away, before it writes


class Watcher:
    def __init__(self, folder: Folder, talk: Talk, publish: Callable[[Talk], None]) -> None:
        self._folder, self._talk, self._publish = folder, talk, publish
        self.faults: list[str] = []

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(LOOK_SECONDS):
            if self._folder.has_changed and not stopping.wait(SETTLE_SECONDS):
                self.read_again()

    def read_again(self) -> None:
        from ..lectures.rehearsal import rehearsed

        self._folder = folder = Folder(self._folder.lecture_file)
        try:
            self._talk = rehearsed(self._talk, folder)
        except LectureError as error:
            self.faults = [str(fault) for fault in error.faults]
        except InputError as error:
            self.faults = [printable(str(error))]
        except Exception as error:  # the next save must still be seen
            traceback.print_exc()
            self.faults = [
                printable(phrase("The lecture could not be read: %(error)s", error=repr(error)))
            ]
        else:
            self._publish(self._talk)
            self.faults = []
        for line in [*self.faults, *folder.remarks]:
            print(line, file=sys.stderr)
