"""Top-k and top-p: two ways to cut the long tail off a distribution before drawing from it."""

from collections.abc import Sequence


def likeliest_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=scores.__getitem__, reverse=True)


def trim(probs: Sequence[float], top_k: int, top_p: float) -> list[float]:
    """A `top_k` of 0 keeps every token."""
    keep = [0] * len(probs)
    total = 0.0
    for i in likeliest_first(probs)[: top_k or None]:
        keep[i] = 1
        total += probs[i]
        if total >= top_p:
            break
    kept = zip(probs, keep, strict=True)
    return [p * one_or_0 / total for p, one_or_0 in kept]
