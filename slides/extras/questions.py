"""Options for the questions on the extras."""

from microgpt.analysis.ablation import altered
from microgpt.analysis.scores import tested_loss
from microgpt.phrases import phrase
from microgpt_talk.rendering.formats import signed
from microgpt_talk.rendering.view import View

from ..common.options import Options


def costs(view: View) -> Options:
    """What switching each kind of part off adds to the loss."""
    layers, heads = range(view.config.n_layer), range(view.config.n_head)
    parts = {
        "wpe": ("wpe",),
        phrase("attention"): tuple(f"head{li}.{h}" for li in layers for h in heads),
        phrase("the MLP"): tuple(f"mlp{li}" for li in layers),
    }
    whole = tested_loss(view.model, view.examples).value
    return {
        name: round(tested_loss(altered(view.model, off), view.examples).value - whole, 2)
        for name, off in parts.items()
    }


def spelled_out(costs: Options) -> list[str]:
    return [
        phrase("%(change)s without %(part)s", change=signed(cost), part=part)
        for part, cost in costs.items()
    ]
