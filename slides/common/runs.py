"""A finished run, replayed."""

from dataclasses import replace
from functools import lru_cache

from microgpt.analysis.examples import Examples
from microgpt.analysis.scores import copied_share
from microgpt.sampling.sampler import Sampler
from microgpt.store.model import Model
from microgpt_talk.drawing.curves import Progress, progress
from microgpt_talk.rendering.view import View

MOST_STAGES = 6
SIMPLIFIED, TRADITIONAL = "jin-yong", "jin-yong-hant"
# Any surname and given name may be somebody's. The finished models' first draws with these seeds
# are no well-known real person's.
FIRST_CHINESE_SEEDS = {SIMPLIFIED: 3, TRADITIONAL: 1}


def chinese_model(view: View) -> str:
    """The one that is in use, or else the one in the reader's own characters."""
    if view.model_name in FIRST_CHINESE_SEEDS:
        return view.model_name
    return TRADITIONAL if "Hant" in view.language.tag else SIMPLIFIED


def milestones(trained: Model) -> list[Model]:
    """The snapshots that a slide steps through, from the first to the last."""
    history = list(trained.history.values())
    count = min(len(history), MOST_STAGES)
    return [history[stage * (len(history) - 1) // max(count - 1, 1)] for stage in range(count)]


def snapshot(view: View, trained: Model) -> Model:
    """The moment of a run that the stage has chosen, or else the step slider."""
    if view.stage is not None:
        return milestones(trained)[: view.stage + 1][-1]
    # The slider is the present model's: take the snapshot in the same place.
    history = list(trained.history.values())
    place = list(view.trained.history).index(view.model.step)
    return history[round(place / max(len(view.trained.history) - 1, 1) * (len(history) - 1))]


def replay(view: View, trained: Model | None = None) -> Progress:
    """A finished run, up to the chosen snapshot."""
    trained, sampler = trained or view.trained, view.sampler
    if (name := trained.recipe.name) in FIRST_CHINESE_SEEDS and trained is view.library.get(name):
        sampler = replace(sampler, seed=sampler.seed + FIRST_CHINESE_SEEDS[name])
    return _replay(snapshot(view, trained), view.library.examples(trained), sampler)


@lru_cache(maxsize=64)
def _replay(model: Model, examples: Examples, sampler: Sampler) -> Progress:
    return progress(model, examples, model.losses[: max(model.step, 1)], sampler)


def copied_by(view: View, name: str) -> float:
    model = view.library.get(name)
    return copied_share(model, view.library.examples(model))
