"""Top-k and top-p: two ways to cut the long tail off a distribution before drawing from it."""

from collections.abc import Sequence

from ..gpt import Num, Vector


def likeliest_first(scores: Sequence[Num]) -> list[int]:
    values = list(map(float, scores))
    return sorted(range(len(values)), key=values.__getitem__, reverse=True)


def trim(probs: Vector, top_k: int, top_p: float) -> Vector:
    """A `top_k` of 0 keeps every token."""
    keep = [0] * len(probs)
    total: Num = 0
    for i in likeliest_first(probs)[: top_k or None]:
        keep[i] = 1
        total += probs[i]
        if float(total) >= top_p:
            break
    kept = zip(probs, keep, strict=True)
    return [p * one_or_0 / total for p, one_or_0 in kept]
