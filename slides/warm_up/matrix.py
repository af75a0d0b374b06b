"""A whole matrix against x, a row at a time."""

from typing import Annotated, Literal

from microgpt_talk.rendering.state import (
    Index,
    SlideControls,
    Trait,
)


class Controls(SlideControls, frozen=True):
    matrix: Literal["attn_wq", "attn_wk", "attn_wv", "attn_wo", "mlp_fc1", "mlp_fc2", "lm_head"] = (
        "lm_head"
    )
    row: Annotated[Index | None, Trait.OF_ONE_MODEL] = None  # by default, the best match
