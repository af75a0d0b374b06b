from pydantic import Field

from microgpt_talk.rendering.state import SlideControls


class Controls(SlideControls, frozen=True):
    cells: int = Field(default=8, ge=1, le=16)


def first_cells(view, controls):
    return view.vec("q").part(0, controls.cells)
