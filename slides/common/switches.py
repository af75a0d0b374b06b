"""Switching parts off, and what that does to the next letter."""

from typing import NamedTuple

from microgpt.phrases import phrase
from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.drawing.marks import Choice, axis_top, choices
from microgpt_talk.rendering.view import View

MOST_HEAD_BUTTONS = 8


class Switch(NamedTuple):
    label: str
    is_off: bool
    toggled: str  # the value of `off` after a click


def switch(view: View, label: str, parts: list[str], nothing: str = "") -> Switch:
    """`nothing` is the value of `off` that leaves every part on."""
    off = set(view.alterations.parts_off)
    is_off = off.issuperset(parts)
    toggled = off.difference(parts) if is_off else off.union(parts)
    return Switch(label, is_off, ",".join(sorted(toggled)) or nothing)


def heads_of(view: View) -> list[str]:
    """As `off` names them."""
    return [f"head{view.layer}.{head}" for head in range(view.config.n_head)]


def switches(view: View, nothing: str = "") -> list[Switch]:
    """A row of buttons for the present layer. Of many heads: the chosen one, and all together."""
    heads = heads_of(view)
    offered = range(len(heads)) if len(heads) <= MOST_HEAD_BUTTONS else [view.head]
    groups = {str(head): [heads[head]] for head in offered}
    groups |= {phrase("all heads"): heads, "MLP": [f"mlp{view.layer}"], "wpe": ["wpe"]}
    return [switch(view, label, parts, nothing) for label, parts in groups.items()]


class Changes(NamedTuple):
    now: list[Choice]
    before: list[float]  # the same tokens' probabilities, with nothing off or edited
    top: float


def predictions(view: View, count: int) -> Changes:
    now, before = view.vec("probs"), view.altered(off="", edits="").read("probs")
    either = list(map(max, now.values, before))
    ids = likeliest_first(either)[:count]
    return Changes(choices(view, now, ids), [before[i] for i in ids], axis_top(max(either)))
