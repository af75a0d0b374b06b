"""The MLP's detectors, and what one of them responds to."""

from dataclasses import dataclass

from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.drawing.marks import Choice, best
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

CONTEXTS_SHOWN = 4
LETTERS_SHOWN = 3


@dataclass(frozen=True)
class Detectors:
    before: Vec
    after: Vec
    firing: int
    chosen: int
    rate: float  # how often the chosen one fires
    contexts: list[str]  # endings that fire it hardest
    favoured: list[Choice]  # what each unit of its output adds to the logits


def detectors(view: View) -> Detectors:
    before, after = view.vec("mlp_pre"), view.vec("mlp_act")
    chosen = view.state.detector
    chosen = likeliest_first(before.values)[0] if chosen is None else min(chosen, len(before) - 1)
    weights = view.model.weights
    response = weights[view.matrix_name("mlp_fc2")][:, chosen]
    effects = Vec((weights["lm_head"] @ response).tolist())
    contexts = view.detector_survey.contexts[view.layer][chosen][:CONTEXTS_SHOWN]
    return Detectors(
        before=before,
        after=after,
        firing=sum(value > 0 for value in after.values),
        chosen=chosen,
        rate=float(view.detector_survey.firing_rates[view.layer][chosen]),
        contexts=[_spelled(view, context.tokens) for context in contexts],
        favoured=[choice for choice in best(view, effects, LETTERS_SHOWN) if choice.value > 0],
    )


def _spelled(view: View, tokens: tuple[int, ...]) -> str:
    return (
        " ".join(map(view.label, tokens))
        if view.model.bos in tokens
        else "".join(map(view.label, tokens))
    )
