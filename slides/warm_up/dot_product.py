"""One row against x, a product at a time."""

from typing import Annotated, Literal

from microgpt_talk.rendering.state import (
    Index,
    SlideControls,
    Trait,
)


class Controls(SlideControls, frozen=True):
    matrix: Literal["attn_wq", "mlp_fc1", "lm_head"] = "lm_head"
    row: Annotated[Index | None, Trait.OF_ONE_MODEL] = None  # by default, the best match
