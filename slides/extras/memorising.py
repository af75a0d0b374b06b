"""A run that went on too long."""

from dataclasses import dataclass

from microgpt.analysis.examples import Examples
from microgpt.analysis.scores import copied_share, has_overfitted
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.curves import Points, Progress
from microgpt_talk.rendering.view import View

from ..common.runs import chinese_model, replay

SHORT_LIST = 5000


@dataclass(frozen=True)
class Memorising:
    name: str
    trained: Model  # at the end of its run
    run: Progress
    copied: Points
    best: tuple[float, float]  # the step with the lowest held-out loss so far, and that loss


def memorising(view: View) -> Memorising:
    """The present model if it overfitted a short list that is at hand, else the Chinese one."""
    name, trained = view.model_name, view.trained
    is_short = trained.trained_on.count <= SHORT_LIST
    if not (is_short and view.examples.are_unseen and has_overfitted(trained)):
        name = chinese_model(view)
        trained = view.library.get(name)
    run = replay(view, trained)
    copied = _copied(trained, view.library.examples(trained))[: len(run.model.snapshots)]
    best = min(run.held_out, key=lambda point: point[1])
    return Memorising(name, trained, run, copied, best)


@per_model(8)
def _copied(trained: Model, examples: Examples) -> Points:
    return [(step, copied_share(model, examples)) for step, model in trained.history.items()]


def whole_percent(share: float) -> str:
    return f"{share:.0%}"
