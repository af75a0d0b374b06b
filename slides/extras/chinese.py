"""What a large alphabet costs."""

from typing import NamedTuple

from microgpt.store.model import Model
from microgpt_talk.drawing.marks import Heat, weight_heat
from microgpt_talk.rendering.formats import start_of
from microgpt_talk.rendering.view import View

from ..common.runs import chinese_model

NAMES_SHOWN = 6


class Alphabet(NamedTuple):
    name: str
    model: Model
    letters: str  # the first few
    heat: Heat  # of wte
    query: str
    share: float  # of all weights, in the two tables that have a row for each token


def compared(view: View) -> list[Alphabet]:
    """The present model, or `talk`, and then the Chinese one."""
    chinese = chinese_model(view)
    other = "talk" if view.model_name == chinese else view.model_name
    return [_alphabet(view.with_state(model=name, step=None)) for name in (other, chinese)]


def _alphabet(view: View) -> Alphabet:
    model = view.model
    share = (model.weights["wte"].size + model.weights["lm_head"].size) / model.parameter_count
    letters = start_of("".join(model.uchars[:20]), 16)
    heat = weight_heat(model, "wte")
    return Alphabet(view.model_name, model, letters, heat, view.query("wte"), share)
