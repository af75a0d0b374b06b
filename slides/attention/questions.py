"""Options for the questions on attention."""

from ..common.options import Options
from .one_head import Attended


def by_position(sources: list[Attended]) -> Options:
    return {f"{s.token.position}: {s.token.label}": round(s.share.value, 3) for s in sources}
