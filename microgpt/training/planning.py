"""What a run will be, settled before its first step."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays.parameters import count_parameters
from ..errors import InputError
from ..lists.bundled import fingerprint
from ..lists.limits import MAX_ALPHABET
from ..phrases import phrase
from ..recipes import (
    ALL_RECIPES,
    MAX_BATCH_CELLS,
    MAX_PARAMETERS,
    MEMORISING,
    RECIPES,
    TINY_GPT,
    Recipe,
    named_recipe,
)
from ..store.model import Ancestor, ListInfo, Model, ProgramInfo, Snapshot, storable
from ..vocabulary import alphabet_of
from .fine_tuning import Start
from .held_out import split_held_out

if TYPE_CHECKING:  # only a run of an edited program pays for importing it
    from .edited.edit import Edit

USUAL = RECIPES["talk"]


@dataclass(frozen=True)
class Plan:
    """All of a model but what training adds."""

    recipe: Recipe
    uchars: list[str]
    trained_on: ListInfo
    ancestors: tuple[Ancestor, ...]
    trained_with: ProgramInfo | None = None

    def model(self, losses: Sequence[float], snapshots: list[Snapshot]) -> Model:
        so_far = np.array(losses[: snapshots[-1].step])
        return Model(
            self.recipe,
            self.uchars,
            self.trained_on,
            so_far,
            snapshots,
            self.ancestors,
            self.trained_with,
        )


def choose_recipe(
    name: str | None,
    settings: Mapping[str, Any],
    names: Sequence[str],
    start: Start | None = None,
    edit: "Edit | None" = None,
) -> Recipe:
    """What the user asked for. A setting of `None` is left to the recipe, or fitted to the list.

    A running text is passed as the only name.
    """
    has_steps = settings.get("num_steps") is not None
    if start and not name and not has_steps and (rest := start.rest_of_run(names)):
        return rest.changed(**settings)
    usual = TINY_GPT if start and start.model.recipe.is_gpt2 else USUAL
    if edit and not name and not usual.is_gpt2:
        recipe = edit.quick_recipe
    else:
        recipe = named_recipe(name or usual.name, ALL_RECIPES)
    recipe = start.shaped(recipe) if start else recipe
    if edit:
        recipe, has_steps = edit.applied_to(recipe), has_steps or "num_steps" in edit.settings
    recipe = recipe.changed(**settings)
    if has_steps or recipe.is_gpt2 or recipe.name in MEMORISING:
        return recipe
    return recipe.changed(num_steps=fitted_steps(recipe, names, start))


def fitted_steps(recipe: Recipe, names: Sequence[str], start: Start | None) -> int:
    """About where the held-out loss is lowest, and never more than the recipe's own steps.

    The more tokens there are for each parameter, the longer a model learns before it memorises.
    The constants are empirical: `python -m benchmarks.fitting` shows how they do.
    """
    letters = "".join(names)
    vocab_size = len(uchars_of_run(names, start)) + 1
    plenty = (len(letters) + len(names)) / count_parameters(recipe.config, vocab_size)
    steps = max(9, 3.6 * math.log(len(names)) - 3) + 100 * plenty + 20 * plenty**2
    # A slower rate, a smaller model or a noisier batch learns less in a step.
    steps *= USUAL.config.n_embd / recipe.config.n_embd / math.sqrt(recipe.config.n_layer)
    steps *= USUAL.config.learning_rate / recipe.config.learning_rate
    steps *= math.sqrt(min(USUAL.batch_size, len(names)) / min(recipe.batch_size, len(names)))
    if start:  # known letters need fewer steps, and another script has habits to undo first
        new_share = sum(letter not in start.model.ids for letter in letters) / len(letters)
        steps = steps * (0.4 + 0.5 * new_share) + 6 * new_share
    return math.ceil(min(steps, recipe.config.num_steps))


def uchars_of_run(documents: Iterable[str], start: Start | None) -> list[str]:
    uchars = list(alphabet_of([*documents, *(start.model.uchars if start else ())]))
    if start and len(uchars) > MAX_ALPHABET:
        raise InputError(
            phrase(
                "With those of %(model)s, there are %(count)s characters, and the limit "
                "is %(most)s.",
                model=start.name,
                count=format(len(uchars), ","),
                most=format(MAX_ALPHABET, ","),
            )
        )
    return uchars


def plan_for_names(
    names: Sequence[str],
    recipe: Recipe,
    list_name: str,
    start: Start | None = None,
    edit: "Edit | None" = None,
) -> Plan:
    if recipe.fits_longest_name:
        inherited = start.model.config.block_size if start else 0
        recipe = recipe.changed(block_size=max(max(map(len, names)) + 1, inherited))
    if start and start.may_have_seen(split_held_out(names)[1], names):
        recipe = recipe.changed(holds_out=False)
    plan = checked_plan(recipe, names, ListInfo(list_name, fingerprint(names), len(names)), start)
    return replace(plan, trained_with=edit.info) if edit else plan


def checked_plan(
    recipe: Recipe, documents: Sequence[str], trained_on: ListInfo, start: Start | None
) -> Plan:
    if start:
        start.check_shape(recipe)
    uchars = uchars_of_run(documents, start)
    batch_size = recipe.batch_size if recipe.is_gpt2 else min(recipe.batch_size, len(documents))
    check_size(recipe, len(uchars) + (not recipe.is_gpt2), batch_size)
    trained_on = replace(trained_on, name=storable(trained_on.name))
    return Plan(recipe, uchars, trained_on, start.ancestors if start else ())


def check_size(recipe: Recipe, vocab_size: int, batch_size: int) -> None:
    size = count_parameters(recipe.config, vocab_size, recipe.is_gpt2)
    if size > MAX_PARAMETERS:
        raise InputError(
            phrase(
                "These settings make a model of %(size)s parameters, and the limit is "
                "%(most)s. Choose fewer layers or a smaller width.",
                size=format(size, ","),
                most=format(MAX_PARAMETERS, ","),
            )
        )
    config = recipe.config
    a_layer = config.n_head * config.block_size + 16 * config.n_embd
    a_name = config.block_size * (vocab_size + config.n_layer * a_layer)
    if batch_size * a_name > MAX_BATCH_CELLS:
        raise InputError(
            phrase(
                "A batch of %(batch)s needs too much memory for this model and list. The "
                "most is %(most)s.",
                batch=format(recipe.batch_size, ","),
                most=format(MAX_BATCH_CELLS // a_name, ","),
            )
        )
