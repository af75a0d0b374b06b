"""The edits of gpt.py that ship, by name, and how any program differs from the one that ships."""

from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from .program import Edits, Program, shipped_program
from .source import Line

_GELU = """\
# A relu with its corner rounded off.
def gelu(z: Num) -> Num:
    return z / (1 + exp(-1.702 * z))


"""

EDITS: dict[str, Edits] = {
    "no-scale": ((" / head_dim**0.5", ""),),
    "no-residual": (("add(x, attn_out)", "attn_out"), ("add(x, mlp_out)", "mlp_out")),
    "no-wpe": (("add(tok_emb, pos_emb)", "tok_emb"),),
    "gelu": (("def add(", f"{_GELU}def add("), ("[relu(z) for", "[gelu(z) for")),
    "tied": (('linear(x, w["lm_head"])', 'linear(x, w["wte"])'),),
    "last-norm": (("logits = linear(x,", "x = rmsnorm(x)\n        logits = linear(x,"),),
}


class Change(NamedTuple):
    """Some lines that gave way to others. Either may be none."""

    removed: list[Line]  # of the original
    added: list[Line]  # of the edited program

    @property
    def numbers(self) -> list[list[int]]:
        """These identify it. Its objects do not, as two threads may each have worked it out."""
        return [[line.number for line in lines] for lines in (self.removed, self.added)]


def shipped_edit(name: str) -> Program:
    """One of `EDITS`. Each name always gives the same object."""
    return shipped_program().edited(EDITS[name])


def diff(program: Program, original: Program | None = None) -> list[Change]:
    """From the top of the file down. Blank lines and comments do not count."""
    blocks = alignment(program, original or program.original)
    return [change for is_same, change in blocks if not is_same]


@lru_cache(maxsize=32)
def alignment(program: Program, original: Program) -> list[tuple[bool, Change]]:
    """All the code of both, in blocks, and whether each is the same on both sides."""
    before, after = _code(original), _code(program)
    matcher = SequenceMatcher(None, [*map(_key, before)], [*map(_key, after)], autojunk=False)
    return [
        (kind == "equal", Change(before[i:i_end], after[j:j_end]))
        for kind, i, i_end, j, j_end in matcher.get_opcodes()
    ]


def _code(program: Program) -> list[Line]:
    return [line for line in program.source.lines if line.is_code]


def _key(line: Line) -> tuple[int, str]:
    pieces = [(text, style) for text, style in line.pieces if style != "comment"]
    code = [text if style == "string" else "".join(text.split()) for text, style in pieces]
    return line.file_indent, "".join(code)
