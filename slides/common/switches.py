"""Switching parts off, and what that does to the next letter."""

from typing import NamedTuple

from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.drawing.marks import Choice, axis_top, choices
from microgpt_talk.rendering.view import View


class Switch(NamedTuple):
    label: str
    is_off: bool
    toggled: str  # the value of `off` after a click


def switches(view: View) -> list[Switch]:
    """For the present layer."""
    heads = [f"head{view.layer}.{h}" for h in range(view.config.n_head)]
    groups = {str(h): [part] for h, part in enumerate(heads)}
    if len(heads) > 4:
        groups = {str(view.head): [heads[view.head]]}
    groups |= {"all heads": heads, "MLP": [f"mlp{view.layer}"], "wpe": ["wpe"]}
    off, found = set(view.alterations.parts_off), []
    for label, parts in groups.items():
        is_off = off.issuperset(parts)
        toggled = off.difference(parts) if is_off else off.union(parts)
        found.append(Switch(label, is_off, ",".join(sorted(toggled))))
    return found


class Changes(NamedTuple):
    now: list[Choice]
    before: list[float]  # the same tokens' probabilities, with nothing off or edited
    top: float


def predictions(view: View, count: int) -> Changes:
    now, before = view.vec("probs"), view.altered(off="", edits="").read("probs")
    either = list(map(max, now.values, before))
    ids = likeliest_first(either)[:count]
    return Changes(choices(view, now, ids), [before[i] for i in ids], axis_top(max(either)))
