"""`microgpt-talk train`"""

import json
import math
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

from tqdm import tqdm

from microgpt.api.arguments import Documents
from microgpt.api.training import Progress, learns_text, train
from microgpt.errors import InputError
from microgpt.lists import AmbiguousEncodingError
from microgpt.store.files import check_new
from microgpt.tracing.faults import ProgramError
from microgpt.training.run import Result
from microgpt.training.text import read_text

from ..rendering.formats import duration
from ..store.rescue import save_somewhere
from .data import read_and_report
from .models import open_model, program_in

PATIENCE_SECONDS = 3
SECONDS_TO_JUDGE, STEPS_TO_JUDGE = 2, 10  # before saying how long a run will take
SHAPE = ("layers", "width", "heads", "block")
SETTINGS = ("recipe", "steps", "seed", "batch", "learning_rate", "dropout", "engine", *SHAPE)


def run(options: Namespace) -> None:
    if options.out:
        check_new(options.out)
    start = open_model(options.start) if options.start else None
    is_text = learns_text(options.recipe, start)
    documents = read(options, is_text) if options.file else None
    program = options.program if is_text else program_in(options)
    its_prints = redirect_stdout(sys.stderr if options.json else sys.stdout)
    with stop_requests(may_hang=bool(program)) as should_stop, its_prints:
        with progress_bar(says_time=bool(program)) as advance, naming(program):
            trained = train(
                documents,
                start=start,
                program=program,
                on_step=advance,
                on_remark=partial(tqdm.write, file=sys.stderr),
                should_stop=should_stop,
                **{name: getattr(options, name) for name in SETTINGS},
            )
        model, saved_as = trained.stored, None
        if options.out or should_stop():
            saved_as = save_somewhere(model, options.out, trained.names)
    if should_stop():
        print(
            f"Stopped at step {model.step:,} of {model.config.num_steps:,}. What it had learned "
            f"is saved as {saved_as}. To go on, train with --from and that file"
            f"{', and the same --program' if program else ''}.",
            file=sys.stderr,
        )
        raise KeyboardInterrupt
    assert trained.run
    with naming(program), its_prints:  # its own `sample` runs now
        report = as_json(trained.run) if options.json else as_text(trained.run, saved_as)
    print(report)


@contextmanager
def naming(program: Path | None) -> Iterator[None]:
    try:
        yield
    except ProgramError as error:
        raise InputError(f"{program.name}: {error}" if program else error) from error


@contextmanager
def progress_bar(says_time: bool) -> Iterator[Callable[[Progress], None]]:
    times: list[float] = []
    with tqdm(unit="step", leave=False) as bar:

        def advance(progress: Progress) -> None:
            nonlocal says_time
            if progress.step == 1:
                bar.reset(progress.steps)
            bar.postfix = f"loss {progress.loss:.3f}"
            bar.update()
            if says_time:
                times.append(time.monotonic())
                says_time = times[-1] - times[0] < SECONDS_TO_JUDGE or len(times) < STEPS_TO_JUDGE
                if not says_time:
                    bar.write(time_to_come(times, progress.steps), file=sys.stderr)

        yield advance


def time_to_come(times: list[float], steps: int) -> str:
    """By the median step, since the first few also stop to score the held-out names."""
    seconds = median(after - before for before, after in pairwise(times)) * (steps - len(times))
    return f"About {duration(seconds)} to go. Ctrl-C stops, and keeps what it has learned."


@contextmanager
def stop_requests(may_hang: bool) -> Iterator[Callable[[], bool]]:
    """Ctrl-C lets the step finish. If that takes long, another Ctrl-C gives it up.

    An edit may hang inside one C call, where no handler would run. So it gets none before it has
    taken a step, and has something to lose.
    """
    asked_at: list[float] = []

    def note(*_: object) -> None:
        asked_at.append(time.monotonic())
        if asked_at[-1] - asked_at[0] > PATIENCE_SECONDS:
            raise KeyboardInterrupt

    def should_stop() -> bool:
        if signal.getsignal(signal.SIGINT) is not note:
            for kind in before:
                signal.signal(kind, note)
        return bool(asked_at)

    at_first = signal.SIG_DFL if may_hang else note
    before = {kind: signal.signal(kind, at_first) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield should_stop
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)


def read(options: Namespace, is_text: bool) -> Documents:
    if not is_text:
        return Documents(options.file.name, read_and_report(options).names)
    try:
        return Documents(options.file.name, (read_text(options.file, options.encoding),))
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
        | (comparison_as_json(result) if model.trained_with else {})
    )


def comparison_as_json(result: Result) -> dict[str, object]:
    model = result.model
    assert model.trained_with
    assert result.edited
    return {
        "program": vars(model.trained_with),
        "unedited_losses": result.edited.unedited_losses,
        "held_out": [
            {"step": s.step, "loss": s.held_out_loss, "unedited_loss": s.unedited_loss}
            for s in model.snapshots
        ],
    }


def side_by_side(result: Result) -> list[str]:
    """An edited program's losses beside gpt.py's: the held-out ones, if there are any."""
    model, theirs = result.model, result.edited.unedited_losses if result.edited else []
    if not (model.trained_with and theirs):
        return []
    if model.held_out_loss is None:
        title = "Training loss, as a mean since the row above:"
        spans = pairwise(model.history)
        rows = [(b, fmean(model.losses[a:b]), fmean(theirs[a:b])) for a, b in spans]
    else:
        title = "Held-out loss, from the same seed and on the same names:"
        rows = [
            (s.step, s.held_out_loss or 0, s.unedited_loss or math.nan) for s in model.snapshots
        ]
    name = model.trained_with.name
    width = max(len(name), 8)
    return [
        "",
        title,
        f"{'step':>9}  {name:>{width}}  unedited  difference",
        *(f"{step:9,}  {a:{width}.3f}  {b:8.3f}  {a - b:+z10.3f}" for step, a, b in rows),
        "Luck moves these too: try another --seed before you trust a small difference.",
        "",
    ]


def as_text(result: Result, saved_as: Path | None) -> str:
    model = result.model
    recent = model.losses[-100:]
    lines = [
        f"{model.parameter_count:,} parameters, {model.step:,} steps, {result.seconds:.2f} s",
        f"Loss: {model.losses[0]:.3f} at first, {recent.mean():.3f} over the last {len(recent)}",
    ]
    lines += side_by_side(result)
    if model.held_out_loss is not None:
        blind = math.log(model.vocab_size)
        lines.append(f"Held-out loss: {model.held_out_loss:.3f} (blind guessing: {blind:.3f})")
    elif parent := model.started_from:
        lines.append(f"No held-out loss: it needs names unseen by this run and by {parent.name}.")
    samples = map(repr, result.samples[:3]) if model.recipe.is_gpt2 else result.samples
    lines.append("Samples: " + ", ".join(samples))
    lines.append(f"Saved as {saved_as}" if saved_as else "Not saved: add --out FILE to keep it.")
    return "\n".join(lines)
