"""The file that the command line names as the program. No other code is ever read as one."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from microgpt.edited.reading import OWN_FILE, program_at
from microgpt.errors import InputError
from microgpt.phrases import joined
from microgpt.tracing.faults import ProgramError
from microgpt.tracing.program import Program, shipped_program

from .lectures.faults import Fault, LectureError
from .lectures.folder import stamp_of
from .rendering.talk import Talk
from .store.storage import printable

if TYPE_CHECKING:
    from .trial import Trials

HEADING = "This program cannot be run as it is."
MOST_QUOTED = 120  # characters of a faulty line
SECONDS_A_TRIAL = 4.0  # gpt.py needs a twentieth of this


class ProgramFile:
    def __init__(self, path: Path | None = None) -> None:
        """By default the package's own gpt.py, which someone may edit just as well."""
        self.path = path or OWN_FILE
        self._stamp = stamp_of(self.path)
        self.trials: Trials | None = None  # the processes that try its saves

    @property
    def has_changed(self) -> bool:
        return stamp_of(self.path) != self._stamp

    def close(self) -> None:
        if self.trials:
            self.trials.close()

    def read_into(self, talk: Talk) -> Talk:
        """The talk, on the file as it now is. A `LectureError` says what is wrong with it."""
        self._stamp = stamp_of(self.path)
        try:
            program = program_at(self.path)
        except InputError as error:
            raise LectureError([Fault(self.path, None, error.args[0])], HEADING) from error
        if not program.is_edited:
            program = shipped_program()
        elif program != talk.program and (fault := self._try_out(program, talk)):
            raise LectureError([self._quoted(program, fault)], HEADING) from fault
        return replace(talk, program=program, program_name=printable(self.path.name))

    def _try_out(self, program: Program, talk: Talk) -> ProgramError | None:
        from microgpt.edited.vetting import fault_of, sizes_for

        from .trial import Trials

        self.trials = self.trials or Trials("microgpt.edited.vetting")
        work = partial(fault_of, program.text, sizes_for(talk.library.get(None)))
        try:
            with self.trials.borrowed() as trial:
                return trial.run(work, SECONDS_A_TRIAL)
        except ProgramError as error:
            return error

    def _quoted(self, program: Program, error: ProgramError) -> Fault:
        lines = program.text.split("\n")[error.line - 1 : error.line] if error.line else []
        quoted = [f"    {line.strip()[:MOST_QUOTED]}" for line in lines]
        return Fault(self.path, error.line, joined("\n", [error.reason, *quoted]))


def with_program(talk: Talk, path: Path | None) -> Talk:
    """For a command that reads it once."""
    with closing(ProgramFile(path)) as file:
        return file.read_into(talk)
