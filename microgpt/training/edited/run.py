"""An edited program and gpt.py, trained step for step."""

import copy
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ...errors import InputError
from ...phrases import phrase
from ...store.model import Weights
from ...store.model_file import LARGEST_WEIGHT
from ..engines import Engine, NumPyEngine, first_weights, in_batches
from ..fine_tuning import Start
from ..planning import Plan
from .as_written import AsWritten
from .edit import Edit
from .engines import UnrecordableError, WrittenEngine, line_by_line, recorded


class EditedRun:
    """An `Engine`, which also knows how gpt.py fares on the same names, from the same seed."""

    def __init__(
        self,
        edit: Edit,
        plan: Plan,
        names: list[str],
        longest: int,
        start: Start | None,
        rng: random.Random,
        engine: str,
    ) -> None:
        self._steps, self.unedited_losses = plan.recipe.config.num_steps, list[float]()
        self._unedited = _unedited(edit, plan, names, start, copy.copy(rng))
        recipe, batches = plan.recipe, in_batches(names, plan.recipe.batch_size)
        may_hurry = engine != "python" and edit.takes_shortcuts
        program, unused = edit.program.for_config(recipe.config), rng.getstate()

        def from_the_start() -> AsWritten:
            rng.setstate(unused)
            self._written = written = AsWritten(program, recipe.config, plan.uchars, rng)
            if start:
                start.copy_into(weights := written.weights(), plan.uchars)
                written.set_weights(weights)
            if may_hurry:
                written.hurry()
            return written

        def fastest() -> Engine:
            if not may_hurry:
                return WrittenEngine(from_the_start(), batches)
            if edit.trains_as_gpt_py:
                return NumPyEngine(recipe, plan.uchars, names, from_the_start().weights())
            if not edit.obstacle:
                with suppress(UnrecordableError):  # its probe may have used up random numbers
                    positions = min(longest + 1, recipe.config.block_size)
                    return recorded(from_the_start(), recipe, batches, positions)
            return line_by_line(from_the_start(), recipe, batches)

        self.engine = fastest()
        self.most_scored = self.engine.most_scored

    def steps(self) -> Iterator[float]:
        beside = self._unedited.steps() if self._unedited else iter(())
        has_stepped = False
        for loss in islice(self.engine.steps(), self._steps):
            self.unedited_losses += islice(beside, 1)
            has_stepped = True
            yield loss
        if not has_stepped:
            raise self._written.fault_in_train(
                phrase("train must yield each step’s loss, as a number.")
            )

    def weights(self) -> Weights:
        weights = self.engine.weights()
        for name, matrix in weights.items():
            if not (abs(matrix) < LARGEST_WEIGHT).all():
                raise InputError(
                    phrase("%(name)s holds numbers that are too large to keep.", name=name)
                )
        return weights

    def mean_loss(self, names: Sequence[str]) -> float:
        if not math.isfinite(loss := self.engine.mean_loss(names)):
            faulty = (name for name in names if not math.isfinite(self.engine.mean_loss([name])))
            self._written.set_weights(self.weights())
            self._written.blame_for_nan([next(faulty, names[0])])
        return loss

    def unedited_loss(self, names: Sequence[str]) -> float | None:
        loss = self._unedited.mean_loss(names) if self._unedited else math.nan
        return loss if math.isfinite(loss) else None

    def samples(self, count: int, temperature: float, rng: random.Random) -> list[str]:
        self._written.set_weights(self.weights())
        return [self._written.sample(temperature, rng) for _ in range(count)]


def _unedited(
    edit: Edit, plan: Plan, names: list[str], start: Start | None, rng: random.Random
) -> NumPyEngine | None:
    """`None` if the run starts from weights that were not made for gpt.py."""
    if start and start.model.trained_with:
        return None
    recipe = plan.recipe if start else edit.taken_from(plan.recipe)
    return NumPyEngine(recipe, plan.uchars, names, first_weights(recipe, plan.uchars, start, rng))
