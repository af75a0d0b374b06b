"""A highlighted line of source, as HTML."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

from microgpt.tracing.source import Line

PANE_COLUMNS = 58
LINES_KEPT = 4096


@lru_cache(maxsize=LINES_KEPT)
def pieces_html(line: Line) -> tuple[str, ...]:
    return tuple(
        escape(text) if style in ("", "name") else f'<span class="{style}">{escape(text)}</span>'
        for text, style in line.pieces
    )


def line_html(line: Line, indent: int, pieces: Sequence[str] = (), sign: str = "") -> str:
    """`sign` is `added`, `removed` or `faulty`."""
    code = " " * indent + "".join(pieces or pieces_html(line))
    number = f'<span class="line-number">{line.number}</span>'
    return f'<div class="line{sign and " "}{sign}">{number}<code>{code}</code></div>'


def too_wide(lines: Sequence[Line]) -> list[int]:
    return [line.number for line in lines if line.indent + len(line.text) > PANE_COLUMNS]
