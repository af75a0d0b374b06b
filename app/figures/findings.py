"""The extras: what the trained weights turn out to hold."""

from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from microgpt.analysis import embeddings
from microgpt.analysis.ablation import altered
from microgpt.analysis.examples import Examples
from microgpt.analysis.scores import Loss, baselines, has_overfitted, tested_loss
from microgpt.analysis.survey import is_vowel, survey
from microgpt.sampling.trimming import likeliest_first
from microgpt.store.caches import per_model
from microgpt.store.model import Model

from ..drawing.marks import Choice, Heat, axis_top, choices, heat, share_heat
from ..rendering.view import MOST_POSITIONS_DRAWN, Vec, View

LETTERS_MAPPED = 40
MAP_SLOTS = 14  # each way


@dataclass(frozen=True)
class PositionMap:
    lengths: Vec
    cosines: Heat
    untrained: list[int]
    order: embeddings.Order | None


@per_model(32)
def position_map(model: Model) -> PositionMap:
    found = embeddings.positions(model)
    return PositionMap(
        Vec(found.lengths.tolist()), heat(found.cosines), found.untrained, found.order
    )


class MappedLetter(NamedTuple):
    token_id: int
    column: int
    row: int
    is_vowel: bool


@per_model(32)
def letter_map(model: Model, examples: Examples) -> tuple[list[MappedLetter], float]:
    """The commonest letters, each in the free slot nearest its place; and the variance shown."""
    counts = Counter("".join(examples.surveyed[:2000]))
    letters = sorted(sorted(model.uchars, key=lambda letter: -counts[letter])[:LETTERS_MAPPED])
    ids = [model.ids[letter] for letter in letters]
    places, shown = embeddings.flattened(model.weights["wte"][ids].astype(float))
    places = (places - places.min(0)) / (np.ptp(places, axis=0) + 1e-9) * (MAP_SLOTS - 1)
    free, mapped = set(product(range(MAP_SLOTS), repeat=2)), []
    for token_id, letter, (x, y) in zip(ids, letters, places.tolist(), strict=True):
        _, slot = min(((column - x) ** 2 + (row - y) ** 2, (column, row)) for column, row in free)
        free.remove(slot)
        mapped.append(MappedLetter(token_id, *slot, is_vowel(letter)))
    return mapped, shown


class HeadMap(NamedTuple):
    head: int
    rows: list[Vec]  # this word's shares, a row for each position
    usual: Heat


def head_maps(view: View, heads: list[int]) -> list[HeadMap]:
    word = view.prefix[: MOST_POSITIONS_DRAWN - 1]
    return [
        HeadMap(
            head,
            [view.vec("attn_weights", head=head, after=word[:at]) for at in range(len(word) + 1)],
            _usual(view.model, view.examples, view.layer, head),
        )
        for head in heads
    ]


@per_model(128)
def _usual(model: Model, examples: Examples, layer: int, head: int) -> Heat:
    return share_heat(survey(model, examples).mean_shares[layer][head])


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
    off, found = set(view.state.parts_off), []
    for label, parts in groups.items():
        is_off = off.issuperset(parts)
        toggled = off.difference(parts) if is_off else off.union(parts)
        found.append(Switch(label, is_off, ",".join(sorted(toggled))))
    return found


class Damage(NamedTuple):
    name: str
    whole: Loss
    now: Loss
    to_beat: float | None  # a table of pairs
    is_overfitted: bool

    @property
    def change(self) -> float:
        """Rounded as it is shown, so that no sentence explains what nobody can see."""
        return round(self.now.value - self.whole.value, 2)


def damage(view: View) -> list[Damage]:
    """What the switches cost the present model, and one to compare it with."""
    intact = view.with_state(off="", edits="").model
    found = []
    for name, model in ((view.model_name, intact), (view.rival, view.library.get(view.rival))):
        examples = view.library.examples(view.library.get(name))
        whole, now = (
            tested_loss(m, examples) for m in (model, altered(model, view.state.parts_off))
        )
        is_overfitted = examples.are_unseen and has_overfitted(model)
        found.append(Damage(name, whole, now, baselines(examples).bigram, is_overfitted))
    return found


class Changes(NamedTuple):
    now: list[Choice]
    before: list[float]  # the same tokens' probabilities, with nothing off or edited
    top: float


def predictions(view: View, count: int) -> Changes:
    now, before = view.vec("probs"), view.with_state(off="", edits="").read("probs")
    either = list(map(max, now.values, before))
    ids = likeliest_first(either)[:count]
    return Changes(choices(view, now, ids), [before[i] for i in ids], axis_top(max(either)))
