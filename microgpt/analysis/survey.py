"""The names over which heads and detectors are measured."""

import math

from ..arrays.batches import Batch, Corpus
from ..store.model import Model
from .examples import Examples

MOST_NAMES = 1000
MOST_POSITIONS = 65  # those of the longest name in a list; a model can write longer ones
MOST_OUTPUTS = 8_000_000  # of all detectors at all positions, so a large model reads fewer names


def survey_batch(model: Model, examples: Examples) -> Batch:
    """An even spread of the names, as many as this model can read quickly."""
    c, names = model.config, examples.surveyed
    most = model.most_names(MOST_NAMES)
    names = names[:: max(1, len(names) // most)][:most]
    room = min(c.block_size, MOST_POSITIONS)
    outputs = sum(min(len(name) + 1, room) for name in names) * c.n_layer * 4 * c.n_embd
    names = names[:: math.ceil(outputs / MOST_OUTPUTS)]
    return Corpus(names, model.uchars, room).batch(0, len(names))
