"""The model writing names, a letter at a time."""

from dataclasses import dataclass
from itertools import pairwise, product

from microgpt_talk.drawing.boxes import Box, Point
from microgpt_talk.drawing.marks import Choice
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.passes import Pass, names_after, one_pass, rounds_in

NAMES_ON_COVER = 6
NEURONS_DRAWN = {"mlp_in": 6, "mlp_pre": 10, "mlp_out": 6}

Neurons = list[tuple[Point, Vec]]


@dataclass(frozen=True)
class Cover:
    now: Pass
    stages: int
    read: str
    so_far: str  # with the letter just drawn
    finished: list[str]  # newest first

    @property
    def offered(self) -> list[Choice]:
        """The likeliest tokens, always with the one that was drawn."""
        likeliest, drawn = self.now.likeliest, self.now.drawn
        return likeliest if drawn in likeliest else [*likeliest[:-1], drawn]


def cover(view: View) -> Cover:
    """Finishes the prefix, then writes names of its own. A stage is one letter."""
    starts = (view.context, *[""] * (NAMES_ON_COVER - 1))
    names = [
        *names_after(view.model, starts[:1], view.sampler),
        *names_after(view.model, ("",) * NAMES_ON_COVER, view.sampler)[1:],
    ]
    letters = [
        (i, position)
        for i, name in enumerate(names)
        for position in range(len(starts[i]), rounds_in(view, name))
    ]
    stage = view.stage
    i, position = letters[0 if stage is None else (stage + 1) % len(letters)]
    finished = [names[(i - back) % len(names)] for back in range(1, len(names))]
    now = one_pass(view, names[i], position)
    return Cover(now, len(letters) - 1, names[i][:position], names[i][: position + 1], finished)


def neurons(view: View, fig: Cover, box: Box) -> list[Neurons]:
    """The first few cells on either side of the MLP's two matrices, in columns."""
    layers = []
    for column, (label, most) in enumerate(NEURONS_DRAWN.items()):
        vec = view.vec(label, after=fig.read)
        rows = box.down(min(most, len(vec)), most=54)
        layers.append([(row.at(column / 2, 0.5), vec.part(i)) for i, row in enumerate(rows)])
    return layers


def wires(layers: list[Neurons]) -> str:
    """One path, from every neuron to each in the next column."""
    return "".join(
        f"M{a.x:.0f} {a.y:.0f}L{b.x:.0f} {b.y:.0f}"
        for left, right in pairwise(layers)
        for (a, _), (b, _) in product(left, right)
    )
