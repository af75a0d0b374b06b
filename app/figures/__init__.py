"""What each figure draws, worked out from a `View`. Slide files do layout and words only."""

__all__ = [
    "attention",
    "findings",
    "generation",
    "inputs",
    "lab",
    "learning",
    "mlp",
    "operations",
    "prediction",
    "program",
    "questions",
    "runs",
    "scale",
    "stream",
    "text",
]
