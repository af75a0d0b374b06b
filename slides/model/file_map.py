"""The sections of gpt.py, drawn to scale."""

import re
from functools import lru_cache
from typing import NamedTuple

from microgpt.phrases import phrase
from microgpt.tracing.program import Program
from microgpt.tracing.source import Line
from microgpt_talk.drawing.boxes import Box

SECTIONS = (  # title, slide, first and last excerpt
    (phrase("Settings"), "parameters", "Config", None),
    (phrase("Value, for gradients"), "value", "Value", "children_first"),
    (phrase("Small helpers"), "dot-product", "main.exp", "draw"),
    (phrase("The first weights"), "two-kinds", "init", None),
    (phrase("Tokenizer"), "tokenizer", "class GPT", "encode"),
    (phrase("gpt(): the model"), "arguments", "gpt", None),
    (phrase("Training loop"), "training", "losses_of", "train"),
    (phrase("Writing loop"), "autoregression", "sample", None),
)
PARTS_OF_GPT = (
    (phrase("Look up the letter"), "embedding", "def gpt(", "gpt.x_embedded"),
    (phrase("Attention"), "one-head", "gpt: for li in", "gpt.x_after_attention"),
    ("MLP", "mlp", "# MLP: work on", "gpt.x_after_mlp"),
    (phrase("Score each token"), "lm-head", "gpt.logits", "return logits"),
)


class Section(NamedTuple):
    title: str
    slug: str
    first: int
    last: int
    code_lines: int
    outline: str  # a path with a stroke for each word: x in characters, y in lines
    is_model: bool

    @property
    def length(self) -> int:
        return self.last - self.first + 1


@lru_cache(maxsize=8)
def sections(program: Program, of_gpt: bool = False) -> list[Section]:
    raw, found = program.source.text.splitlines(), []
    for title, slug, first, last in PARTS_OF_GPT if of_gpt else SECTIONS:
        lines = _excerpt(program, first, last)
        outline = "".join(
            f"M{word.start()} {line.number - lines[0].number + 0.5}h{len(word[0])}"
            for line in lines
            for word in re.finditer(r"\S+", raw[line.number - 1])
        )
        count = sum(line.is_code for line in lines)
        span = (lines[0].number, lines[-1].number)
        found.append(Section(title, slug, *span, count, outline, first == "gpt"))
    return found


def _excerpt(program: Program, first: str, last: str | None) -> list[Line]:
    if not program.is_edited:
        return program.source.excerpt(first, last)
    from microgpt.edited.comparison import comparison_of

    rows, _ = comparison_of(program).excerpt(first, last)
    return [row.line for row in rows if not row.is_removed]


def place(section: Section, page: Box, first: int, last: int) -> Box:
    """Its part of a page that shows these lines."""
    pitch = page.height / (last - first + 1)
    return Box(page.x, page.y + (section.first - first) * pitch, page.width, section.length * pitch)
