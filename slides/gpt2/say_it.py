"""Cards to explain aloud, and then uncover."""

from pydantic import Field

from microgpt_talk.rendering.state import SlideControls


class Controls(SlideControls, frozen=True):
    uncovered: str = Field(default="", pattern=r"^\d{0,9}$")  # a digit for each card

    def toggled(self, card: int) -> str:
        return "".join(sorted(set(self.uncovered) ^ {str(card)}))
