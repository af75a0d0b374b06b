"""`microgpt-talk train`"""

import json
import math
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tqdm import tqdm

from microgpt.errors import InputError
from microgpt.lists import AmbiguousEncodingError
from microgpt.lists.bundled import BUNDLED_LISTS, bundled_names
from microgpt.recipes import TINY_GPT
from microgpt.store.files import check_new
from microgpt.training.fine_tuning import Start
from microgpt.training.planning import choose_recipe
from microgpt.training.run import Result, train
from microgpt.training.text import read_text, train_on_text

from ..store.library import Library
from ..store.rescue import save_somewhere
from ..training.runs import own_list
from .data import read_and_report

PATIENCE_SECONDS = 3


def run(options: Namespace) -> None:
    if options.out:
        check_new(options.out)
    start = open_start(options.start) if options.start else None
    is_text = start.model.recipe.is_gpt2 if start else options.recipe == TINY_GPT.name
    list_name, names = text_of(options) if is_text else names_of(options, start)
    settings = {
        "num_steps": options.steps,
        "seed": options.seed,
        "batch_size": options.batch,
        "n_layer": options.layers,
        "n_embd": options.width,
        "n_head": options.heads,
        "learning_rate": options.learning_rate,
        "dropout": options.dropout,
        "block_size": options.block,
        "fits_longest_name": False if options.block else None,
    }
    recipe = choose_recipe(options.recipe, settings, names, start)
    if is_text:
        learn = partial(train_on_text, names[0])
    else:
        learn = partial(train, names, engine=options.engine)
        block_size = recipe.config.block_size
        if not recipe.fits_longest_name and (cut := sum(len(name) >= block_size for name in names)):
            print(f"With {block_size} positions, {cut:,} names are cut short", file=sys.stderr)

    with stop_requests() as should_stop:
        with tqdm(total=recipe.config.num_steps, unit="step", leave=False) as bar:

            def advance(loss: float) -> None:
                bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
                bar.update()

            result = learn(recipe, list_name, start, on_step=advance, should_stop=should_stop)
        model, saved_as = result.model, None
        if options.out or should_stop():
            saved_as = save_somewhere(model, options.out, names)
    if should_stop():
        print(
            f"Stopped at step {model.step:,} of {model.config.num_steps:,}. What it had learned "
            f"is saved as {saved_as}. To go on, train with --from and that file.",
            file=sys.stderr,
        )
        raise KeyboardInterrupt
    print(as_json(result) if options.json else as_text(result, saved_as))


@contextmanager
def stop_requests() -> Iterator[Callable[[], bool]]:
    """Ctrl-C lets the step finish. If that takes long, another Ctrl-C gives it up."""
    asked_at: list[float] = []

    def note(*_: object) -> None:
        asked_at.append(time.monotonic())
        if asked_at[-1] - asked_at[0] > PATIENCE_SECONDS:
            raise KeyboardInterrupt

    before = {kind: signal.signal(kind, note) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(asked_at)
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)


def open_start(name_or_file: str) -> Start:
    library = Library(name_or_file)
    model = library.text_model if library.opened_a_text_model else library.get(None)
    return Start(Path(name_or_file).stem, model)


def names_of(options: Namespace, start: Start | None) -> tuple[str, Sequence[str]]:
    if options.file:
        return options.file.name, read_and_report(options).names
    if start:
        return start.model.trained_on.name, own_list(Library(), start)
    list_id = options.recipe if options.recipe in BUNDLED_LISTS else "names"
    return BUNDLED_LISTS[list_id], bundled_names(list_id)


def text_of(options: Namespace) -> tuple[str, Sequence[str]]:
    if not options.file:
        raise InputError(f"{TINY_GPT.name} learns running text. Name a text file to train on.")
    if options.engine == "python":
        raise InputError(
            f"gpt.py does not have GPT-2's layers, so it cannot train {TINY_GPT.name}."
        )
    try:
        return options.file.name, [read_text(options.file, options.encoding)]
    except AmbiguousEncodingError as error:
        raise InputError(f"{error} Use --encoding.") from error


def as_json(result: Result) -> str:
    model = result.model
    return json.dumps(
        {
            "documents": 1 if model.recipe.is_gpt2 else model.trained_on.count,
            "vocab_size": model.vocab_size,
            "parameters": model.parameter_count,
            "losses": model.losses.tolist(),
            "held_out_loss": model.held_out_loss,
            "samples": result.samples,
            "train_seconds": result.seconds,
        }
    )


def as_text(result: Result, saved_as: Path | None) -> str:
    model = result.model
    recent = model.losses[-100:]
    lines = [
        f"{model.parameter_count:,} parameters, {model.step:,} steps, {result.seconds:.2f} s",
        f"Loss: {model.losses[0]:.3f} at first, {recent.mean():.3f} over the last {len(recent)}",
    ]
    if model.held_out_loss is not None:
        blind = math.log(model.vocab_size)
        lines.append(f"Held-out loss: {model.held_out_loss:.3f} (blind guessing: {blind:.3f})")
    elif parent := model.started_from:
        lines.append(f"No held-out loss: it needs names unseen by this run and by {parent.name}.")
    samples = map(repr, result.samples[:3]) if model.recipe.is_gpt2 else result.samples
    lines.append("Samples: " + ", ".join(samples))
    lines.append(f"Saved as {saved_as}" if saved_as else "Not saved: add --out FILE to keep it.")
    return "\n".join(lines)
