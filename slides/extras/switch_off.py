"""What the parts that are off cost in loss."""

from typing import NamedTuple

from microgpt.analysis.ablation import altered
from microgpt.analysis.scores import Loss, baselines, has_overfitted, tested_loss
from microgpt_talk.rendering.state import Alterations, SlideControls
from microgpt_talk.rendering.view import View

from ..common.switches import Switch, heads_of, switch

NOTHING = "none"  # a blank `off` is how the slide opens, with attention off


class Controls(SlideControls, Alterations, frozen=True):
    @property
    def parts_off(self) -> tuple[str, ...]:
        return () if self.off == NOTHING else super().parts_off


def switched(view: View) -> View:
    """The model that the slide shows."""
    asked = view.alterations
    return view.altered(off=",".join(asked.parts_off if asked.off else heads_of(view)))


def each_head(view: View) -> list[Switch]:
    return [switch(view, str(h), [part], NOTHING) for h, part in enumerate(heads_of(view))]


class Damage(NamedTuple):
    name: str
    whole: Loss
    now: Loss
    to_beat: float | None  # a table of pairs
    is_overfitted: bool

    @property
    def change(self) -> float:
        """Rounded as it is shown, so that no sentence explains what nobody can see."""
        return round(self.now.value - self.whole.value, 2)


def damage(view: View) -> list[Damage]:
    """What the switches cost the present model, and one to compare it with, if there is one."""
    intact = view.altered(off="", edits="").model
    found = []
    models = {view.model_name: intact}
    models.setdefault(view.rival, view.library.get(view.rival))
    for name, model in models.items():
        examples = view.library.examples(view.library.get(name))
        whole, now = (
            tested_loss(m, examples) for m in (model, altered(model, view.alterations.parts_off))
        )
        is_overfitted = examples.are_unseen and has_overfitted(model)
        found.append(Damage(name, whole, now, baselines(examples).bigram, is_overfitted))
    return found
