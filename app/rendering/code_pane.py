"""The code beside a figure: real lines, in which each variable carries its present value."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.tracing.source import ExcerptError, Line, Source, source_of

from ..languages.language import ENGLISH, Language
from .escaping import as_markup, escaped
from .formats import summary
from .source import line_html, pieces_html, too_wide
from .vec import Vec
from .view import View

if TYPE_CHECKING:
    from microgpt.edited.comparison import Row
    from microgpt.tracing.edits import Change

Variables = Mapping[str, Any]

# The variables of `gpt()` that no assignment of their own records.
ARGUMENTS: dict[str, Callable[[View], object]] = {
    "token_id": lambda view: view.token.id,
    "pos_id": lambda view: view.position,
    "keys": lambda view: view.step.keys[view.layer],
    "values": lambda view: view.step.values[view.layer],
    "w": lambda view: phrase("state_dict: %(count)s matrices", count=len(view.model.weights)),
    "li": lambda view: view.layer,
    "h": lambda view: view.head,
}


class Binding(NamedTuple):
    address: str  # shared with the part of the figure that draws it
    value: Any
    query: str | None = None  # None if the inspector has nothing to add
    cell: int | None = None  # if the value is one cell of a variable


class CodePane:
    """One slide's pane. Its template calls `show` and `lit`, from the top down.

    Variables of `gpt()` take their values from the trace. A figure supplies the others, as
    `{"name": value}`, or as `{"function.name": value}` where the name alone would be unclear.
    """

    def __init__(
        self, view: View, variables: Variables | None = None, *, language: Language = ENGLISH
    ) -> None:
        self._language = language
        self._view, self._variables, self._source = view, variables or {}, view.program.source
        self._sites = {site.variable: site for site in view.program.gpt_sites.values()}
        supplied = [key.rpartition(".")[2] for key in self._variables]
        self._known = {"x", *self._sites, *ARGUMENTS, *vars(view.config), *supplied}
        self._previous: tuple[str, int] | None = None
        self._attributes: dict[tuple[str | None, ...], str] = {}
        self.files: list[str] = []
        self._shown: set[Line] = set()  # of a diff
        self._comparison = view.comparison if view.program.is_edited else None
        if self._comparison:
            self._usage, self._view = view.usage, view.unnoted()

    def show(self, first: str, last: str | None = None, *, module: str = "") -> Markup:
        if self._comparison and not module:
            return self._edited(first, last, on=False, is_about=False)
        return self.lit(first, last, module=module, on=False)

    def lit(
        self,
        first: str,
        last: str | None = None,
        *,
        module: str = "",
        on: bool = True,
        caller: Callable[[], str] | None = None,
    ) -> Markup:
        """Lines of the program, or of one of the package's modules: see `Source.excerpt`.

        In a `{% call %}`, the body becomes a note under the lines.
        """
        if self._comparison and not module:
            return self._edited(first, last, on=on, is_about=True, caller=caller)
        source = source_of(module) if module else self._source
        lines = source.excerpt(first, last)
        if module and (wide := too_wide(lines)):
            raise ExcerptError(f"line {wide[0]} of {source.file_name} is too wide for the pane")
        return self._excerpt(lines, source, on, caller)

    def window(self, first: int, last: int, lit: int) -> Markup:
        """Lines of gpt.py by number, with the statement at `lit` lit."""
        lines, statement = self._source.lines, self._source.statement_at(lit)
        start, stop = statement[0].number, statement[-1].number
        pieces = [
            (lines[first - 1 : start - 1], False),
            (statement, True),
            (lines[stop:last], False),
        ]
        return Markup().join(self._excerpt(part, self._source, on) for part, on in pieces if part)

    def until(self, first: str | None, following: str | None) -> Markup:
        """Every line of gpt.py from one excerpt up to another, blank ones too. `None`: the end."""
        lines = self._source.lines
        start = self._source.excerpt(first)[0].number - 1 if first else 0
        stop = self._source.excerpt(following)[0].number - 1 if following else len(lines)
        while not lines[stop - 1].pieces:
            stop -= 1
        return as_markup("".join([self._line_html(x, x.file_indent) for x in lines[start:stop]]))

    def diff(self, changes: list[Change]) -> Markup:
        """Those of an edited program's changes that the pane has not yet shown."""
        assert self._comparison
        unseen = [c for c in changes if not self._shown.issuperset([*c.removed, *c.added])]
        self._previous = None
        return Markup().join(self._rows(rows) for rows in self._comparison.around(unseen))

    def whole_diff(self) -> Markup:
        assert self._comparison
        rows = self._comparison.rows
        return as_markup("".join([self._row_html(row, row.line.file_indent) for row in rows]))

    def fault(self, number: int) -> Markup:
        """The line at which an edited program failed, and some around it."""
        self.files.append(self._view.file_name)
        lines = [x for x in self._source.lines[max(number - 6, 0) : number + 3] if x.pieces]
        html = [line_html(x, x.indent, sign="faulty" * (x.number == number)) for x in lines]
        return as_markup(f'<div class="excerpt">{"".join(html)}</div>')

    def _edited(
        self,
        first: str,
        last: str | None,
        *,
        on: bool,
        is_about: bool,
        caller: Callable[[], str] | None = None,
    ) -> Markup:
        """An excerpt is found in the original, and shown as the edit left it."""
        assert self._comparison
        try:
            rows, numbers = self._comparison.excerpt(first, last)
        except ExcerptError:  # a lecturer's own slide, about a line of their own
            return self._excerpt(self._source.excerpt(first, last), self._source, on, caller)
        if is_about:
            self._usage.lines |= numbers
        return self._rows(rows, on, None if self._comparison.touching(numbers) else caller)

    def _rows(
        self, rows: list[Row], on: bool = False, caller: Callable[[], str] | None = None
    ) -> Markup:
        rows = [row for row in rows if row.line.pieces and row.line not in self._shown]
        self._shown.update(row.line for row in rows)
        code = "".join([self._row_html(row, row.line.indent) for row in rows])
        kept = [row.line for row in rows if not row.is_removed]
        return self._block(code, kept, self._source, on, caller)

    def _row_html(self, row: Row, indent: int) -> str:
        if row.is_removed:
            return line_html(row.line, indent, sign="removed")
        return self._line_html(row.line, indent, "added" if row.change else "")

    def _excerpt(
        self, lines: list[Line], source: Source, on: bool, caller: Callable[[], str] | None = None
    ) -> Markup:
        code = "".join([self._line_html(line, line.indent) for line in lines if line.pieces])
        return self._block(code, lines, source, on, caller)

    def _block(
        self,
        code: str,
        lines: list[Line],
        source: Source,
        on: bool,
        caller: Callable[[], str] | None,
    ) -> Markup:
        is_apart = False
        if lines:
            is_apart = self._previous not in (None, (source.module_name, lines[0].number - 1))
            self._previous = (source.module_name, lines[-1].number)
        name = self._view.file_name if source is self._source else source.file_name
        if name not in self.files:
            self.files.append(name)
        note = f'<p class="note">{caller()}</p>' if caller else ""
        classes = "excerpt" + " lit" * on + " apart" * is_apart
        return as_markup(f'<div class="{classes}">{code}{note}</div>')

    def _line_html(self, line: Line, indent: int, sign: str = "") -> str:
        html = list(pieces_html(line))
        for index, name in line.possible_variables:
            if (name in self._known or '"' in name) and (binding := self._bind(line, index)):
                # A variable is one tab stop, however often it appears.
                # The address alone would confuse a row with its matrix, or two functions' `a`.
                key = (line.function, name, binding.address)
                tab_index = -1 if key in self._attributes else 0
                if tab_index == 0:
                    self._attributes[key] = _attributes(binding, self._language)
                attributes = self._attributes[key]
                html[index] = f'<var {attributes} tabindex="{tab_index}">{html[index]}</var>'
        return line_html(line, indent, html, sign)

    def _bind(self, line: Line, index: int) -> Binding | None:
        try:
            return self._find(line, index)
        except InputError:
            if not self._comparison:
                raise
            return None  # an edited program did not reach that line

    def _find(self, line: Line, index: int) -> Binding | None:
        view, (name, style) = self._view, line.pieces[index]
        if style == "string":
            if line.module != self._source.module_name:
                return None
            matrix = view.matrix_name(name.strip('".').removeprefix('f"'))
            known = matrix in view.model.weights
            return _binding(matrix, view.vec(matrix)) if known else None
        if name in ("keys", "values") and index and line.pieces[index - 1].text.endswith("."):
            return None
        for key in (f"{line.function}.{name}", name):
            if key in self._variables:
                return _binding(name, self._variables[key])
        if line.function == "gpt" and (name == "x" or name in self._sites):
            return self._traced(name, line, is_target=index == 0)
        if line.function == "gpt" and name in ARGUMENTS:
            return Binding(name, ARGUMENTS[name](view))
        if line.module == self._source.module_name and name in vars(view.config):
            return Binding(name, vars(view.config)[name])
        return None

    def _traced(self, name: str, line: Line, is_target: bool) -> Binding | None:
        if name == "x":
            vec = self._x_at(line.number, is_target)
        elif line.number + is_target > (site := self._sites[name]).line:
            vec = self._view.vec(site.label)
        else:
            return None  # an edit assigns it again further down, and a trace keeps only the last
        value: Any = vec.values
        if isinstance(value, slice):
            cells = phrase("cells %(first)s to %(last)s", first=value.start, last=value.stop - 1)
            return Binding(name, cells)
        if isinstance(value, float):
            return Binding(vec.address, value, vec.query, 0)
        return _binding(name, vec if isinstance(value, list) else value)

    def _x_at(self, number: int, is_target: bool) -> Vec:
        """Which of its values x holds on this line."""
        view = self._view
        looped = [site.line for site in view.program.gpt_sites.values() if site.depth] or [0]
        layer = 0 if number < min(looped) else -1 if number > max(looped) else view.layer
        return view.vec(view.step.x_before(view.program.x_sites, number + is_target, layer))


def _binding(name: str, value: Any) -> Binding:
    if not isinstance(value, Vec):
        return value if isinstance(value, Binding) else Binding(name, value)
    if not value.address:
        return Binding(name, value.values)
    if value.is_part and len(value) == 1:
        return Binding(value.address, value.value, value.query, value.first)
    return Binding(value.address, value.values, value.listing_query)


def _attributes(binding: Binding, language: Language) -> str:
    value = language.said(summary(language.said(binding.value)))
    text = f'data-var="{binding.address}" data-value="{escaped(value)}"'
    if binding.query is None:
        return text
    cell = "" if binding.cell is None else f' data-cell="{binding.cell}"'
    return f'{text}{cell} role="button" data-explain="{escaped(binding.query)}"'
