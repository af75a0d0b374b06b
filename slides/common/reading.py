"""A text model reading a prompt."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from microgpt.arrays.batches import one_text
from microgpt.arrays.kernels import softmax
from microgpt.arrays.network import Network
from microgpt.sampling.reader import Reader, Reading, likeliest, reader_of
from microgpt.sampling.sampler import Sampler
from microgpt.store.model import Model
from microgpt.vocabulary import Ids
from microgpt_talk.drawing.marks import Choice, share_shade
from microgpt_talk.rendering.formats import clipped, width_in_letters
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from .prompt import USUAL_LINE, Prompt, label, labels, printable, prompt_for

CANDIDATES = 6
LONGEST_GUESS, LONGEST_CHIP = 11, 24
MOST_PINNED, PINNED_SHARE = 3, 0.05
# The page wraps the chips itself. These follow `.tokens` in figure.css, to know how many fit.
LETTER_WIDTH, CHIP_PADDING, CHIP_GAP = 13.2, 8, 3
CHIP_ROOM, CHIP_ROWS = 900, 2


class Chip(NamedTuple):
    label: str
    share: float
    row: int

    @property
    def shade(self) -> str:
        return share_shade(self.share)


@dataclass(frozen=True)
class ReadingFigure:
    prompt: Prompt
    layer: int
    head: int
    count: int  # of the prompt's tokens, how many the model has room for
    pieces: list[Chip]
    favourite: tuple[str, float]  # the token with the largest share
    candidates: list[Choice]
    written: list[str]  # the lines that it goes on with
    variables: dict[str, Any]
    reader: Reader
    found: Reading

    @property
    def by_layer(self) -> list[Choice]:
        """The best guess after the embedding and after each layer, at temperature 1."""
        return _by_layer(self.reader, self.found)


def layer_and_head(view: View, reader: Reader) -> tuple[int, int]:
    config, state = reader.config, view.state
    return min(state.layer, config.n_layer - 1), min(state.head or 0, config.n_head - 1)


def reading(
    view: View, reader: Reader, continue_for: int, usual: str = USUAL_LINE
) -> ReadingFigure:
    prompt, sampler = prompt_for(view, reader, usual), view.trimming_sampler
    ids = prompt.ids[-reader.room :]
    found = reader.read(ids)
    layer, head = layer_and_head(view, reader)
    shares = found.shares[layer, head].tolist()
    chips = [clipped(text, LONGEST_CHIP) for text in labels(reader, ids)]
    [probs] = sampler.probs(found.logits[None])
    most = shares.index(max(shares))
    return ReadingFigure(
        prompt=prompt,
        layer=layer,
        head=head,
        count=len(ids),
        pieces=_flow(chips, shares, CHIP_ROOM, CHIP_ROWS),
        favourite=(chips[most], shares[most]),
        candidates=[_guess(reader, probs, i) for i in likeliest(found.logits, CANDIDATES)],
        written=_continuation(reader, ids, continue_for, sampler),
        variables={
            "x": found.stream[-1].tolist(),
            "tokens": list(ids),
            "ids": list(ids),
            "context": list(ids),
            "count": continue_for,
            "room": reader.room,
        },
        reader=reader,
        found=found,
    )


def _guess(reader: Reader, probs: np.ndarray, token: int) -> Choice:
    chance = float(probs[token])
    return Choice(token, clipped(label(reader, token), LONGEST_GUESS), chance, Vec([chance]))


def _flow(chips: list[str], shares: list[float], room: float, rows: int) -> list[Chip]:
    """The last tokens that fit, and those with most attention. "…" has the share of its gap."""
    best, *next_best = likeliest(np.array(shares), MOST_PINNED)
    pinned = {best, *(at for at in next_best if shares[at] >= PINNED_SHARE)}
    most_that_fit = int(rows * room / (LETTER_WIDTH + CHIP_PADDING))
    for first in range(max(0, len(chips) - most_that_fit), len(chips)):
        shown, row_of_chips = pinned.union(range(first, len(chips))), []
        for is_shown, run in groupby(range(len(chips)), shown.__contains__):
            if is_shown:
                row_of_chips += [(chips[at], shares[at]) for at in run]
            else:
                row_of_chips.append(("…", sum(shares[at] for at in run)))
        if (pieces := _wrap(row_of_chips, room))[-1].row < rows:
            break
    return pieces


def _wrap(chips: list[tuple[str, float]], room: float) -> list[Chip]:
    pieces, x, row = [], 0.0, 0
    for text, share in chips:
        width = width_in_letters(text) * LETTER_WIDTH + CHIP_PADDING
        if x + width > room:
            x, row = 0, row + 1
        pieces.append(Chip(text, share, row))
        x += width + CHIP_GAP
    return pieces


@lru_cache(maxsize=64)
def _by_layer(reader: Reader, found: Reading) -> list[Choice]:
    return [_guess(reader, p, int(p.argmax())) for p in softmax(reader.logits_by_layer(found))]


@lru_cache(maxsize=64)
def _continuation(reader: Reader, ids: Ids, count: int, sampler: Sampler) -> list[str]:
    utf8 = reader.vocabulary.utf8(reader.write(ids, count, sampler, sampler.rng(0)))
    return [printable(line) for line in utf8.split(b"\n")]


def tiny(view: View) -> Reader:
    return reader_of(view.library.text_model)


@lru_cache(maxsize=8)
def all_at_once(model: Model, ids: Ids) -> tuple[Network, np.ndarray]:
    """Both are shared between requests: read them, and change nothing."""
    network = Network(model.config, reader_of(model).parameters)
    return network, network.logits(one_text(ids, 0))


def first_letters(reader: Reader, ids: Ids) -> list[str]:
    """For a cell with room for one."""
    return [text if len(text) == 1 else "□" for text in labels(reader, ids)]
