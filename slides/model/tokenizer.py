"""A word as token ids."""

from dataclasses import dataclass

from microgpt_talk.rendering.view import MOST_POSITIONS_DRAWN, View

VOCABULARY_SLOTS = 28


@dataclass(frozen=True)
class Encoding:
    ids: list[int]  # with BOS at both ends
    drawn: list[int]  # the last of them that fit
    table: list[int]  # the ids that the vocabulary has room for
    left_out: int


def encoding(view: View) -> Encoding:
    ids = view.readable.encode(view.prefix)
    drawn = ids[-MOST_POSITIONS_DRAWN - 1 :]
    table = set(drawn)
    for token_id in range(view.model.vocab_size):
        if len(table) < VOCABULARY_SLOTS:
            table.add(token_id)
    return Encoding(ids, drawn, sorted(table), view.model.vocab_size - len(table))
