"""Exercises: each is a gap in gpt.py, with a check that says what is wrong."""

from microgpt.phrases import phrase

from ..errors import UnknownNameError
from .attention import HEAD, ROTARY
from .exercise import Exercise
from .learning import BACKWARD, DESCENT, LOSS
from .sampling import TOP_K
from .warm_up import DERIVATIVE, DOT, RMSNORM, SOFTMAX

_IN_ORDER = (DOT, RMSNORM, SOFTMAX, DERIVATIVE, HEAD, TOP_K, LOSS, DESCENT, BACKWARD, ROTARY)
EXERCISES = {exercise.name: exercise for exercise in _IN_ORDER}


def exercise_named(name: str) -> Exercise:
    if name not in EXERCISES:
        raise UnknownNameError(
            phrase(
                "There is no exercise called “%(name)s”. The exercises are %(names)s.",
                name=name,
                names=", ".join(EXERCISES),
            )
        )
    return EXERCISES[name]
