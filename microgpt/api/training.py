"""`microgpt.train`"""

import os
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Literal, NamedTuple

from ..edited.choosing import Named, needed_by, read_program
from ..errors import InputError
from ..lists.bundled import BUNDLED_LISTS, bundled_names
from ..recipes import TINY_GPT
from ..training import run
from ..training.edited.edit import Edit
from ..training.engines import ENGINES
from ..training.fine_tuning import Start
from ..training.planning import choose_recipe
from ..training.text import read_text, train_on_text
from . import arguments
from .arguments import Documents, FilePath, Names, Remark
from .language_model import LanguageModel, load, remark_on_cut_names


class Progress(NamedTuple):
    step: int  # from 1
    steps: int
    loss: float


def train(
    names: Names | Documents | None = None,
    *,
    recipe: str | None = None,
    start: LanguageModel | FilePath | None = None,
    program: FilePath | None = None,
    steps: int | None = None,
    seed: int | None = None,
    batch: int | None = None,
    layers: int | None = None,
    width: int | None = None,
    heads: int | None = None,
    block: int | None = None,
    learning_rate: float | None = None,
    dropout: float | None = None,
    keep_case: bool = False,
    engine: Literal["numpy", "python"] = "numpy",
    on_step: Callable[[Progress], object] = lambda progress: None,
    on_remark: Remark = arguments.warn,
    should_stop: Callable[[], bool] = lambda: False,
) -> LanguageModel:
    """Trains on a list of names, or on a file given as a `Path`; by default, on the bundled names.

    The settings are those of `microgpt-talk train`, where `start` is `--from`. One that is left
    out comes from the recipe, or is fitted to the list.
    """
    settings = {
        "num_steps": _optional(arguments.whole, "steps", steps),
        "seed": _optional(arguments.whole, "seed", seed),
        "batch_size": _optional(arguments.whole, "batch", batch),
        "n_layer": _optional(arguments.whole, "layers", layers),
        "n_embd": _optional(arguments.whole, "width", width),
        "n_head": _optional(arguments.whole, "heads", heads),
        "block_size": _optional(arguments.whole, "block", block),
        "learning_rate": _optional(arguments.number, "learning_rate", learning_rate),
        "dropout": _optional(arguments.number, "dropout", dropout),
        "fits_longest_name": False if block else None,
    }
    if recipe is not None:
        arguments.text("recipe", recipe)
    if arguments.text("engine", engine) not in ENGINES:
        raise arguments.wrong("engine", " or ".join(map(repr, ENGINES)), engine)
    parent = start if start is None or isinstance(start, LanguageModel) else load(start)
    origin = Start(parent.name, parent.stored) if parent else None
    is_text = learns_text(recipe, parent)

    if isinstance(names, Documents):
        source = names
    elif is_text:
        source = _text(names)
    elif names is not None:
        source = arguments.names(names, keep_case, on_remark)
    elif parent and origin:
        source = Documents(parent.stored.trained_on.name, origin.own_list(parent.names))
    else:
        source = _bundled_list(recipe)

    documents = source.items
    named = _program(program, parent, on_remark)
    edit = Edit(*named) if named else None
    chosen = choose_recipe(recipe, settings, documents, origin, edit)
    if is_text:
        if engine == "python":
            raise InputError(
                f"gpt.py does not have GPT-2's layers, so it cannot train {TINY_GPT.name}."
            )
        learn = partial(train_on_text, documents[0])
    else:
        learn = partial(run.train, documents, edit=edit, engine=engine)
        for remark in edit.remarks if edit else ():
            on_remark(remark)
        if not chosen.fits_longest_name:
            remark_on_cut_names(documents, chosen.config.block_size, on_remark)
    taken = count(1)

    def report(loss: float) -> None:
        on_step(Progress(next(taken), chosen.config.num_steps, loss))

    result = learn(chosen, source.title, origin, on_step=report, should_stop=should_stop)
    return LanguageModel(result.model, names=documents, run=result, program=named)


def learns_text(recipe: str | None, parent: LanguageModel | None) -> bool:
    return parent.stored.recipe.is_gpt2 if parent else recipe == TINY_GPT.name


def _program(given: FilePath | None, parent: LanguageModel | None, remark: Remark) -> Named | None:
    if parent:
        return parent.run_by(given, remark).program or needed_by(parent.stored)
    return None if given is None else read_program(arguments.path("program", given))


def _optional(check: Callable[[str, object], float], name: str, value: object) -> float | None:
    return None if value is None else check(name, value)


def _text(given: object) -> Documents:
    if given is None:
        raise InputError(f"{TINY_GPT.name} learns running text. Name a text file to train on.")
    if not isinstance(given, os.PathLike):
        raise arguments.wrong("A running text", 'a file, as Path("input.txt")', given)
    file = arguments.path("names", given)
    return Documents(file.name, (read_text(file),))


def _bundled_list(recipe: str | None) -> Documents:
    list_id = recipe if recipe in BUNDLED_LISTS else "names"
    return Documents(BUNDLED_LISTS[list_id], bundled_names(list_id))
