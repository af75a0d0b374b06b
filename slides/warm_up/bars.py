"""Bars that lie on their side, and may point either way."""

from microgpt_talk.drawing.axes import Axes, Span
from microgpt_talk.drawing.boxes import Box


def from_zero(track: Box, value: float, span: Span) -> Box:
    """The part of a track between 0 and `value`, if its whole width shows `span`."""
    axes = Axes(track, span, (0, 1))
    left, right = sorted(axes.at(x, 0).x for x in (0, value))
    return track._replace(x=left, width=right - left)
