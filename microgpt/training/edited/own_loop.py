"""A program's own `train` or `+`, run line by line, on losses that come from a recording."""

from typing import Any

import numpy as np

from ...errors import InputError
from .as_written import AsWritten
from .replay import Replay
from .shortcuts import joined


def take_losses_from(replay: Replay, written: AsWritten) -> None:
    """A name's whole graph becomes one `Value`, between its losses and every weight."""
    model, value = written.model, written.module.Value
    own_losses_of = model.losses_of

    def losses_of(doc: str) -> Any:
        cells = [z for matrix in model.state_dict.values() for row in matrix for z in row]
        if type(cells[0]) is not value:  # `train` has put floats there, to measure something
            return own_losses_of(doc)
        cells = [z if type(z) is value else value(z) for z in cells]
        replay.weights.data[:] = [z.data for z in cells]
        try:
            with np.errstate(all="raise", under="ignore"):
                numbers, gradients_for = replay.losses_of(doc)
        except (InputError, FloatingPointError):  # its own lines say what is wrong, if anything is
            return own_losses_of(doc)
        return joined(value, cells, numbers, lambda grads: gradients_for(grads).tolist())

    model.losses_of = losses_of
