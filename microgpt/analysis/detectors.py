"""How often each detector of the MLP fires, and after which letters, over many names."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays.parameters import Array
from ..store.caches import MEGABYTE, per_model
from ..store.model import Model
from .examples import Examples
from .survey import survey_batch

DETECTORS_AT_ONCE = 64
CONTEXT_BYTES = 150
CONTEXT_LETTERS = 2
CONTEXTS_KEPT = 6


class Context(NamedTuple):
    tokens: tuple[int, ...]
    strength: float  # the detector's mean output after these tokens


@dataclass(frozen=True)
class DetectorSurvey:
    name_count: int
    firing_rates: list[Array]  # [layer][detector]
    contexts: list[list[list[Context]]]  # [layer][detector], strongest first


def _bytes(model: Model, found: DetectorSurvey) -> int:
    return sum(map(len, found.contexts)) * CONTEXTS_KEPT * CONTEXT_BYTES


@per_model(64, 20 * MEGABYTE, _bytes)
def survey_detectors(model: Model, examples: Examples) -> DetectorSurvey:
    network, batch = model.network(), survey_batch(model, examples)
    outputs = [network.neuron_outputs(piece) for piece in network.pieces(batch)]
    endings = _endings(batch.tokens, batch.positions)
    firing_rates, contexts = [], []
    for output in map(np.concatenate, zip(*outputs, strict=True)):
        firing_rates.append((output > 0).mean(0))
        contexts.append(_strongest_contexts(output, endings))
    return DetectorSurvey(batch.size, firing_rates, contexts)


def _endings(tokens: Array, positions: Array) -> Array:
    """The last few tokens at each position, with -1 for any before the name began."""
    back = np.arange(CONTEXT_LETTERS)[::-1]
    earlier = tokens.take(np.arange(len(tokens))[:, None] - back, mode="clip")
    return np.where(back <= positions[:, None], earlier, -1)


def _strongest_contexts(output: Array, endings: Array) -> list[list[Context]]:
    distinct, groups, counts = np.unique(endings, axis=0, return_inverse=True, return_counts=True)
    tokens = [tuple(t for t in ending if t >= 0) for ending in distinct.tolist()]
    found = []
    for first in range(0, output.shape[1], DETECTORS_AT_ONCE):
        some = output[:, first : first + DETECTORS_AT_ONCE]
        totals = np.zeros((len(distinct), some.shape[1]))
        np.add.at(totals, groups.ravel(), some)
        means = totals / counts[:, None]
        # The added count keeps a context seen once from outranking a common one.
        ranked = np.argsort(-totals / (counts[:, None] + 3), axis=0)[:CONTEXTS_KEPT]
        found += [
            [Context(tokens[i], float(means[i, d])) for i in ranked[:, d] if means[i, d] > 0]
            for d in range(some.shape[1])
        ]
    return found
