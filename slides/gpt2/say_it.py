"""Cards to explain aloud, and then uncover."""

from pydantic import Field

from microgpt_talk.rendering.state import SlideControls


class Controls(SlideControls, frozen=True):
    uncovered: str = Field(default="", pattern=r"^\d{0,9}$")  # a digit for each card

    @property
    def open_cards(self) -> str:
        """A clicker uncovers them in order, one with each step."""
        return self.uncovered if self.stage is None else "01234"[: self.stage]

    def toggled(self, card: int) -> str:
        return "".join(sorted(set(self.open_cards) ^ {str(card)}))
