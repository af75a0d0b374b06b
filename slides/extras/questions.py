"""Options for the questions on the extras."""

from microgpt.analysis.ablation import altered
from microgpt.analysis.scores import tested_loss
from microgpt_talk.rendering.view import View

from ..common.options import Options


def costs(view: View) -> Options:
    """What switching each kind of part off adds to the loss."""
    layers, heads = range(view.config.n_layer), range(view.config.n_head)
    parts = {
        "wpe": ("wpe",),
        "attention": tuple(f"head{li}.{h}" for li in layers for h in heads),
        "the MLP": tuple(f"mlp{li}" for li in layers),
    }
    whole = tested_loss(view.model, view.examples).value
    return {
        name: round(tested_loss(altered(view.model, off), view.examples).value - whole, 2)
        for name, off in parts.items()
    }
