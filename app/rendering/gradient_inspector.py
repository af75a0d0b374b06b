"""What the inspector says about a gradient: the sum of products that made it, and a check."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup

from microgpt.errors import InputError
from microgpt.phrases import joined, phrase
from microgpt.store.caches import cached_property
from microgpt.tracing.gradient_graph import graph_of, nudged_loss
from microgpt.tracing.terms import Origin
from microgpt.tracing.trace import tokens_of

from .gradients import MARK, Gradients
from .inspector import (
    MOST_CELLS_LISTED,
    Inquiry,
    Listing,
    Operand,
    cell_name,
    no_such_number,
    place_of,
    short_name,
    with_position,
)
from .source import line_html
from .vec import Vec
from .view import View

NUDGE = 1e-6
LONE_NUMBERS = ("loss", "loss_t")


class ChainTerm(NamedTuple):
    slope: float
    upstream: Operand

    @property
    def value(self) -> float:
        return self.slope * self.upstream.value


class Derivation(NamedTuple):
    products: list[ChainTerm]
    code: Markup  # the lines that used the number
    nudge: float
    rise: float  # of the loss, after that nudge


@dataclass(frozen=True)
class GradientExplanation:
    """Its value is quick to find. The graph is only built for whoever asks for the derivation."""

    template: ClassVar[str] = "gradient"
    gradients: Gradients
    origin: Origin
    value: float

    @property
    def subject(self) -> str:
        return _name(self.gradients.view, self.origin, self.origin.position)

    @property
    def name(self) -> str:
        return joined("", [self.subject, ".grad"])

    @property
    def place(self) -> str:
        return _place(self.gradients, self.origin)

    @cached_property
    def derivation(self) -> Derivation | str:
        """Or the reason why there is none."""
        view, word, origin = self.gradients.view, self.gradients.word, self.origin
        try:
            graph = graph_of(view.model, view.program, word)
        except InputError as refusal:
            return str(refusal)
        source = graph.value_at(origin)
        uses = graph.uses_of(source)
        products = [ChainTerm(use.slope, self._operand(use.origin, use.gradient)) for use in uses]
        numbers = sorted({use.origin.line for use in uses if use.origin.line})
        lines = [line for number in numbers for line in view.program.source.statement_at(number)]
        nudge = NUDGE
        if origin.address == "probs" and source.data > 1e-200:  # it may be far smaller than that
            nudge *= 10 ** math.floor(math.log10(source.data))
        after = nudged_loss(
            view.model, view.program, word, graph.origins.get(source, origin), nudge
        )
        code = Markup("".join(line_html(line, line.indent) for line in lines))
        return Derivation(products, code, nudge, after - graph.order[-1].data)

    def _operand(self, origin: Origin, gradient: float) -> Operand:
        asked = urlencode({"var": MARK + origin.address, "cell": origin.cell})
        name = _name(self.gradients.view, origin, self.origin.position, ".grad")
        return Operand(
            name, gradient, origin, f"{self.gradients.query(origin.position or 0)}&{asked}"
        )


def inspect_gradient(view: View, inquiry: Inquiry) -> GradientExplanation | Listing:
    """`inquiry.after` is the whole word, and `inquiry.position` a place in it."""
    at, cell = inquiry.var.removeprefix(MARK), inquiry.cell
    try:
        gradients = Gradients(view, inquiry.after)
        tokens_of(view.model, gradients.word)  # raises, for a letter that the model lacks
        last = len(gradients.found.losses) - 1
        position = last if at == "loss" else min(inquiry.position or 0, last)
        every = gradients.found.of(at, position).ravel()
        origin = Origin(at, cell, None if at in view.model.weights else position)
        if cell is not None:
            return GradientExplanation(gradients, origin, float(every[cell]))
    except (LookupError, ValueError) as error:
        raise no_such_number(inquiry) from error
    values = every[inquiry.first :][: inquiry.count]
    shown = values[:MOST_CELLS_LISTED].tolist()
    cells = Vec(shown, inquiry.var, inquiry.first, gradients.query(position))
    name = phrase("gradients of %(name)s", name=short_name(view, at))
    return Listing(name, _place(gradients, origin), cells, len(values), of_gradients=True)


def _name(view: View, origin: Origin, here: int | None, suffix: str = "") -> str:
    """It gives the position, unless that is `here`."""
    is_lone = origin.address in LONE_NUMBERS
    name = (origin.address if is_lone else cell_name(view, origin, 0)) + suffix
    if origin.address.count(".") == 2:
        name = phrase("%(name)s, head %(head)s", name=name, head=origin.address.rpartition(".")[2])
    is_elsewhere = origin.position != here and origin.address != "loss"
    return with_position(name, origin) if is_elsewhere else name


def _place(gradients: Gradients, origin: Origin) -> str:
    word = phrase("for the loss on “%(word)s”", word=gradients.word)
    if origin.address == "loss":
        return word
    return joined(" · ", [place_of(gradients.view, origin), word])
