"""What the inspector says about a variable, or about one of its cells."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup
from pydantic import Field

from microgpt.phrases import joined, phrase
from microgpt.recipes import LIMITS
from microgpt.tracing.provenance import flatten, terms_of
from microgpt.tracing.readouts import READOUTS
from microgpt.tracing.sites import label_in
from microgpt.tracing.source import Line, source_of
from microgpt.tracing.terms import Origin, Term
from microgpt.tracing.trace import tokens_of

from ..errors import UnknownNameError
from . import workings
from .formats import count, exact
from .source import line_html
from .state import Alterations, Index, SlideControls, State, Trimming
from .vec import Vec
from .view import View

MOST_CELLS_LISTED = 1024
PRECEDENCE = {"+": 1, "−": 1, "×": 2, "÷": 2, "^": 3, "exp": 4, "log": 4, "relu": 4}
WHICH_X = {
    "x_sum": phrase("sum"),
    "x_embedded": phrase("embedded"),
    "x_after_attention": phrase("after attention"),
    "x_after_mlp": phrase("after mlp"),
}


class Inquiry(State, SlideControls, Alterations, Trimming, frozen=True):
    var: Annotated[str, Field(max_length=60, description="A variable's address, such as q.0")]
    # Not `prefix`: that is cleaned, which can merge or reorder marks that the model drew.
    after: str | None = Field(
        default=None,
        max_length=LIMITS["block_size"][1],
        description="The letters read, exactly. By default, the prefix up to the position",
    )
    cell: Index | None = None
    first: Index = Field(default=0, description="With no cell, the first one to list")
    count: Index | None = Field(default=None, description="With no cell, how many to list")
    path: str = Field(
        "", pattern=r"^([0-9]{1,5}(\.[0-9]{1,5}){0,200})?$", description="Operands to follow"
    )


class Operand(NamedTuple):
    """A named number inside some arithmetic. `query` asks for its own explanation."""

    name: str
    value: float
    origin: Origin
    query: str


Expression = list[Operand | str]


@dataclass(frozen=True)
class Explanation:
    template: ClassVar[str] = "explanation"
    name: str
    value: float
    origin: Origin
    place: str
    formula: Expression
    addends: list[tuple[Expression, float]]  # of a long sum, which `formula` calls "sum"
    lines: list[Line]
    history: list[tuple[int, float]]  # of a weight: its value at each snapshot
    is_altered: bool  # a weight that was edited or switched off

    @property
    def code(self) -> Markup:
        return Markup("".join(line_html(line, line.indent) for line in self.lines))


@dataclass(frozen=True)
class Listing:
    template: ClassVar[str] = "listing"
    name: str
    place: str
    cells: Vec
    total: int
    of_gradients: bool = False


def inspect(view: View, inquiry: Inquiry) -> Explanation | Listing:
    after = view.context if inquiry.after is None else inquiry.after
    try:
        if inquiry.cell is None:
            return _listing(view, inquiry, after)
        tokens = tokens_of(view.model, after)
        terms = terms_of(view.program, view.model, tokens, inquiry.var, view.trimming_sampler)
        term = terms[inquiry.cell]
        for index in filter(None, inquiry.path.split(".")):
            term = term.named_operands()[int(index)]
        origin = _origin(term)
    except (LookupError, TypeError, AttributeError) as error:
        raise no_such_number(inquiry) from error
    if origin.position is not None and origin.position < len(after):
        earlier = {"after": after[: origin.position], "var": origin.address, "cell": origin.cell}
        return inspect(view, inquiry.model_copy(update={**earlier, "path": ""}))
    return _Explainer(view, inquiry, after, term).explanation()


def no_such_number(inquiry: Inquiry) -> UnknownNameError:
    message = phrase("This model has no such number in “%(name)s”.", name=inquiry.var)
    return UnknownNameError(message)


def inspect_working(view: View, inquiry: Inquiry) -> Explanation | Listing:
    """`view` is that of a slide which has just been drawn."""
    try:
        working, cell = view.work.made[int(inquiry.var.partition(".")[2])], inquiry.cell
        if cell is None and len(working.values) > 1:
            values = working.values[inquiry.first :][: inquiry.count]
            cells = Vec(values[:MOST_CELLS_LISTED], inquiry.var, inquiry.first, view.work.query)
            return Listing(working.name, working.note, cells, len(values))
        value, formula = working.values[cell or 0], working.formula(cell or 0)
    except (LookupError, ValueError) as error:
        message = phrase("This slide has no such number in “%(name)s”.", name=inquiry.var)
        raise UnknownNameError(message) from error
    origin = Origin(inquiry.var, cell or 0, view.position)
    written = [_item(view, item) for item in formula]
    name = cell_name(view, origin, view.position)
    return Explanation(name, value, origin, working.note, written, [], [], [], is_altered=False)


def _item(view: View, item: str | float | Vec) -> Operand | str:
    if not isinstance(item, Vec):
        return item if isinstance(item, str) else exact(item)
    if not item.address:
        return exact(item.value)
    is_weight = item.address in view.model.weights
    origin = Origin(item.address, item.first, None if is_weight else view.position)
    query = f"{item.query}&{urlencode({'var': item.address, 'cell': item.first})}"
    return Operand(cell_name(view, origin, view.position), item.value, origin, query)


def _listing(view: View, inquiry: Inquiry, after: str) -> Listing:
    at, first = inquiry.var, inquiry.first
    every = [float(value) for value in flatten(view.read(at, after))]
    values = every[first:][: inquiry.count]
    place = place_of(view, Origin(at, None, None if at in view.model.weights else len(after)))
    if len(values) < len(every):
        place = joined(" · ", [place, phrase("from cell %(cell)s", cell=count(first))])
    cells = Vec(values[:MOST_CELLS_LISTED], at, first, view.query(at, after))
    return Listing(short_name(view, at), place, cells, len(values))


class _Explainer:
    def __init__(self, view: View, inquiry: Inquiry, after: str, term: Term) -> None:
        self.view, self.inquiry, self.term = view, inquiry, term
        self.position, self.query = len(after), view.query(inquiry.var, after)
        self.operand_count = 0
        self.addends: list[tuple[Expression, float]] = []

    def explanation(self) -> Explanation:
        term, origin, view = self.term, _origin(self.term), self.view
        formula = self._working(term) if term.operands else []
        source = view.program.source
        named_by = source.statement_at(origin.line) if origin.line else []
        if term.operands and term.module != source.module_name:
            source = source_of(term.module)
        made_by = source.statement_at(term.line) if term.operands else []
        lines = named_by if named_by == made_by else named_by + made_by
        history = [
            (snapshot.step, float(snapshot.weights[origin.address].flat[origin.cell or 0]))
            for snapshot in view.trained.snapshots
            if origin.position is None and snapshot.step <= view.model.step
        ]
        is_altered = bool(history) and history[-1][1] != term.value
        name, place = cell_name(view, origin, self.position), place_of(view, origin)
        return Explanation(
            name, term.value, origin, place, formula, self.addends, lines, history, is_altered
        )

    def _working(self, term: Term) -> Expression:
        """Meets named operands in the order of `Term.named_operands`, which paths count in."""
        if term.operator == "+" and len(addends := term.addends()) > 2:
            self.addends = [(self._operand(addend, 1), float(addend)) for addend in addends]
            return [phrase("the sum below, %(value)s", value=exact(term.value))]
        if len(term.operands) == 1:
            return [term.operator, "(", *self._operand(term.operands[0], 0), ")"]
        left, right = term.operands
        rank = PRECEDENCE[term.operator]
        return [*self._operand(left, rank), term.operator, *self._operand(right, rank + 1)]

    def _operand(self, operand: Term | float, least_rank: int) -> Expression:
        if not isinstance(operand, Term):
            return [exact(operand)]
        if operand.origin is None and not operand.operands:
            return [exact(operand.value)]
        if operand.origin is None:
            working = self._working(operand)
            return working if PRECEDENCE[operand.operator] >= least_rank else ["(", *working, ")"]
        path = f"{self.inquiry.path}.{self.operand_count}".lstrip(".")
        self.operand_count += 1
        asked = urlencode({"var": self.inquiry.var, "cell": self.inquiry.cell, "path": path})
        name = cell_name(self.view, operand.origin, self.position)
        return [Operand(name, operand.value, operand.origin, f"{self.query}&{asked}")]


def _origin(term: Term) -> Origin:
    if term.origin is None:
        raise LookupError("a number without a name")
    return term.origin


def _label(address: str) -> str:
    return label_in(address.partition("@")[0])


def short_name(view: View, address: str) -> str:
    """As the code spells it."""
    label, sites = _label(address), view.program.gpt_sites
    return sites[label].variable if label in sites else label


def cell_name(view: View, origin: Origin, position: int) -> str:
    label, _, place_in_line = origin.address.partition(".")
    if label == workings.ADDRESS:
        working = view.work.made[int(place_in_line)]
        return joined("", [working.name, f"[{origin.cell}]" * (len(working.values) > 1)])
    name = short_name(view, origin.address)
    if origin.cell is None:
        return name
    if origin.position is None:
        row, column = divmod(origin.cell, view.model.weights[origin.address].shape[1])
        return f"{name}[{row}][{column}]"
    name = f"{name}[{origin.cell}]"
    return with_position(name, origin) if origin.position < position else name


def with_position(name: str, origin: Origin) -> str:
    return phrase("%(name)s (position %(position)s)", name=name, position=origin.position)


def place_of(view: View, origin: Origin) -> str:
    """Says in words which of the many variables of that name this is."""
    label, words = _label(origin.address), []
    if origin.position is None:
        words.append(phrase("learned"))
        if origin.address.startswith("layer") and view.config.n_layer > 1:
            layer = origin.address.split(".")[0].removeprefix("layer")
            words.append(phrase("layer %(layer)s", layer=layer))
        if label in ("wte", "lm_head") and origin.cell is not None:
            token = view.label(origin.cell // view.config.n_embd)
            words.append(phrase("the row for %(token)s", token=token))
        return joined(" · ", words)
    words.append(phrase("computed at position %(position)s", position=origin.position))
    if label in WHICH_X:
        words.append(WHICH_X[label])
    indices = origin.address.split(".")[1:] if "@" not in origin.address else []
    if indices and view.config.n_layer > 1:
        words.append(phrase("layer %(layer)s", layer=indices[0]))
    if len(indices) == 2:
        words.append(phrase("head %(head)s", head=indices[1]))
    if label in READOUTS and origin.cell is not None:
        words.append(phrase("for %(token)s", token=view.label(origin.cell)))
    return joined(" · ", words)
