"""The rows of wte on one map, at each snapshot of a run."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microgpt.analysis.embeddings import closeness, flattened
from microgpt.analysis.heads import is_vowel
from microgpt.arrays.parameters import Array
from microgpt.phrases import phrase
from microgpt.sampling.sampler import Sampler, write_names
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.boxes import Box, Point
from microgpt_talk.rendering.formats import num
from microgpt_talk.rendering.view import View

from ..common.options import Options
from ..common.runs import milestones, snapshot

MAP = Box(0, 0, 1120, 560)
MARGIN = 58
RADIUS = 27  # of a letter's disc
SPACING = 2 * RADIUS + 3
GRAIN = 6  # between the spots that a letter may take
MOST_LETTERS = 40
NAMES_COUNTED = 200
CLEARLY_CLOSE = 0.99


class Moment(NamedTuple):
    places: list[Point]
    closeness: float  # of the vowels' whole rows
    are_vowels_together: bool  # both in the whole rows and on the map
    sample: str


@dataclass(frozen=True)
class Journey:
    ids: list[int]
    is_vowel: list[bool]
    origins: list[Point]  # at step 0, before any were moved apart
    moments: dict[int, Moment]  # by step
    variance_shown: float


class LetterMap(NamedTuple):
    journey: Journey
    step: int
    stops: list[int]  # the steps of the stages

    @property
    def now(self) -> Moment:
        return self.journey.moments[self.step]

    @property
    def legs(self) -> list[tuple[Point, Point, bool]]:
        """Each letter's way from its first place to its present one, and whether it is a vowel."""
        return list(zip(self.journey.origins, self.now.places, self.journey.is_vowel, strict=True))

    @property
    def round_the_vowels(self) -> list[Point]:
        """Their places, in the order of a walk round their middle."""
        places = [place for _, place, is_one in self.legs if is_one]
        x, y = np.mean(places, axis=0)
        return sorted(places, key=lambda place: math.atan2(place.y - y, place.x - x))


def letter_map(view: View) -> LetterMap:
    stops = [model.step for model in milestones(view.trained)]
    return LetterMap(journey(view.trained), snapshot(view, view.trained).step, stops)


def likeness(view: View) -> tuple[str, Options]:
    """For a question: a letter, and its cosines with a near, a middling and a far one."""
    ids = journey(view.trained).ids
    rows = view.trained.weights["wte"][ids].astype(float)
    lengths = np.linalg.norm(rows, axis=1) + 1e-30
    cosines = rows @ rows[0] / (lengths * lengths[0])
    ranked = sorted(range(1, len(ids)), key=lambda at: cosines[at])
    offered = sorted({*ranked[:1], *ranked[len(ranked) // 2 :][:1], *ranked[-1:]})
    return view.label(ids[0]), {view.label(ids[at]): round(cosines[at], 2) for at in offered}


def in_words(cosines: Options) -> list[str]:
    return [
        phrase("“%(letter)s” has %(cosine)s", letter=letter, cosine=num(cosine))
        for letter, cosine in cosines.items()
    ]


@per_model(16)
def journey(trained: Model) -> Journey:
    ids = _commonest(trained)
    vowels = np.array([is_vowel(trained.uchars[i]) for i in ids])
    tables = np.array([s.weights["wte"][ids] for s in trained.snapshots], dtype=float)
    flat, variance_shown = flattened(tables)
    least, extent = flat.min(axis=(0, 1)), np.ptp(flat, axis=(0, 1))
    shares = np.divide(flat - least, extent, out=np.full_like(flat, 0.5), where=extent > 1e-9)
    room = MAP.inset(MARGIN)
    exact = shares * (room.width, room.height) + (room.x, room.y)
    moments = {}
    for model, table, wanted in zip(trained.history.values(), tables, exact, strict=True):
        places, in_full = _set_apart(wanted @ (1, 1j)), closeness(table, vowels)
        are_together = min(in_full, closeness(np.array(places), vowels)) >= CLEARLY_CLOSE
        [sample] = write_names(model, [""], Sampler())
        moments[model.step] = Moment(places, in_full, are_together, sample)
    origins = [Point(x, y) for x, y in exact[0].tolist()]
    return Journey(ids, vowels.tolist(), origins, moments, variance_shown)


def _commonest(model: Model) -> list[int]:
    """In what the model writes. That needs no list, so every viewer gets the same letters."""
    if len(model.uchars) <= MOST_LETTERS:
        return list(range(len(model.uchars)))
    counts = Counter("".join(write_names(model, [""] * NAMES_COUNTED, Sampler())))
    letters = sorted(model.uchars, key=lambda letter: -counts[letter])[:MOST_LETTERS]
    return sorted(model.ids[letter] for letter in letters)


def _set_apart(wanted: Array) -> list[Point]:
    """From the middle outward, each letter takes the free spot that is nearest to its place.

    Places are complex numbers here, so that `abs` is a distance.
    """
    across, down = (np.arange(MARGIN, side - MARGIN, GRAIN) for side in (MAP.width, MAP.height))
    free, spots = np.add.outer(across, 1j * down).ravel(), wanted.copy()
    for i in np.argsort(abs(wanted - wanted.mean())):
        spots[i] = free[abs(free - wanted[i]).argmin()]
        free = free[abs(free - spots[i]) >= SPACING]
    return [Point(spot.real, spot.imag) for spot in spots.tolist()]
