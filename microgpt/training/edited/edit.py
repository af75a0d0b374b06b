"""An edited program that is to be trained, and the settings that suit it."""

import random
from contextlib import suppress
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, NamedTuple

from ...arrays.parameters import Array
from ...errors import InputError
from ...phrases import phrase
from ...recipes import RECIPES, Recipe
from ...store.caches import cached_property
from ...store.model import ProgramInfo, storable
from ...tracing.definitions import MAIN
from ...tracing.faults import ProgramError
from ...tracing.program import Program, shipped_program
from .as_written import LEAST_SECONDS, AsWritten, watched
from .engines import (
    AdamEngine,
    OwnLoopEngine,
    RecordedEngine,
    UnrecordableError,
    WrittenEngine,
    are_alike,
    line_by_line,
    recorded,
)
from .recording import has_own_loop
from .shortcuts import BackwardTwiceError
from .state import randomness_kept

QUICK = "quick"
# (steps, names in each), for a run of ten or twenty seconds.
RECORDED, CELL_BY_CELL, LINE_BY_LINE, WITHOUT_SHORTCUTS = (2000, 32), (1000, 4), (1000, 2), (500, 1)
NOT_IN_TRAINING = {"Config", "GPT.sample", "chances", "draw", MAIN}
MEASURES = {"GPT.losses_of", "surprise", "log", "Value.log"}
# Then every `Value` in the graph counts, and none may be left out.
BACKWARD_TWICE = phrase("it goes backward through one name twice")


class _Trial(NamedTuple):
    obstacle: str
    pace: tuple[int, int]


@dataclass(frozen=True)
class Edit:
    name: str  # of its file, or of an edit that ships
    program: Program

    @property
    def info(self) -> ProgramInfo | None:
        is_edited = bool(self.program.changed - {MAIN})
        return ProgramInfo(storable(self.name), self.program.fingerprint) if is_edited else None

    @property
    def trains_as_gpt_py(self) -> bool:
        """Then the NumPy engine may stand in."""
        return self.program.changed <= NOT_IN_TRAINING and self._has_only_usual_settings

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The defaults of its `Config` that differ from gpt.py's."""
        usual, own = _usual_settings(), self._defaults
        changed = {key: own[key] for key in usual if own.get(key, usual[key]) != usual[key]}
        for key, value in changed.items():
            if not _is_like(usual[key], value):
                raise InputError(
                    phrase(
                        "In Config, %(name)s must be something like %(usual)s, not %(value)s.",
                        name=key,
                        usual=usual[key],
                        value=repr(value),
                    )
                )
        return changed | ({"out_std": changed["init_std"]} if "init_std" in changed else {})

    @property
    def obstacle(self) -> str:
        """Why it must run line by line, if it must."""
        return self._trial.obstacle

    @property
    def takes_shortcuts(self) -> bool:
        return self._trial.pace != WITHOUT_SHORTCUTS

    @property
    def quick_recipe(self) -> Recipe:
        """`talk`, cut down so that a class can wait for it."""
        steps, batch_size = self._trial.pace
        return RECIPES["talk"].changed(name=QUICK, num_steps=steps, batch_size=batch_size)

    @property
    def remarks(self) -> list[str]:
        """What someone who is about to train it should know."""
        changed, found = self.program.changed, list[str]()
        if self.obstacle:
            found.append(
                phrase("It trains line by line, which is slow: %(why)s.", why=self.obstacle)
            )
        if changed & MEASURES:
            found.append(phrase("It has its own loss, which may not compare with gpt.py’s."))
        if MAIN in changed:
            found.append(phrase("The lines under “if __name__” are not run here."))
        return found

    def applied_to(self, recipe: Recipe) -> Recipe:
        """In float64, as the file runs alone."""
        if recipe.is_gpt2:
            raise InputError(phrase("%(name)s learns names, and not running text.", name=self.name))
        fits = False if "block_size" in self.settings else None
        return recipe.changed(**self.settings, fits_longest_name=fits, dtype="float64")

    def taken_from(self, recipe: Recipe) -> Recipe:
        """For gpt.py, in as many steps. An edit of `Config` is part of what is being compared."""
        usual, given = _usual_settings(), vars(recipe.config)
        usual["out_std"] = usual["init_std"]
        in_force = [key for key, value in self.settings.items() if given[key] == value]
        return recipe.changed(**{key: usual[key] for key in in_force if key != "num_steps"})

    def __reduce__(self) -> tuple[Any, ...]:
        """What is cached holds modules, which cannot be sent to another process."""
        return _from_text, (self.name, self.program.text)

    @property
    def _has_only_usual_settings(self) -> bool:
        return self._defaults.keys() == _usual_settings().keys()

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        with watched(self.program, LEAST_SECONDS):
            config = self.program.module.Config()
            return {field.name: getattr(config, field.name) for field in fields(config)}

    @cached_property
    def _trial(self) -> _Trial:
        """On one short name."""
        recipe, batches = self.applied_to(RECIPES["gist"]), [["ab"]]

        def fresh(*, is_hurried: bool) -> AsWritten:
            written = AsWritten(self.program, recipe.config, ["a", "b"], random.Random(0))
            if is_hurried:
                written.hurry()
            return written.silenced()

        def probed(*, is_hurried: bool) -> tuple[float, Array]:
            with randomness_kept():
                engine = AdamEngine(fresh(is_hurried=is_hurried), recipe, batches)
                return engine.loss_and_gradients(batches[0])

        engine: WrittenEngine
        try:
            positions = min(3, recipe.config.block_size)
            engine, obstacle = recorded(fresh(is_hurried=False), recipe, batches, positions), ""
        except UnrecordableError as error:
            written = fresh(is_hurried=True)
            engine, obstacle = line_by_line(written, recipe, batches), error.reason
            if not written.is_hurried or (
                written.has_own_values
                and not are_alike(probed(is_hurried=True), probed(is_hurried=False))
            ):
                return _Trial(obstacle, WITHOUT_SHORTCUTS)
        if has_own_loop(self.program):
            try:
                with suppress(ProgramError):  # which the run itself will tell
                    list(islice(engine.steps(), 2))
            except BackwardTwiceError:
                return _Trial(BACKWARD_TWICE, WITHOUT_SHORTCUTS)
        if not isinstance(engine, RecordedEngine) or engine.is_name_by_name:
            return _Trial(obstacle, LINE_BY_LINE)
        is_slower = engine.is_cell_by_cell or isinstance(engine, OwnLoopEngine)
        return _Trial("", CELL_BY_CELL if is_slower else RECORDED)


def _usual_settings() -> dict[str, Any]:
    return dict(vars(shipped_program().module.Config()))


def _from_text(name: str, text: str) -> Edit:
    return Edit(name, Program(text))


def _is_like(usual: object, value: object) -> bool:
    if isinstance(usual, tuple):
        is_as_long = isinstance(value, tuple) and len(value) == len(usual)
        return is_as_long and all(map(_is_like, usual, value))  # type: ignore[call-overload]
    return isinstance(value, int if isinstance(usual, int) else int | float)
