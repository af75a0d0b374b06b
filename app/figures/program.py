"""The program as a whole: its parameters and its lines."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from microgpt.arrays.parameters import count_parameters
from microgpt.gpt2 import pretrained
from microgpt.store.model import Model

from ..drawing.marks import MOST_HEAT_LINES
from ..rendering.source import source

GPT2_SMALL_PARAMETERS = count_parameters(pretrained.SMALL, pretrained.VOCAB_SIZE, is_gpt2=True)
GROUPS = {"wte": "wte", "wpe": "wpe", "lm_head": "lm_head", "attention": ".attn_", "MLP": ".mlp_"}
SECTIONS = (  # title, slide, first and last excerpt
    ("Settings", "parameters", "Config", None),
    ("Value: numbers with notes", "value", "Value", "lift"),
    ("Helpers: add, dot, softmax …", "dot-product", "add", "chances"),
    ("The first, random weights", "two-kinds", "init", None),
    ("Tokenizer", "tokenizer", "class GPT", "encode"),
    ("gpt(): the model itself", "arguments", "gpt", None),
    ("Training loop", "training", "losses", "train"),
    ("Writing loop", "autoregression", "sample", None),
)


@dataclass(frozen=True)
class Census:
    groups: dict[str, int]
    largest: str
    is_thinned: bool  # a matrix has more rows or columns than can be drawn
    times_smaller: int  # than GPT-2 small
    side: float  # of its square, where GPT-2 small's has a side of 1


def census(model: Model) -> Census:
    groups = {
        group: sum(matrix.size for name, matrix in model.weights.items() if mark in name)
        for group, mark in GROUPS.items()
    }
    share = model.parameter_count / GPT2_SMALL_PARAMETERS
    largest = max(groups, key=groups.__getitem__)
    is_thinned = any(max(matrix.shape) > MOST_HEAT_LINES for matrix in model.weights.values())
    return Census(groups, largest, is_thinned, round(1 / share), math.sqrt(share))


class Section(NamedTuple):
    title: str
    slug: str
    first: int
    last: int
    code_lines: int
    outline: str  # a path with a stroke for each line: x in characters, y in lines
    is_model: bool


@cache
def sections() -> list[Section]:
    raw, found = source().text.splitlines(), []
    for title, slug, first, last in SECTIONS:
        lines = source().excerpt(first, last)
        outline = "".join(
            f"M{len(raw[line.number - 1]) - len(line.text)} {line.number}h{len(line.text)}"
            for line in lines
            if line.pieces
        )
        count = sum(line.is_code for line in lines)
        span = (lines[0].number, lines[-1].number)
        found.append(Section(title, slug, *span, count, outline, first == "gpt"))
    return found


def line_counts() -> tuple[int, int]:
    """(all lines, lines of code)"""
    return len(source().lines), source().code_line_count


def line_with(snippet: str, most: int = 37) -> str:
    """The start of a real line, for a slide that has no code pane."""
    text = source().excerpt(snippet)[0].text
    return text if len(text) <= most else text[: text.rindex(" ", 0, most)] + " …"
