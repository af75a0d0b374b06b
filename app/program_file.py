"""The file that the command line names as the program. No other code is ever read as one."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from microgpt.phrases import joined
from microgpt.tracing.faults import ProgramError
from microgpt.tracing.program import Program, shipped_program

from .lectures.faults import Fault, LectureError
from .lectures.folder import Folder
from .rendering.talk import Talk
from .store.storage import printable

HEADING = "This program cannot be run as it is."
MOST_QUOTED = 120  # characters of a faulty line


class ProgramFile:
    def __init__(self, path: Path | None = None) -> None:
        """By default the package's own gpt.py, which someone may edit just as well."""
        self.path = path or Path(str(files("microgpt") / "gpt.py"))
        self._folder = Folder(self.path)

    @property
    def has_changed(self) -> bool:
        return self._folder.has_changed

    def read_into(self, talk: Talk) -> Talk:
        """The talk, on the file as it now is. A `LectureError` says what is wrong with it."""
        self._folder = Folder(self.path)
        try:
            text = self._folder.text(self.path).replace("\r", "\n")
        except LectureError as error:
            raise LectureError(error.faults, HEADING) from error
        program = Program(text if text.endswith("\n") else text + "\n")
        if not program.is_edited:
            program = shipped_program()
        else:
            from microgpt.edited.vetting import vet

            try:
                vet(program, talk.library.get(None))
            except ProgramError as error:
                raise LectureError([self._fault(program, error)], HEADING) from error
        return replace(talk, program=program, program_name=printable(self.path.name))

    def _fault(self, program: Program, error: ProgramError) -> Fault:
        lines = program.text.split("\n")[error.line - 1 : error.line] if error.line else []
        quoted = [f"    {line.strip()[:MOST_QUOTED]}" for line in lines]
        return Fault(self.path, error.line, joined("\n", [error.reason, *quoted]))
