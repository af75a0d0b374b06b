"""What every bench of the lab takes."""

from microgpt_talk.rendering.state import Alterations, SlideControls


class BenchControls(SlideControls, Alterations, frozen=True):
    """A part that is off, or a weight that was edited, stays so from bench to bench."""

    carried = ("off", "edits")
