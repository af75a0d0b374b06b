"""Two vectors, added cell by cell."""

from typing import Annotated

from microgpt_talk.rendering.state import (
    Index,
    SlideControls,
    Trait,
)


class Controls(SlideControls, frozen=True):
    cell: Annotated[Index | None, Trait.OF_ONE_MODEL] = (
        None  # by default, the one to which both vectors bring most
    )
