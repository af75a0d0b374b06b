"""An edited program beside the original, and which of the original's lines no longer hold."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..tracing.edits import Change, alignment
from ..tracing.program import Program
from ..tracing.source import Line

# Figures redo the work of these, so a line that uses an edited one is as good as edited itself.
ARITHMETIC = {"add", "dot", "linear", "c", "w", "head_dim", "cut"}
HARMLESS = ("print(", "assert ", "if ", "elif ", "else:", "for ", "pass", "import ", "from ", '"')


class Row(NamedTuple):
    """A line of the edited file, or one that it has lost."""

    line: Line
    change: Change | None = None
    is_removed: bool = False


class Comparison:
    """Unless it says otherwise, a line's number is the one that it has in the original."""

    def __init__(self, program: Program) -> None:
        self._program, self._original = program, program.original.source
        self.rows: list[Row] = []
        self.changes: list[Change] = []
        self._places: dict[int, int] = {}  # of each line of code, among the rows
        self._at: dict[int, list[Change]] = defaultdict(list)  # what has changed that line
        self._between: list[tuple[int, int, Change]] = []  # new steps, and the lines around them
        self._under: dict[int, list[Change]] = defaultdict(list)  # in a helper that it calls
        self._align()
        self._spread()

    def excerpt(self, first: str, last: str | None = None) -> tuple[list[Row], set[int]]:
        """What has become of `Source.excerpt`'s lines, and their numbers."""
        lines = self._original.excerpt(first, last)
        start, stop = self._place_of(lines[0]), self._place_of(lines[-1]) + 1
        while start and self._belongs_with(start - 1, start):
            start -= 1
        while stop < len(self.rows) and self._belongs_with(stop, stop - 1):
            stop += 1
        return self.rows[start:stop], {line.number for line in lines}

    def lines_named(self, excerpts: Collection[str]) -> set[int]:
        return {line.number for name in excerpts for line in self._original.excerpt(name)}

    def called_in(self, excerpt: str) -> list[str]:
        """The program's own functions that those lines now call."""
        lines = [row.line for row in self.excerpt(excerpt)[0] if not row.is_removed]
        functions = {node.name for node in self._program.source.top_level}
        return [name for name in _names_in(lines) if name in functions]

    def gains_a_matrix(self, excerpt: str) -> bool:
        """Whether what has replaced those lines reads more weights than they did."""
        changes = self.changing(self.lines_named([excerpt]))
        return any(_lookups(change.added) > _lookups(change.removed) for change in changes)

    def _place_of(self, line: Line) -> int:
        """Among the rows. A comment goes by the code below it."""
        place = self._places[min(n for n in self._places if n >= line.number)]
        is_comment_above = place and self.rows[place - 1].line.text.startswith("#")
        return place - 1 if is_comment_above and not line.is_code else place

    def around(self, changes: Collection[Change]) -> list[list[Row]]:
        """Each with a line on either side."""
        found: list[list[Row]] = []
        for change in changes:
            own = next(other for other in self.changes if other.numbers == change.numbers)
            places = [i for i, row in enumerate(self.rows) if row.change is own]
            found.append(self.rows[max(places[0] - 1, 0) : places[-1] + 2])
        return found

    def changing(self, numbers: Collection[int]) -> list[Change]:
        """The changes after which a figure of these lines would be untrue."""
        found = [change for number in numbers for change in self._at.get(number, ())]
        found += [change for a, b, change in self._between if a in numbers and b in numbers]
        return [change for change in self.changes if change in found]

    def touching(self, numbers: Collection[int]) -> list[Change]:
        """Those, and the changes after which only words about these lines might be."""
        found = [change for number in numbers for change in self._under.get(number, ())]
        found += self.changing(numbers)
        used = self._program.changed & {n for change in found for n in _names_in(change.added)}
        found += [c for c in self.changes if any(line.function in used for line in c.added)]
        return [change for change in self.changes if change in found]

    def lines_between(self, names: Collection[str]) -> set[int]:
        """The lines of `gpt()` that make one of these variables from another, or from a matrix."""
        found, x = set(), "x"
        for site in self._program.original.gpt_sites.values():
            lines = self._original.statement_at(site.line)
            used = {x if name == "x" else name for name in _names_in(lines, skip=1)}
            if site.label in names and not used.isdisjoint(names):
                found |= {line.number for line in lines}
            x = site.label if site.variable == "x" else x
        return found

    def _belongs_with(self, place: int, neighbour: int) -> bool:
        """The rest of a change does, and so does a new line next to an excerpt."""
        row, other = self.rows[place], self.rows[neighbour]
        if row.change is None:
            return False
        is_new_step = not row.change.removed and row.line.function == other.line.function
        return row.change is other.change or is_new_step

    def _align(self) -> None:
        lines, shown, previous = self._program.source.lines, 0, 0
        for is_same, change in alignment(self._program, self._program.original):
            removed, added = change
            if added:
                self.rows += map(Row, lines[shown : added[0].number - 1])
                shown = added[0].number - 1
            if not is_same:
                self.changes.append(change)
                self._blame(change, previous)
                for line in removed:
                    self._places[line.number] = len(self.rows)
                    self.rows.append(Row(line, change, is_removed=True))
            for index, line in enumerate(added):
                self.rows += map(Row, lines[shown : line.number - 1])
                if is_same:
                    self._places[removed[index].number] = len(self.rows)
                self.rows.append(Row(line, None if is_same else change))
                shown = line.number
            previous = removed[-1].number if removed else previous
        self.rows += map(Row, lines[shown:])

    def _blame(self, change: Change, previous: int) -> None:
        """`previous` is the line of code before it."""
        source = self._program.source
        numbers = [line.number for line in change.removed]
        for line in change.added:
            first = source.statement_at(line.number)[0]
            if not change.removed and first.number < change.added[0].number:
                numbers.append(previous)  # it goes on with that statement
            elif first is line and not line.text.startswith(HARMLESS):
                numbers += self._overruled_by(line, change, previous)
        if self._original.excerpt("return logits")[0].number in numbers:
            numbers.append(self._program.original.gpt_sites["logits"].line)
        for number in numbers:
            for line in self._original.statement_at(number):
                self._at[line.number].append(change)

    def _overruled_by(self, line: Line, change: Change, previous: int) -> list[int]:
        """The lines that made a variable which this new line makes again, or alters."""
        name = line.pieces[0].text
        old = [s for s in self._original.sites if (s.function, s.variable) == (line.function, name)]
        if old and (line.function, name) != ("gpt", "x"):
            return [site.line for site in old]
        is_new_variable = not old and any(s.line == line.number for s in self._program.source.sites)
        if not (is_new_variable or change.removed):
            following = next((n for n in self._code_numbers() if n > previous), 0)
            self._between.append((previous, following, change))
        return []

    def _code_numbers(self) -> list[int]:
        return [line.number for line in self._original.lines if line.is_code]

    def _spread(self) -> None:
        """From an edited helper, or a size, to the lines that use it."""
        helpers = [n for n in self._original.top_level if isinstance(n, ast.FunctionDef)]
        edited: dict[str, list[Change]] = {}
        for helper in helpers:  # each is defined after those that it calls
            numbers = range(helper.lineno, (helper.end_lineno or 0) + 1)
            own = [c for c in self.changes if helper.name in self._program.changed]
            own = [c for c in own if _is_in(c, helper.name, numbers)] or own
            for number in numbers:
                self._at[number] += own
            self._pass_on(edited, numbers)
            if found := self.touching(numbers):
                edited[helper.name] = found
        for site in self._original.sites:
            if site.function == "gpt" and site.variable in ARITHMETIC:
                edited[site.variable] = self.changing([site.line])
        methods = [line.number for line in self._original.lines if line.indent < line.file_indent]
        self._pass_on(edited, methods)

    def _pass_on(self, edited: dict[str, list[Change]], numbers: Collection[int]) -> None:
        for number in numbers:
            line = self._original.lines[number - 1]
            for name in edited.keys() & set(_names_in([line])):
                if line.function == "gpt" or name in self._program.original.definitions:
                    (self._at if name in ARITHMETIC else self._under)[number] += edited[name]


def _is_in(change: Change, function: str, numbers: range) -> bool:
    return any(line.number in numbers for line in change.removed) or any(
        line.function == function for line in change.added
    )


def _lookups(lines: list[Line]) -> int:
    return sum(name in ("w", "state_dict") for name in _names_in(lines))


def _names_in(lines: list[Line], skip: int = 0) -> Iterator[str]:
    """Of variables, functions and matrices."""
    for text, style in [piece for line in lines for piece in line.pieces][skip:]:
        if style in ("name", "string"):
            yield text.strip('".')


@lru_cache(maxsize=16)
def comparison_of(program: Program) -> Comparison:
    return Comparison(program)
