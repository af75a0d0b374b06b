"""The sections of gpt.py, drawn to scale."""

import re
from functools import lru_cache
from typing import NamedTuple

from microgpt.tracing.program import Program
from microgpt_talk.drawing.boxes import Box

SECTIONS = (  # title, slide, first and last excerpt
    ("Settings", "parameters", "Config", None),
    ("Value, for gradients", "value", "Value", "children_first"),
    ("Small helpers", "dot-product", "main.exp", "draw"),
    ("The first weights", "two-kinds", "init", None),
    ("Tokenizer", "tokenizer", "class GPT", "encode"),
    ("gpt(): the model", "arguments", "gpt", None),
    ("Training loop", "training", "losses_of", "train"),
    ("Writing loop", "autoregression", "sample", None),
)
PARTS_OF_GPT = (
    ("Look up the letter", "embedding", "def gpt(", "gpt.x_embedded"),
    ("Attention", "one-head", "gpt: for li in", "gpt.x_after_attention"),
    ("MLP", "mlp", "# MLP: work on", "gpt.x_after_mlp"),
    ("Score each token", "lm-head", "gpt.logits", "return logits"),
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
        lines = program.source.excerpt(first, last)
        outline = "".join(
            f"M{word.start()} {line.number - lines[0].number + 0.5}h{len(word[0])}"
            for line in lines
            for word in re.finditer(r"\S+", raw[line.number - 1])
        )
        count = sum(line.is_code for line in lines)
        span = (lines[0].number, lines[-1].number)
        found.append(Section(title, slug, *span, count, outline, first == "gpt"))
    return found


def place(section: Section, page: Box, first: int, last: int) -> Box:
    """Its part of a page that shows these lines."""
    pitch = page.height / (last - first + 1)
    return Box(page.x, page.y + (section.first - first) * pitch, page.width, section.length * pitch)
