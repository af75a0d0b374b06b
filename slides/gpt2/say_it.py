"""Cards to explain aloud, and then uncover."""

from pydantic import Field

from microgpt_talk.rendering.state import SlideControls

CARDS = "01234"


class Controls(SlideControls, frozen=True):
    uncovered: str = Field(default="", pattern=r"^\d{0,9}$")  # a digit for each card

    @property
    def open_cards(self) -> str:
        """A clicker uncovers them in order, one with each step."""
        return self.uncovered if self.stage is None else CARDS[: self.stage]

    @property
    def open_count(self) -> int:
        return sum(card in self.open_cards for card in CARDS)

    def toggled(self, card: int) -> str:
        return "".join(sorted(set(self.open_cards) ^ {str(card)}))
