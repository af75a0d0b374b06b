"""Options for the questions on attention."""

from ..common.options import Options
from .one_head import Source


def by_position(sources: list[Source]) -> Options:
    return {f"{s.token.position}: {s.token.label}": round(s.share.value, 3) for s in sources}
