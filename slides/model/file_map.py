"""The sections of gpt.py, drawn to scale."""

from functools import lru_cache
from typing import NamedTuple

from microgpt.tracing.program import Program

SECTIONS = (  # title, slide, first and last excerpt
    ("Settings", "parameters", "Config", None),
    ("Value: numbers with notes", "value", "Value", "children_first"),
    ("Helpers: add, dot, softmax …", "dot-product", "main.exp", "draw"),
    ("The first, random weights", "two-kinds", "init", None),
    ("Tokenizer", "tokenizer", "class GPT", "encode"),
    ("gpt(): the model itself", "arguments", "gpt", None),
    ("Training loop", "training", "losses_of", "train"),
    ("Writing loop", "autoregression", "sample", None),
)


class Section(NamedTuple):
    title: str
    slug: str
    first: int
    last: int
    code_lines: int
    outline: str  # a path with a stroke for each line: x in characters, y in lines
    is_model: bool


@lru_cache(maxsize=8)
def sections(program: Program) -> list[Section]:
    raw, found = program.source.text.splitlines(), []
    for title, slug, first, last in SECTIONS:
        lines = program.source.excerpt(first, last)
        outline = "".join(
            f"M{len(raw[line.number - 1]) - len(line.text)} {line.number}h{len(line.text)}"
            for line in lines
            if line.pieces
        )
        count = sum(line.is_code for line in lines)
        span = (lines[0].number, lines[-1].number)
        found.append(Section(title, slug, *span, count, outline, first == "gpt"))
    return found
