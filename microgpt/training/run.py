"""One training run, on any engine."""

import math
import random
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..arrays import loop
from ..recipes import Recipe
from ..sampling.reader import reader_of
from ..sampling.sampler import Sampler
from ..store.caches import cached_property
from ..store.model import Model, Snapshot
from ..tracing.program import shipped_program
from .engines import ENGINES, Engine, first_weights
from .fine_tuning import Start
from .held_out import split_held_out
from .planning import plan_for_names

if TYPE_CHECKING:
    from .edited.edit import Edit
    from .edited.run import EditedRun

# Most of the change comes early, so most snapshots do too.
SNAPSHOT_SHARES = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1)
SAMPLE_COUNT, SAMPLE_TEMPERATURE = 20, 0.5
SAMPLE_LENGTH = 60  # in characters, for a text model


@dataclass(frozen=True)
class Result:
    model: Model
    seconds: float  # in the training loop
    rng: random.Random  # as the run left it
    edited: "EditedRun | None" = None

    @cached_property
    def samples(self) -> list[str]:
        if self.model.recipe.is_gpt2:
            reader, sampler = reader_of(self.model), Sampler(SAMPLE_TEMPERATURE)
            start, words = reader.vocabulary.encode(""), reader.vocabulary
            passages = (
                reader.write(start, SAMPLE_LENGTH, sampler, self.rng) for _ in range(SAMPLE_COUNT)
            )
            return list(map(words.decode, passages))
        if self.edited:
            return self.edited.samples(SAMPLE_COUNT, SAMPLE_TEMPERATURE, self.rng)
        write = shipped_program().for_config(self.model.config).on(self.model).sample
        return [write("", SAMPLE_TEMPERATURE, self.rng) for _ in range(SAMPLE_COUNT)]


def train(
    names: Sequence[str],
    recipe: Recipe,
    list_name: str,
    start: Start | None = None,
    edit: "Edit | None" = None,
    *,
    engine: str = "numpy",
    on_step: Callable[[float], object] = lambda loss: None,
    on_snapshot: Callable[[Snapshot], object] = lambda snapshot: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Result:
    run = stepwise(names, recipe, list_name, start, edit, engine=engine, should_stop=should_stop)
    with closing(run):
        while not isinstance(event := next(run), Result):
            if isinstance(event, Snapshot):
                on_snapshot(event)
            else:
                on_step(event)
    return event


def stepwise(
    names: Sequence[str],
    recipe: Recipe,
    list_name: str,
    start: Start | None = None,
    edit: "Edit | None" = None,
    *,
    engine: str = "numpy",
    should_stop: Callable[[], bool] = lambda: False,
) -> Generator[float | Snapshot | Result]:
    """Yields each step's loss and each snapshot, and then the result.

    One `Random` shuffles, draws the weights and samples, in that order, as the gist's does.
    """
    plan = plan_for_names(names, recipe, list_name, start, edit)
    recipe, config = plan.recipe, plan.recipe.config
    rng, shuffled = random.Random(recipe.seed), list(names)
    rng.shuffle(shuffled)
    kept, held_out = split_held_out(shuffled) if recipe.holds_out else (shuffled, [])
    if start:
        next_name = start.steps_on(names) * recipe.batch_size % len(kept)
        kept = kept[next_name:] + kept[:next_name]
    reached = kept[: config.num_steps * recipe.batch_size]
    edited = None
    if edit:
        from .edited.run import EditedRun  # only a run that needs it pays for importing it

        edited = EditedRun(edit, plan, reached, max(map(len, names)), start, rng, engine)
        trainer: Engine = edited
    else:
        weights = first_weights(recipe, plan.uchars, start, rng)
        trainer = ENGINES[engine](recipe, plan.uchars, reached, weights)
    test = held_out[: trainer.most_scored]

    def snapshot(step: int) -> Snapshot:
        if not test:
            return Snapshot(step, trainer.weights(), None)
        unedited = edited.unedited_loss(test) if edited else None
        return Snapshot(step, trainer.weights(), trainer.mean_loss(test), unedited)

    snapshot_steps = {math.ceil(share * config.num_steps) for share in SNAPSHOT_SHARES}
    snapshots, losses, began = [snapshot(0)], [], time.perf_counter()
    yield snapshots[0]
    # An edit may well make the loss rise, and its run should show that. It looks for NaN itself.
    may_rise = edit and not edit.trains_as_gpt_py
    steps = trainer.steps() if may_rise else loop.watched(trainer.steps(), recipe)
    for step, loss in enumerate(steps, 1):
        losses.append(loss)
        yield loss
        if (is_stopping := should_stop()) or step in snapshot_steps:
            snapshots.append(snapshot(step))
            yield snapshots[-1]
        if is_stopping:
            break
    if snapshots[-1].step < len(losses):  # an edited `train` may end early
        snapshots.append(snapshot(len(losses)))
        yield snapshots[-1]
    yield Result(plan.model(losses, snapshots), time.perf_counter() - began, rng, edited)
