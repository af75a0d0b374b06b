"""A source file, highlighted line by line, with excerpts found by name."""

import ast
import inspect
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from pygments.token import Token, is_token_subtype

from ..store.caches import cached_property
from .parsing import parse
from .sites import find_sites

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


@dataclass(frozen=True, eq=False)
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
    def possible_variables(self) -> list[tuple[int, str]]:
        """Names, and strings, since `"wte"` stands for a matrix."""
        return [(i, p.text) for i, p in enumerate(self.pieces) if p.style in ("name", "string")]

    @property
    def is_code(self) -> bool:
        return _is_code(self.text)


class Source:
    def __init__(self, text: str, module_name: str) -> None:
        self.text, self.module_name = text, module_name
        self.file_name = module_name.rpartition(".")[2] + ".py"
        tree = parse(text)
        self.sites = list(find_sites(tree).values())
        self._statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
        self._definitions = [
            node for node in self._statements if isinstance(node, ast.FunctionDef | ast.ClassDef)
        ]
        self.top_level = [node for node in self._definitions if node.col_offset == 0]
        self._raw = self.text.split("\n")
        self._owners = {
            number: node
            for node in reversed(self._definitions)  # an outer function wins over one inside it
            if isinstance(node, ast.FunctionDef)
            for number in _whole(node)
        }
        self._found: dict[tuple[str, str | None], list[Line]] = {}

    @cached_property
    def lines(self) -> list[Line]:
        """Highlighted when first shown, which the title slide need not wait for."""
        return [self._line(n, pieces) for n, pieces in enumerate(self._highlight(), 1)]

    @cached_property
    def code_line_count(self) -> int:
        return sum(map(_is_code, self._raw))

    def excerpt(self, first: str, last: str | None = None) -> list[Line]:
        """From the statement that `first` names to the one that `last` names.

        `softmax` names a whole function or class; `main.relu`, the one that is not a method.
        `gpt.q_h` names the assignment to that variable in that function, and `sample.token_id#2`
        the second of several. A line that assigns nothing goes by its text: `keys[li].append`,
        or in one function only, `gpt: for li in`.
        """
        if (first, last) not in self._found:
            start, stop = self._span(first).start, self._span(last or first).stop
            if stop <= start:
                raise ExcerptError(f"{last!r} comes before {first!r} in {self.file_name}")
            self._found[first, last] = self.lines[start - 1 : stop - 1]
        return self._found[first, last]

    def function(self, name: str) -> ast.FunctionDef | ast.ClassDef:
        return next(node for node in self._definitions if node.name == name)

    def statement_at(self, number: int) -> list[Line]:
        span = self._statement_span(number)
        return self.lines[span.start - 1 : span.stop - 1]

    def _span(self, name: str) -> range:
        if name.isidentifier():
            spans = [_whole(node) for node in self._definitions if node.name == name]
        elif defined := [n for n in self.top_level if name == f"main.{n.name}"]:
            spans = [_whole(node) for node in defined]
        elif assignments := self._assignments(name):
            spans = [self._statement_span(number) for number in assignments]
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

    def _assignments(self, name: str) -> list[int]:
        name, _, nth = name.partition("#")
        lines = [site.line for site in self.sites if name == f"{site.function}.{site.label}"]
        return lines[int(nth) - 1 : int(nth)] if lines and nth else lines

    def _statement_span(self, number: int) -> range:
        return self._spans.get(number, range(number, number + 1))

    @cached_property
    def _spans(self) -> dict[int, range]:
        """By line. For a statement with a body, such as a loop, its heading alone."""
        spans: dict[int, range] = {}
        for node in reversed(self._statements):  # the outermost wins
            body = getattr(node, "body", None)
            stop = max(body[0].lineno, node.lineno + 1) if body else _whole(node).stop
            while stop - 1 > node.lineno and self.lines[stop - 2].text.startswith("#"):
                stop -= 1
            span = range(node.lineno, stop)
            spans |= dict.fromkeys(span, span)
        return spans

    def _highlight(self) -> list[list[Piece]]:
        from pygments.lexers.python import PythonLexer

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
def source_of(module_name: str) -> Source:
    """One of this package's own modules. The model's text belongs to a `Program`."""
    return Source(inspect.getsource(import_module(module_name)), module_name)


@cache
def _style(kind: Any) -> str:
    plain = "name" if is_token_subtype(kind, Token.Name) else ""
    return next((STYLES[base] for base in STYLES if is_token_subtype(kind, base)), plain)


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _whole(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
