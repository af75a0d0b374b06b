"""The names that every template can draw with."""

from microgpt_talk.drawing import curves, draw, geometry, marks

from . import common

NAMES = {
    "common": common,
    "curves": curves,
    "draw": draw,
    "geometry": geometry,
    "marks": marks,
    "Track": geometry.Track,
}
