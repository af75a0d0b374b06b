"""`microgpt-talk inspect`"""

import json
from argparse import Namespace
from collections.abc import Iterable

from microgpt.analysis.embeddings import positions
from microgpt.analysis.examples import example_word
from microgpt.errors import InputError
from microgpt.sampling.prefix import require_clean
from microgpt.store.model import Model
from microgpt.tracing.program import Program
from microgpt.tracing.sites import address
from microgpt.tracing.trace import trace, variable

from ..rendering.formats import listed, width_in_letters
from .models import open_model, program_in


def run(options: Namespace) -> None:
    opened = open_model(options.model, program_in(options))
    if opened.stored.recipe.is_gpt2:
        raise InputError("inspect is for models that write names, and this one continues text.")
    model = opened.running
    if options.what == "positions":
        print(positions_report(model, options.json))
    else:
        typed = example_word(model) if options.prefix is None else options.prefix
        print(attention_report(model, opened.code, require_clean(model, typed), options.json))


def row(cells: Iterable[object], width: int) -> str:
    return "".join(" " * (width - width_in_letters(cell)) + cell for cell in map(str, cells))


def positions_report(model: Model, as_json: bool) -> str:
    if "wpe" not in model.weights:
        raise InputError("This model has no wpe.")
    found = positions(model)
    lengths, angles = found.lengths.tolist(), found.degrees.tolist()
    if as_json:
        return json.dumps({"lengths": lengths, "angles": angles, "untrained": found.untrained})
    lines = ["The rows of wpe: the length of each, and its angle to every other, in degrees", ""]
    lines.append("pos  length" + row(range(len(lengths)), 4))
    for at, (length, degrees) in enumerate(zip(lengths, angles, strict=True)):
        lines.append(f"{at:3}{length:8.3f}" + row(map(round, degrees), 4))
    if found.untrained:
        lines += ["", f"Never moved in training, so only noise: {listed(found.untrained)}."]
    return "\n".join(lines)


def attention_report(model: Model, program: Program, prefix: str, as_json: bool) -> str:
    steps, tokens = trace(model, prefix, program), ["BOS", *prefix]
    shares = [
        [
            [variable(step.recorded, address("attn_weights", li, h)) for step in steps]
            for h in range(model.config.n_head)
        ]
        for li in range(model.config.n_layer)
    ]
    if as_json:
        return json.dumps({"tokens": tokens, "shares": shares})
    lines = ["Each row is a position; each column, the share in % that it gives to another"]
    for li, layer in enumerate(shares):
        for h, head in enumerate(layer):
            lines += ["", f"layer {li}, head {h}", row(["", *tokens], 6)]
            for token, given in zip(tokens, head, strict=True):
                lines.append(row([token, *(f"{share * 100:.1f}" for share in given)], 6))
    return "\n".join(lines)
