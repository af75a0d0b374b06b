"""A model's source text, and all that is derived from it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Program:
    text: str


@cache
def shipped_program() -> Program:
    return Program((files("microgpt") / "gpt.py").read_text("utf-8"))
