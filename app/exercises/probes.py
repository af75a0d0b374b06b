"""What the checks share: inputs that vary, and ways to compare an answer with gpt.py's own."""

import math
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from random import Random
from types import ModuleType
from typing import Any, NamedTuple

from microgpt.phrases import Phrase, phrase
from microgpt.tracing.faults import ProgramError
from microgpt.tracing.program import shipped_program

gpt = shipped_program().module  # as it ships, even if the package's own file has been edited

LETTERS = "abcde"
TOLERANCE = 1e-4  # wide enough for another order of sums, or another tiny constant
Numbers = Sequence[float]

LOST_SLOPES = phrase(
    "The numbers are right, but on Values the slopes are lost or wrong, so the model could not "
    "learn. Work with the Values themselves, not with their `.data`."
)


class WrongAnswerError(ProgramError):
    """Its message says what is wrong, in the student's terms."""


def require(is_so: bool, otherwise: Phrase) -> None:
    if not is_so:
        raise WrongAnswerError(otherwise)


def some_numbers(rng: Random, count: int = 0) -> list[float]:
    """Of both signs, and no two of one size, so that no mistake is right by chance."""
    sizes = rng.sample([n / 10 for n in range(11, 40) if n != 20], count or rng.randint(3, 6))
    numbers = [size * (-1) ** i for i, size in enumerate(sizes)]
    rng.shuffle(numbers)
    return numbers


def shown(numbers: float | Numbers) -> str:
    if isinstance(numbers, Sequence):
        return f"[{', '.join(map(shown, numbers))}]"
    return f"{numbers + 0.0:.5g}"


def call_of(function: str, *arguments: float | Numbers) -> str:
    return f"{function}({', '.join(map(shown, arguments))})"


def close(these: Numbers, those: Numbers) -> bool:
    return len(these) == len(those) and all(
        math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=1e-9)
        for a, b in zip(these, those, strict=True)
    )


def number(answer: Any, what: str) -> float:
    """The float in a float or in a Value."""
    data = answer.data if hasattr(answer, "grad") else answer
    if not isinstance(data, Real):
        raise WrongAnswerError(
            phrase(
                "`%(what)s` should be one number, but yours is %(got)s.",
                what=what,
                got=_kind_of(answer),
            )
        )
    return float(data)


def vector(answer: Any, what: str, length: int) -> list[float]:
    if not isinstance(answer, list | tuple):
        raise WrongAnswerError(
            phrase(
                "`%(what)s` should be a list of numbers, but yours is %(got)s.",
                what=what,
                got=_kind_of(answer),
            )
        )
    require(
        len(answer) == length,
        phrase(
            "`%(what)s` should have a length of %(right)s, but yours has %(got)s.",
            what=what,
            right=length,
            got=len(answer),
        ),
    )
    return [number(cell, f"{what}[{i}]") for i, cell in enumerate(answer)]


def _kind_of(answer: object) -> Phrase:
    if answer is None:
        return phrase("`None`, as when a `return` is missing")
    return phrase("of the type `%(type)s`", type=type(answer).__name__)


def floats(cells: Iterable[Any]) -> list[float]:
    return [gpt.as_value(cell).data for cell in cells]


def compare(
    what: str,
    got: float | Numbers,
    right: float | Numbers,
    mistakes: Iterable[tuple[float | Numbers, Phrase]] = (),
) -> None:
    """Each of `mistakes` is what a usual slip would give, with the advice for it."""
    if close(_listed(got), _listed(right)):
        return
    advice = next((words for wrong, words in mistakes if close(_listed(got), _listed(wrong))), "")
    raise WrongAnswerError(
        phrase(
            "`%(what)s` should be `%(right)s`, but yours is `%(got)s`. %(advice)s",
            what=what,
            right=shown(right),
            got=shown(got),
            advice=advice,
        )
    )


def _listed(numbers: float | Numbers) -> Numbers:
    return numbers if isinstance(numbers, Sequence) else [numbers]


def defined(module: Any, name: str) -> Any:
    require(hasattr(module, name), phrase("Your file no longer defines `%(name)s`.", name=name))
    return getattr(module, name)


def answer_to(module: ModuleType, function: str, *arguments: Any) -> Any:
    """A function may not change a list that it is given: the model still needs it."""
    given = [list(a) if isinstance(a, list) else a for a in arguments]
    answer = defined(module, function)(*given)
    require(
        given == list(arguments),
        phrase("`%(name)s` changes the list that it is given. Build a new one.", name=function),
    )
    return answer


def slopes(module: ModuleType, work: Callable[..., Any], *vectors: Numbers) -> list[float]:
    """With the vectors as Values: the gradient of a weighted sum of what `work` makes of them."""
    inputs = [[module.Value(x) for x in cells] for cells in vectors]
    made = work(*map(list, inputs))
    cells = made if isinstance(made, list | tuple) else [made]
    sum((cell * i for i, cell in enumerate(cells, 1)), module.Value(0.0)).backward()
    return [value.grad for values in inputs for value in values]


def require_same_slopes(module: ModuleType, function: str, *vectors: Numbers) -> None:
    got, right = (slopes(m, getattr(m, function), *vectors) for m in (module, gpt))
    require(close(got, right), LOST_SLOPES)


def variant(*edits: tuple[str, str]) -> ModuleType:
    """A copy of gpt.py that a check may tamper with."""
    return shipped_program().edited(edits).copy(reports=False)


class SmallModel(NamedTuple):
    """Random weights and a name, which any version of the program can be tried on."""

    config: Any
    weights: dict[str, list[list[float]]]
    name: str

    @staticmethod
    def drawn(rng: Random, **settings: Any) -> "SmallModel":
        n_head, head_dim = rng.choice([(2, 2), (2, 4), (3, 2)])
        shape = {"n_head": n_head, "n_embd": n_head * head_dim, "block_size": 6, "init_std": 0.4}
        config = gpt.Config(**shape | settings)
        matrices = gpt.init(config, len(LETTERS) + 1, rng)
        weights = {name: list(map(floats, matrix)) for name, matrix in matrices.items()}
        return SmallModel(config, weights, "".join(rng.sample(LETTERS, rng.randint(2, 3))))

    def on(self, module: ModuleType, *, learning: bool = False) -> Any:
        cell = defined(module, "Value") if learning else float
        state_dict = {name: [[*map(cell, row)] for row in w] for name, w in self.weights.items()}
        return defined(module, "GPT")(self.config, list(LETTERS), state_dict)

    def logits(self, model: Any) -> list[list[float]]:
        """At each position of the name."""
        keys, values = model.new_cache(), model.new_cache()
        return [
            vector(model.gpt(token_id, pos_id, keys, values), "logits", len(LETTERS) + 1)
            for pos_id, token_id in enumerate(model.encode(self.name)[:-1])
        ]

    def gradients(self, module: ModuleType) -> list[float]:
        model = self.on(module, learning=True)
        sum(model.losses_of(self.name), module.Value(0.0)).backward()
        return [p.grad for p in model.parameters()]
