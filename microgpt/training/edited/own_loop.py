"""A program's own `train`, run line by line, on losses that come from a recording."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...errors import InputError
from ...phrases import phrase
from .as_written import AsWritten
from .replay import Replay


class BackwardTwiceError(InputError):
    pass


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
        slopes = _Slopes(lambda: gradients_for([loss.grad for loss in losses]).tolist())
        # `backward` reaches it after the losses, which leave its gradient at 1.
        graph = value(0.0, cells, slopes, 1.0)
        losses = [value(number, (graph,), (0.0,)) for number in numbers]
        return losses.copy()

    model.losses_of = losses_of


class _Slopes:
    """Worked out when `backward` asks: they depend on what `train` made of the losses."""

    def __init__(self, work_out: Callable[[], list[float]]) -> None:
        self._work_out: Callable[[], list[float]] | None = work_out

    def __iter__(self) -> Iterator[float]:
        work_out, self._work_out = self._work_out, None
        if not work_out:  # gpt.py would add to what the first pass left inside the graph
            reason = phrase("To go backward through one name twice, train with --engine python.")
            raise BackwardTwiceError(reason)
        return iter(work_out())
