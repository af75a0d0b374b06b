"""Each head's shares over a whole word, and over many names."""

from microgpt.analysis.examples import Examples
from microgpt.analysis.heads import survey_heads
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.marks import Heat, share_heat
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import MOST_POSITIONS_DRAWN, View

MOST_ROWS_NUMBERED = 7
POSITIONS_AVERAGED = 8  # later ones rest on few names


def word_of(view: View) -> str:
    return view.prefix[: MOST_POSITIONS_DRAWN - 1]


def rows(view: View) -> list[Vec]:
    """The chosen head's attention weights, at each position of the word."""
    word = word_of(view)
    return [view.vec("attn_weights", after=word[:at]) for at in range(len(word) + 1)]


def usual(view: View, head: int) -> Heat:
    return _usual(view.model, view.examples, view.layer, head)


@per_model(128)
def _usual(model: Model, examples: Examples, layer: int, head: int) -> Heat:
    shares = survey_heads(model, examples).mean_shares[layer][head]
    return share_heat(shares[:POSITIONS_AVERAGED, :POSITIONS_AVERAGED])
