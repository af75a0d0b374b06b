"""What a letter's vector is good for, and what the position's adds."""

from typing import NamedTuple

import numpy as np

from microgpt.analysis.examples import example_word
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import MOST_POSITIONS_DRAWN, View

ROUNDING = 1e-12
MOST_COMPARED = 1000


@per_model(32)
def closest_pair(model: Model) -> tuple[int, int]:
    """The two tokens whose rows of wte point most nearly the same way."""
    rows = model.weights["wte"][:MOST_COMPARED]
    directions = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + ROUNDING)
    firsts, seconds = np.triu_indices(len(rows), 1)
    best = (directions @ directions.T)[firsts, seconds].argmax()
    return int(firsts[best]), int(seconds[best])


def sizes_of_sums(view: View) -> tuple[float, float]:
    """The least and the most that rmsnorm divides by here, over all the tokens."""
    weights = view.model.weights
    sizes = np.sqrt(np.mean((weights["wte"] + weights["wpe"][view.position]) ** 2, axis=1))
    return float(sizes.min()), float(sizes.max())


class Swap(NamedTuple):
    """Two words that differ only in the order of two letters before the last."""

    words: tuple[str, str]
    label: str  # of the token whose probability the order changes most
    with_wpe: list[Vec]  # that probability, after each word
    without_wpe: list[Vec]
    is_blind: bool  # without wpe, no probability tells the two apart


def swap(view: View) -> Swap | None:
    spare = "".join(view.model.uchars[:3])[: view.model.max_letters]
    for word in (view.prefix[:MOST_POSITIONS_DRAWN], example_word(view.trained), spare):
        for i in range(len(word) - 2):
            if word[i] != word[i + 1]:
                return _compare(view, (word, word[:i] + word[i + 1] + word[i] + word[i + 2 :]))
    return None


def _compare(view: View, words: tuple[str, str]) -> Swap:
    seeing, blind = (
        [each.vec("probs", after=word, temperature=1) for word in words]
        for each in (view, view.altered(off=f"{view.alterations.off},wpe"))
    )
    gaps = _gaps(*seeing)
    token_id = gaps.index(max(gaps))
    return Swap(
        words=words,
        label=view.label(token_id),
        with_wpe=[probs.part(token_id) for probs in seeing],
        without_wpe=[probs.part(token_id) for probs in blind],
        is_blind=max(_gaps(*blind)) <= ROUNDING,
    )


def _gaps(a: Vec, b: Vec) -> list[float]:
    return [abs(p - q) for p, q in zip(a.values, b.values, strict=True)]
