"""Switching a part off and editing a weight are one thing: a copy with some cells changed."""

import re
from typing import NamedTuple

from ..arrays.parameters import Array
from ..errors import InputError
from ..phrases import phrase
from ..store.caches import MEGABYTE, per_model
from ..store.model import Model, Weights

LARGEST_EDIT = 1000
PART = re.compile(r"wpe|mlp(?P<mlp>\d+)|head(?P<layer>\d+)\.(?P<head>\d+)")


class Edit(NamedTuple):
    matrix: str
    cell: int  # counted row by row
    value: float

    @classmethod
    def parse(cls, text: str) -> "Edit":
        try:
            matrix, cell, value = text.split(":")
            edit = cls(matrix, int(cell), float(value))
        except ValueError:
            raise InputError(
                phrase("“%(text)s” is not an edit. One looks like wte:12:0.5.", text=text)
            ) from None
        if not abs(edit.value) <= LARGEST_EDIT:
            raise InputError(
                phrase("A weight must be a number from −%(most)s to %(most)s.", most=LARGEST_EDIT)
            )
        return edit


def altered(model: Model, off: tuple[str, ...] = (), edits: tuple[Edit, ...] = ()) -> Model:
    """`off` holds `wpe`, `mlp0` (of layer 0) or `head0.2` (layer 0, head 2).

    A head or an MLP is off when the matrix that writes its result to x is zero there.
    Switching off a part that this model lacks changes nothing.
    """
    return _altered(model, off, edits) if off or edits else model


def _changed_bytes(model: Model, copy: Model) -> int:
    return sum(w.nbytes for name, w in copy.weights.items() if w is not model.weights[name])


@per_model(32, 50 * MEGABYTE, _changed_bytes)
def _altered(model: Model, off: tuple[str, ...], edits: tuple[Edit, ...]) -> Model:
    weights = model.weights
    changed: Weights = {}

    def own(name: str) -> Array:
        """The copy shares every other matrix with the model."""
        if name not in changed:
            changed[name] = weights[name].copy()
        return changed[name]

    for matrix, cell, value in edits:
        if matrix not in weights or not 0 <= cell < weights[matrix].size:
            raise InputError(
                phrase(
                    "This model has no cell %(cell)s in “%(matrix)s” to edit.",
                    cell=cell,
                    matrix=matrix,
                )
            )
        own(matrix).flat[cell] = value
    head_dim = model.config.n_embd // model.config.n_head
    for part in off:
        if not (found := PART.fullmatch(part)):
            raise InputError(
                phrase("“%(part)s” cannot be switched off. Try wpe, mlp0 or head0.2.", part=part)
            )
        name, columns = "wpe", slice(None)
        if found["mlp"]:
            name = f"layer{found['mlp']}.mlp_fc2"
        elif found["head"]:
            name, first = f"layer{found['layer']}.attn_wo", int(found["head"]) * head_dim
            columns = slice(first, first + head_dim)
        if name in weights:
            own(name)[:, columns] = 0
    return model.with_weights(changed)
