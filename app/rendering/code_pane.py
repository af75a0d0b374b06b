"""The code beside a figure: real lines, in which each variable carries its present value."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from microgpt.phrases import phrase
from microgpt.tracing.source import ExcerptError, Line, Source, source_of

from ..languages.language import ENGLISH, Language
from .formats import summary
from .source import line_html, pieces_html, too_wide
from .vec import Vec
from .view import View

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
        self._view, self._variables = view, variables or {}
        self._source, self._sites = view.program.source, view.program.gpt_sites
        supplied = [key.rpartition(".")[2] for key in self._variables]
        self._known = {"x", *self._sites, *ARGUMENTS, *vars(view.config), *supplied}
        self._previous: tuple[str, int] | None = None
        self._attributes: dict[tuple[str | None, ...], str] = {}
        self.files: list[str] = []

    def show(self, first: str, last: str | None = None, *, module: str = "") -> Markup:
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
        return Markup("".join([self._line_html(x, x.file_indent) for x in lines[start:stop]]))

    def _excerpt(
        self, lines: list[Line], source: Source, on: bool, caller: Callable[[], str] | None = None
    ) -> Markup:
        is_apart = self._previous not in (None, (source.module_name, lines[0].number - 1))
        self._previous = (source.module_name, lines[-1].number)
        if source.file_name not in self.files:
            self.files.append(source.file_name)
        code = "".join([self._line_html(line, line.indent) for line in lines if line.pieces])
        note = f'<p class="note">{caller()}</p>' if caller else ""
        classes = "excerpt" + " lit" * on + " apart" * is_apart
        return Markup(f'<div class="{classes}">{code}{note}</div>')

    def _line_html(self, line: Line, indent: int) -> str:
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
        return line_html(line, indent, html)

    def _bind(self, line: Line, index: int) -> Binding | None:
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

    def _traced(self, name: str, line: Line, is_target: bool) -> Binding:
        vec = self._x_at(line.number, is_target) if name == "x" else self._view.vec(name)
        value: Any = vec.values
        if isinstance(value, slice):
            cells = phrase("cells %(first)s to %(last)s", first=value.start, last=value.stop - 1)
            return Binding(name, cells)
        return _binding(name, vec if isinstance(value, list) else value)

    def _x_at(self, number: int, is_target: bool) -> Vec:
        """Which of its values x holds on this line."""
        last_run = number if is_target else number - 1
        done = [s for s in self._sites.values() if s.variable == "x" and s.line <= last_run]
        label = done[-1].label
        if label == "x_embedded" and number > done[-1].line:
            return self._view.x_before_layer
        if number >= self._sites["logits"].line:
            return self._view.x_final
        return self._view.vec(label)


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
    text = f'data-var="{binding.address}" data-value="{escape(value)}"'
    if binding.query is None:
        return text
    cell = "" if binding.cell is None else f' data-cell="{binding.cell}"'
    return f'{text}{cell} role="button" data-explain="{escape(binding.query)}"'
