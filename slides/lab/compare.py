"""Two models on the same prefix."""

from typing import Annotated, NamedTuple

from pydantic import Field

from microgpt.arrays.batches import Corpus
from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.drawing.marks import Choice, choices
from microgpt_talk.rendering.state import Trait
from microgpt_talk.rendering.view import View

from .bench import BenchControls

TOKENS_COMPARED = 8


class Controls(BenchControls, frozen=True):
    other: Annotated[str | None, Trait.NAMES_A_MODEL] = Field(default=None, max_length=255)


class Contestant(NamedTuple):
    view: View
    next: list[Choice | None]  # None for a token that this model lacks
    loss: float


def comparison(view: View, controls: Controls) -> tuple[list[str], list[Contestant], float]:
    """The labels of the likeliest tokens, each model's side, and the largest probability."""
    name = controls.other or view.rival
    other = view.altered(off="", edits="").with_state(
        model=name, prefix=view.context, position=None, step=None
    )
    tables = [
        {c.label: c for c in choices(v, v.vec("probs"), likeliest_first(v.read("probs"))[:200])}
        for v in (view, other)
    ]
    highest: dict[str, float] = {}
    for choice in (choice for table in tables for choice in table.values()):
        highest[choice.label] = max(choice.value, highest.get(choice.label, 0))
    labels = sorted(highest, key=lambda label: -highest[label])[:TOKENS_COMPARED]
    sides = [
        Contestant(v, [table.get(label) for label in labels], _word_loss(v))
        for v, table in zip((view, other), tables, strict=True)
    ]
    return labels, sides, highest[labels[0]]


def _word_loss(view: View) -> float:
    corpus = Corpus([view.context], view.model.uchars, view.config.block_size)
    return view.model.network().loss(corpus.batch(0, 1))
