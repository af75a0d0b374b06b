"""The arithmetic: a dot product, rmsnorm, softmax and one derivative."""

import math
from random import Random
from types import ModuleType

from microgpt.phrases import phrase

from .exercise import Exercise
from .probes import (
    WrongAnswerError,
    answer_to,
    call_of,
    close,
    compare,
    defined,
    floats,
    gpt,
    number,
    require,
    require_same_slopes,
    shown,
    some_numbers,
    vector,
)


def _check_dot(module: ModuleType, rng: Random) -> None:
    a = some_numbers(rng)
    b = some_numbers(rng, len(a))
    call, products = call_of("dot", a, b), [x * y for x, y in zip(a, b, strict=True)]
    [right] = floats([gpt.dot(a, b)])
    mistakes = [
        (sum(a) + sum(b), phrase("You add each pair, where it should be multiplied.")),
        (sum(a) * sum(b), phrase("Multiply each cell only by the one at the same place.")),
        (products[0], phrase("That is the first product alone. Is `return` inside your loop?")),
        (products[-1], phrase("That is the last product alone. Add each one to the total.")),
    ]
    compare(call, number(answer_to(module, "dot", a, b), call), right, mistakes)
    require_same_slopes(module, "dot", a, b)


DOT = Exercise(
    name="dot",
    slide="dot-product",
    title=phrase("The dot product"),
    task=phrase(
        "Write `dot(a, b)`. It multiplies each cell of `a` by the cell of `b` at the same place, "
        "and adds up the products. Nearly all the model’s arithmetic goes through it."
    ),
    hints=(
        phrase("`zip(a, b)` gives the cells in pairs."),
        phrase("Start a total at 0, add each pair’s product, and return it after the loop."),
    ),
    check=_check_dot,
    cut=("dot: return", "dot: return"),
)


def _check_rmsnorm(module: ModuleType, rng: Random) -> None:
    x = some_numbers(rng)
    call, squares = call_of("rmsnorm", x), sum(xi * xi for xi in x)
    got = vector(answer_to(module, "rmsnorm", x), call, len(x))
    divisors = [
        (squares / len(x), phrase("You divide by the mean square. Take its square root first.")),
        (squares**0.5, phrase("You use the sum of the squares. Take their mean.")),
        (1, phrase("Nothing has been divided yet.")),
    ]
    mistakes = [([xi / divisor for xi in x], advice) for divisor, advice in divisors]
    compare(call, got, floats(gpt.rmsnorm(x)), mistakes)
    zeros = [0.0] * len(x)
    call = call_of("rmsnorm", zeros)
    try:
        compare(call, vector(answer_to(module, "rmsnorm", zeros), call, len(x)), zeros)
    except ZeroDivisionError:
        message = phrase("`%(call)s` divides by 0. Add `1e-5` to the mean square.", call=call)
        raise WrongAnswerError(message) from None
    require_same_slopes(module, "rmsnorm", x)


RMSNORM = Exercise(
    name="rmsnorm",
    slide="rmsnorm",
    title=phrase("Resetting a vector’s size"),
    task=phrase(
        "Write `rmsnorm(x)`. It returns a new list: each cell of `x`, divided by the square root "
        "of the mean of the squares. Add `1e-5` to that mean, so that a vector of zeros works too."
    ),
    hints=(
        phrase("`dot(x, x)` is the sum of the squares."),
        phrase("Take the root with `** 0.5`. Unlike `math.sqrt`, it also works on a Value."),
    ),
    check=_check_rmsnorm,
    cut=("rmsnorm.mean_square", "rmsnorm: return"),
)


def _check_softmax(module: ModuleType, rng: Random) -> None:
    scores = some_numbers(rng)
    call, right = call_of("softmax", scores), floats(gpt.softmax(scores))
    got = vector(answer_to(module, "softmax", scores), call, len(scores))
    require(
        not min(got) < 0,
        phrase(
            "In `%(call)s`, one of your shares is %(share)s. No share may be negative: `exp` "
            "makes any score positive.",
            call=call,
            share=shown(min(got)),
        ),
    )
    require(
        close([sum(got)], [1]),
        phrase(
            "In `%(call)s`, your shares add up to %(total)s. They should add up to 1.",
            call=call,
            total=shown(sum(got)),
        ),
    )
    upside_down = floats(gpt.softmax([-z for z in scores]))
    compare(call, got, right, [(upside_down, phrase("Your lowest score gets the largest share."))])
    for shift in (1000, -1000):
        far = [z + shift for z in scores]
        call = call_of("softmax", far)
        try:
            compare(call, vector(answer_to(module, "softmax", far), call, len(far)), right)
        except (OverflowError, ZeroDivisionError):
            message = phrase(
                "Small scores work, but in `%(call)s` `exp` leaves the range of a float. Take the "
                "top score off every score first: that changes no share.",
                call=call,
            )
            raise WrongAnswerError(message) from None
    require_same_slopes(module, "softmax", scores)


SOFTMAX = Exercise(
    name="softmax",
    slide="softmax",
    title=phrase("From scores to shares"),
    task=phrase(
        "Write `softmax(scores)`. Each score’s share is its `exp`, divided by the total of them "
        "all. It must also work for scores near 1,000."
    ),
    hints=(
        phrase("Use the file’s own `exp(z)`. Unlike `math.exp`, it also works on a Value."),
        phrase("`exp(1000)` is too large for a float. Take `max(scores)` off every score first."),
    ),
    check=_check_softmax,
    cut=("softmax.top", "softmax: return"),
)


def _check_derivative(module: ModuleType, rng: Random) -> None:
    x = abs(some_numbers(rng)[0])
    value, call = defined(module, "Value")(x), f"Value({x}).log()"
    made = value.log()
    got = number(made, call)
    require(
        isinstance(made, module.Value),
        phrase("`%(call)s` gives a plain float, which has no slope. Return a `Value`.", call=call),
    )
    base = phrase("Use the natural logarithm, `math.log`.")
    compare(f"{call}.data", got, math.log(x), [(math.log2(x), base), (math.log10(x), base)])
    require(
        isinstance(made.children, list | tuple) and isinstance(made.local_grads, list | tuple),
        phrase(
            "`children` and `local_grads` should be tuples. One of a single item needs its "
            "comma: `(self,)`."
        ),
    )
    made.backward()
    mistakes = [
        (0, phrase("The new Value must name `self` as its child, and give a slope for it.")),
        (got, phrase("That is the logarithm itself, not how fast it rises.")),
        (x, phrase("The logarithm rises more slowly as x grows, not faster.")),
        (1 / got, phrase("Divide by the number that went in, not the one that came out.")),
    ]
    what = f"{call}.local_grads[0]"
    compare(what, number(value.grad, what), 1 / x, mistakes)


DERIVATIVE = Exercise(
    name="derivative",
    slide="value",
    title=phrase("A number that knows its slope"),
    task=phrase(
        "Finish `Value.log`. It returns a new Value that holds the natural logarithm of `x`, the "
        "Value that it was made from, and the slope: how fast the logarithm rises when `x` does."
    ),
    hints=(
        phrase("`Value.exp`, just above, has the same form."),
        phrase("Try `(math.log(x + 0.001) - math.log(x)) / 0.001` for x = 2, 4 and 10."),
        phrase("The derivative of ln x is 1 / x."),
    ),
    check=_check_derivative,
    cut=("log: return Value(", "log: return Value("),
)
