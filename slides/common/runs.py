"""A finished run, replayed."""

from functools import lru_cache

from microgpt.analysis.examples import Examples
from microgpt.analysis.scores import copied_share
from microgpt.sampling.sampler import Sampler
from microgpt.store.model import Model
from microgpt_talk.drawing.curves import Progress, progress
from microgpt_talk.rendering.view import View


@lru_cache(maxsize=64)
def _replay(model: Model, examples: Examples, sampler: Sampler) -> Progress:
    return progress(model, examples, model.losses[: max(model.step, 1)], sampler)


def replay(view: View, trained: Model | None = None) -> Progress:
    """A finished run, up to the snapshot that the stage or the step slider has chosen."""
    trained = trained or view.trained
    history = list(trained.history.values())
    if view.stage is not None:
        model = history[min(view.stage, len(history) - 1)]
    else:  # the slider is the present model's: take the snapshot in the same place
        place = list(view.trained.history).index(view.model.step)
        model = history[round(place / max(len(view.trained.history) - 1, 1) * (len(history) - 1))]
    return _replay(model, view.library.examples(trained), view.sampler)


def copied_by(view: View, name: str) -> float:
    model = view.library.get(name)
    return copied_share(model, view.library.examples(model))
