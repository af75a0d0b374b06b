"""What an exercise is, and how its file is made from the present text of gpt.py."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from types import ModuleType

from microgpt.phrases import Phrase
from microgpt.store.caches import cached_property
from microgpt.tracing.program import Edits, Program, shipped_program
from microgpt.tracing.source import Line

GAP = "raise NotImplementedError  # your code here"
LINES_AROUND = 4


@dataclass(frozen=True)
class Exercise:
    """In its words, `backticks` mark code."""

    name: str
    slide: str  # the one that shows it
    title: Phrase
    task: Phrase
    hints: tuple[Phrase, ...]  # each gives more away
    check: Callable[[ModuleType, Random], None]  # one round. It raises WrongAnswerError
    cut: tuple[str, str] | None = None  # the first and last excerpt that the gap replaces
    edits: Edits = ()  # made after the cut. Without a cut, they bring the gap

    @cached_property
    def start(self) -> Program:
        """What the student is given."""
        program = _with_gap(shipped_program(), *self.cut) if self.cut else shipped_program()
        return program.edited(self.edits)

    @property
    def gap_line(self) -> int:
        return self.start.text.partition(GAP)[0].count("\n") + 1

    @property
    def around_the_gap(self) -> list[Line]:
        """The nearest lines of its function."""
        lines = self.start.source.lines
        gap = lines[self.gap_line - 1]
        near = lines[gap.number - 1 - LINES_AROUND : gap.number + LINES_AROUND]
        return [line for line in near if line.function == gap.function]


def _with_gap(program: Program, first: str, last: str) -> Program:
    cut, lines = program.source.excerpt(first, last), program.text.split("\n")
    start, stop = cut[0].number - 1, cut[-1].number
    indent = lines[start].removesuffix(lines[start].lstrip())
    return Program("\n".join([*lines[:start], indent + GAP, *lines[stop:]]))
