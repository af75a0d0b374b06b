"""A source file, highlighted line by line, with excerpts found by their text."""

import ast
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from pygments.lexers.python import PythonLexer
from pygments.token import Token, is_token_subtype

PANE_COLUMNS = 58
STYLES = {
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Function: "function",
    Token.Name.Class: "function",
    Token.Name.Builtin: "builtin",
    Token.Name.Decorator: "builtin",
    Token.Literal.String: "string",
    Token.Literal.Number: "number",
    Token.Comment: "comment",
}


class ExcerptError(LookupError):
    pass


class Piece(NamedTuple):
    text: str
    style: str  # from STYLES; else "name" or ""


@dataclass(frozen=True)
class Line:
    module: str
    number: int
    function: str  # the one it is in, or ""
    indent: int  # columns from its function's `def`, halved to save room
    pieces: tuple[Piece, ...]
    file_indent: int  # from the margin, also halved

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @cached_property
    def pieces_html(self) -> tuple[str, ...]:
        return tuple(
            escape(text)
            if style in ("", "name")
            else f'<span class="{style}">{escape(text)}</span>'
            for text, style in self.pieces
        )

    @cached_property
    def possible_variables(self) -> list[tuple[int, str]]:
        """Names, and strings, since `"wte"` stands for a matrix."""
        return [(i, p.text) for i, p in enumerate(self.pieces) if p.style in ("name", "string")]

    def html(self, indent: int = 0, pieces: Sequence[str] = ()) -> str:
        code = " " * indent + "".join(pieces or self.pieces_html)
        number = f'<span class="line-number">{self.number}</span>'
        return f'<div class="line">{number}<code>{code}</code></div>'

    @property
    def is_code(self) -> bool:
        return bool(self.pieces) and self.pieces[0].style != "comment"


class Source:
    def __init__(self, module_name: str) -> None:
        self.module_name = module_name
        module = import_module(module_name)
        self.text = inspect.getsource(module)
        self.file_name = Path(inspect.getfile(module)).name
        self._statements = [n for n in ast.walk(ast.parse(self.text)) if isinstance(n, ast.stmt)]
        self._definitions = [
            node for node in self._statements if isinstance(node, ast.FunctionDef | ast.ClassDef)
        ]
        self._raw = self.text.split("\n")
        self._owners = {
            number: node
            for node in reversed(self._definitions)  # an outer function wins over one inside it
            if isinstance(node, ast.FunctionDef)
            for number in _whole(node)
        }
        self.lines = [self._line(n, pieces) for n, pieces in enumerate(self._highlight(), 1)]
        self._found: dict[tuple[str, str | None], list[Line]] = {}

    @cached_property
    def code_line_count(self) -> int:
        return sum(line.is_code for line in self.lines)

    def excerpt(self, first: str, last: str | None = None) -> list[Line]:
        """From the statement that `first` names to the one that `last` names.

        `softmax` names a whole function or class. `q_h = q[` names the statement holding that
        text. `sample: logits =` looks in one function only.
        """
        if (first, last) not in self._found:
            start, stop = self._span(first).start, self._span(last or first).stop
            if stop <= start:
                raise ExcerptError(f"{last!r} comes before {first!r} in {self.file_name}")
            lines = self.lines[start - 1 : stop - 1]
            if wide := [x.number for x in lines if x.indent + len(x.text) > PANE_COLUMNS]:
                raise ExcerptError(f"line {wide[0]} of {self.file_name} is too wide for the pane")
            self._found[first, last] = lines
        return self._found[first, last]

    def function(self, name: str) -> ast.FunctionDef | ast.ClassDef:
        return next(node for node in self._definitions if node.name == name)

    def statement_at(self, number: int) -> list[Line]:
        span = self._statement_span(number)
        return self.lines[span.start - 1 : span.stop - 1]

    def _span(self, name: str) -> range:
        if name.isidentifier():
            spans = [_whole(node) for node in self._definitions if node.name == name]
        else:
            function, _, snippet = name.partition(": ")
            if not any(node.name == function for node in self._definitions):
                function, snippet = "", name
            spans = [
                self._statement_span(line.number)
                for line in self.lines
                if snippet in line.text and function in ("", line.function)
            ]
        if len(spans) != 1:
            raise ExcerptError(f"{name!r} matches {len(spans)} places in {self.file_name}, not 1")
        return spans[0]

    def _statement_span(self, number: int) -> range:
        """For a statement with a body, such as a loop, its heading alone."""
        for node in self._statements:
            body = getattr(node, "body", None)
            stop = max(body[0].lineno, node.lineno + 1) if body else _whole(node).stop
            while stop - 1 > node.lineno and self.lines[stop - 2].text.startswith("#"):
                stop -= 1
            if node.lineno <= number < stop:
                return range(node.lineno, stop)
        return range(number, number + 1)

    def _highlight(self) -> list[list[Piece]]:
        lines: list[list[Piece]] = [[]]
        for kind, text in PythonLexer(stripnl=False).get_tokens(self.text):
            style = _style(kind)
            for i, part in enumerate(text.split("\n")):
                if i:
                    lines.append([])
                part = part if lines[-1] else part.lstrip()
                if lines[-1] and style != "name" and lines[-1][-1].style == style:
                    part = lines[-1].pop().text + part
                if part:
                    lines[-1].append(Piece(part, style))
        return lines[:-1]

    def _line(self, number: int, pieces: list[Piece]) -> Line:
        raw, owner = self._raw[number - 1], self._owners.get(number)
        spaces = len(raw) - len(raw.lstrip())
        indent = max(spaces - (owner.col_offset if owner else 0), 0)
        return Line(
            self.module_name,
            number,
            owner.name if owner else "",
            indent // 2,
            tuple(pieces),
            spaces // 2,
        )


@cache
def source(module_name: str = "microgpt.gpt") -> Source:
    return Source(module_name)


@cache
def _style(kind: Any) -> str:
    plain = "name" if is_token_subtype(kind, Token.Name) else ""
    return next((STYLES[base] for base in STYLES if is_token_subtype(kind, base)), plain)


def _whole(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
