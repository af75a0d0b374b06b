"""The loss, plain gradient descent, and the chain rule."""

import math
from collections.abc import Callable, Iterator
from itertools import accumulate
from random import Random
from types import ModuleType
from typing import Any

from microgpt.phrases import Phrase, phrase

from .exercise import Exercise
from .probes import (
    LOST_SLOPES,
    SmallModel,
    WrongAnswerError,
    close,
    compare,
    defined,
    floats,
    gpt,
    number,
    require,
    shown,
    some_numbers,
    variant,
    vector,
)


def _check_loss(module: ModuleType, rng: Random) -> None:
    small = SmallModel.drawn(rng)
    call, right = f'losses_of("{small.name}")', floats(small.on(gpt).losses_of(small.name))

    def mistakes() -> Iterator[tuple[list[float], Phrase]]:
        yield [-loss for loss in right], phrase("A minus sign is missing: a loss is never below 0.")
        chances = [math.exp(-loss) for loss in right]
        yield chances, phrase("Those are the probabilities. The loss is minus their logarithm.")
        yield [loss / math.log(2) for loss in right], phrase("Use the natural logarithm, `log`.")
        same_token = small.on(variant(("probs[target_id]", "probs[token_id]")))
        advice = phrase("You score the token that went in. The right answer is the next one.")
        yield same_token.losses_of(small.name), advice

    got = vector(small.on(module).losses_of(small.name), call, len(right))
    compare(call, got, right, mistakes())
    require(close(small.gradients(module), small.gradients(gpt)), LOST_SLOPES)


LOSS = Exercise(
    name="loss",
    slide="loss",
    title=phrase("How wrong is the model?"),
    task=phrase(
        "In `losses_of`, work out `loss_t` for the position `pos_id`. Run the model on the token "
        "there, and find the probability that it gives to the token that really comes next. The "
        "loss is minus the natural logarithm of that."
    ),
    hints=(
        phrase("`self.gpt(token_id, pos_id, keys, values)` gives a score for each next token."),
        phrase(
            "`softmax` turns them into probabilities. The right answer is `tokens[pos_id + 1]`."
        ),
        phrase("`surprise(p)` is minus the logarithm of `p`."),
    ),
    check=_check_loss,
    cut=("losses_of.logits", "losses_of.loss_t"),
)


def _check_descent(module: ModuleType, rng: Random) -> None:
    rate, steps = rng.randint(2, 6) / 10, 2
    small = SmallModel.drawn(rng, n_head=2, n_embd=4, num_steps=steps, learning_rate=rate)
    model = small.on(module, learning=True)
    training, earlier = model.train([[small.name]]), None
    for step in range(steps):
        before, lr_t = _weights_of(model), rate * (1 - step / steps)
        summed = small._replace(weights=before).gradients(gpt)
        grads = [grad / (len(small.name) + 1) for grad in summed]
        next(training, None)
        moves = [b - a for a, b in zip(_flat(before), _flat(_weights_of(model)), strict=True)]
        right = [-lr_t * grad for grad in grads]
        if not close(moves, right):
            i = max(range(len(moves)), key=lambda i: abs(moves[i] - right[i]))
            piled = grads[i] + (earlier[i] if earlier else 0)
            raise WrongAnswerError(_wrong_move(moves[i], grads[i], piled, lr_t, rate))
        earlier = grads


def _weights_of(model: Any) -> dict[str, list[list[float]]]:
    matrices = model.state_dict.items()
    return {name: [[number(p.data, "p.data") for p in row] for row in w] for name, w in matrices}


def _flat(weights: dict[str, list[list[float]]]) -> list[float]:
    return [cell for matrix in weights.values() for row in matrix for cell in row]


def _wrong_move(move: float, grad: float, piled: float, lr_t: float, first_rate: float) -> Phrase:
    mistakes = [
        (0, phrase("Change `p.data` itself: `p = …` only points the name at another Value.")),
        (lr_t * grad, phrase("You go uphill. Subtract.")),
        (-grad, phrase("Scale the gradient by `lr_t`.")),
        (-first_rate * grad, phrase("Scale the gradient by `lr_t`.")),
        (-lr_t * piled, phrase("The last step’s gradient is still in `p.grad`. Set it back to 0.")),
    ]
    return phrase(
        "With `lr_t` at %(rate)s, a weight whose gradient is %(grad)s should move by %(right)s, "
        "but yours moves by %(got)s. %(advice)s",
        rate=shown(lr_t),
        grad=shown(grad),
        right=shown(-lr_t * grad),
        got=shown(move),
        advice=next((advice for wrong, advice in mistakes if close([move], [wrong])), ""),
    )


DESCENT = Exercise(
    name="descent",
    slide="descent",
    title=phrase("Plain gradient descent"),
    task=phrase(
        "Adam has been taken out of `train`. Put the simplest rule in its place: move every weight "
        "in `params` against its gradient, by `lr_t` times that gradient. Leave each weight ready "
        "for the next step."
    ),
    hints=(
        phrase("A weight `p` holds its number in `p.data`, and its gradient in `p.grad`."),
        phrase("`backward` adds to `p.grad`, so set it back to 0 once you have used it."),
    ),
    check=_check_descent,
    cut=("train: for i, p in", "train.p.grad"),
    edits=(
        ("        beta1, beta2 = c.betas\n", ""),
        ("        m = [0.0] * len(params)  # recent gradients, averaged\n", ""),
        ("        v = [0.0] * len(params)  # their squares, averaged\n", ""),
        ("            steps_so_far = step + 1\n", ""),
        ("# Adam: move", "# Move"),
    ),
)

LONG_SUM = 2000  # deeper than Python lets a function call itself
# Each adds one difficulty to those before it, so the first to fail shows what is missing.
GRAPHS: list[tuple[str, Callable[[Any, Any], Any], Phrase]] = [
    (
        "a * b",
        lambda a, b: a * b,
        phrase("Start with `self.grad = 1`. A child gets its slope times its parent’s `grad`."),
    ),
    (
        "(a * 3 + 1) * b",
        lambda a, b: (a * 3 + 1) * b,
        phrase("Go from the last Value to the first, and multiply by the parent’s `grad`."),
    ),
    (
        "a * b + a",
        lambda a, b: a * b + a,
        phrase("`a` is used twice, so it should collect from both uses: add with `+=`."),
    ),
    (
        "c = a * b; c * 2 + (c * 3 + 1)",
        lambda a, b: (c := a * b) * 2 + (c * 3 + 1),
        phrase("`c` must collect from all its uses before it passes its `grad` on, just once."),
    ),
]


def _check_backward(module: ModuleType, rng: Random) -> None:
    value, (a, b) = defined(module, "Value"), some_numbers(rng, 2)
    for text, work, advice in GRAPHS:
        got, right = (_gradients(kind, work, a, b) for kind in (value, gpt.Value))
        require(
            close(got, right),
            phrase(
                "For `%(sum)s` with a = %(a)s and b = %(b)s, `[a.grad, b.grad]` should be "
                "`%(right)s`, but yours is `%(got)s`. %(advice)s",
                sum=text,
                a=a,
                b=b,
                right=shown(right),
                got=shown(got),
                advice=advice,
            ),
        )
    term = value(a)
    totals = [*accumulate([term] * LONG_SUM)]
    try:
        totals[-1].backward()
    except RecursionError:
        message = phrase(
            "Small sums work, but a long one is too deep for recursion. Loop over "
            "`children_first(self)` instead."
        )
        raise WrongAnswerError(message) from None
    finally:
        for total in totals:  # to free so long a chain at once would overflow a browser's stack
            total.children = ()
    compare("a.grad", number(term.grad, "a.grad"), LONG_SUM)


def _gradients(value: Any, work: Callable[[Any, Any], Any], *numbers: float) -> list[float]:
    inputs = [value(x) for x in numbers]
    work(*inputs).backward()
    return [number(v.grad, "grad") for v in inputs]


BACKWARD = Exercise(
    name="backward",
    slide="backprop",
    title=phrase("The chain rule"),
    task=phrase(
        "Write `Value.backward`. Afterwards, each Value that `self` was made from holds in `grad` "
        "how fast `self` moves when it does. A Value knows its `children`, and has a slope for "
        "each in `local_grads`."
    ),
    hints=(
        phrase("`self` moves exactly as fast as itself, so its own `grad` is 1."),
        phrase(
            "`children_first(self)` lists every Value after its children. Go through it backwards."
        ),
        phrase("Each Value adds its own `grad`, times the slope, to the `grad` of each child."),
    ),
    check=_check_backward,
    cut=("backward.self.grad", "backward: child.grad"),
)
