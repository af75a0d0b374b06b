"""A text model reading a prompt. Our small one and real GPT-2 are drawn the same way."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np

from microgpt.arrays.attention import all_pairs, future_mask
from microgpt.arrays.batches import one_text
from microgpt.arrays.layers import GELU, softmax
from microgpt.arrays.network import Network
from microgpt.sampling.reader import Ids, Reader, Reading, likeliest, reader_of
from microgpt.sampling.sampler import Sampler
from microgpt.store.model import Model

from ..drawing.marks import Choice, share_shade
from ..rendering.formats import clipped, width_in_letters
from ..rendering.view import Vec, View
from .prompt import USUAL_LINE, Prompt, label, labels, printable, prompt_for

USUAL_SENTENCE = "The talk was over, and the students began to"
CANDIDATES = 6
LONGEST_GUESS, LONGEST_CHIP = 11, 24
MOST_PINNED, PINNED_SHARE = 3, 0.05
LETTER_WIDTH, CHIP_PADDING = 12, 8
CHUNK, MASKED = 8, 6


class Piece(NamedTuple):
    label: str
    x: float
    row: int
    width: float
    shade: str


@dataclass(frozen=True)
class ReadingFigure:
    prompt: Prompt
    layer: int
    head: int
    count: int  # of the prompt's tokens, how many the model has room for
    pieces: list[Piece]  # in two rows
    favourite: tuple[str, float]  # the token with the largest share
    candidates: list[Choice]
    by_layer: list[tuple[str, float]]  # the best guess after the embedding and after each layer
    continuation: str
    variables: dict[str, Any]


def reading(
    view: View, reader: Reader, continue_for: int, usual: str = USUAL_LINE
) -> ReadingFigure:
    prompt, config, sampler = prompt_for(view, reader, usual), reader.config, view.trimming_sampler
    ids = prompt.ids[-reader.room :]
    found = reader.read(ids)
    layer, head = (
        min(view.state.layer, config.n_layer - 1),
        min(view.state.head or 0, config.n_head - 1),
    )
    shares = found.shares[layer, head].tolist()
    chips = [clipped(text, LONGEST_CHIP) for text in labels(reader, ids)]
    [probs] = sampler.probs(found.logits[None])
    candidates = [
        Choice(i, _guess(reader, i), float(probs[i]), Vec([float(probs[i])]))
        for i in likeliest(found.logits, CANDIDATES)
    ]
    most = shares.index(max(shares))
    return ReadingFigure(
        prompt=prompt,
        layer=layer,
        head=head,
        count=len(ids),
        pieces=_flow(chips, shares, 870, 2),
        favourite=(chips[most], shares[most]),
        candidates=candidates,
        by_layer=_by_layer(reader, found),
        continuation=_continuation(reader, ids, continue_for, sampler),
        variables={
            "x": found.stream[-1].tolist(),
            "shares": shares,
            "tokens": list(ids),
            "start": len(ids) - 1,
        },
    )


def _guess(reader: Reader, token: int) -> str:
    return clipped(label(reader, token), LONGEST_GUESS)


def _flow(chips: list[str], shares: list[float], room: float, rows: int) -> list[Piece]:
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


def _wrap(chips: list[tuple[str, float]], room: float) -> list[Piece]:
    pieces, x, row = [], 0.0, 0
    for text, share in chips:
        width = width_in_letters(text) * LETTER_WIDTH + CHIP_PADDING
        if x + width > room:
            x, row = 0, row + 1
        pieces.append(Piece(text, x, row, width, share_shade(share)))
        x += width + 3
    return pieces


@lru_cache(maxsize=64)
def _by_layer(reader: Reader, found: Reading) -> list[tuple[str, float]]:
    probs = softmax(reader.logits_by_layer(found))
    return [(_guess(reader, int(p.argmax())), float(p.max())) for p in probs]


@lru_cache(maxsize=64)
def _continuation(reader: Reader, ids: Ids, count: int, sampler: Sampler) -> str:
    return printable(reader.vocabulary.utf8(reader.write(ids, count, sampler, sampler.rng(0))))


def tiny(view: View) -> Reader:
    return reader_of(view.library.text_model)


class Progress(NamedTuple):
    verdict: Literal["memorised", "blind", "begun", "learned"]
    training_loss: float  # over the last twentieth of the steps
    blind_loss: float
    characters_read: int  # counting repeats


def progress(model: Model) -> Progress:
    """How far training got. The slide's words depend on it."""
    training = float(model.losses[-math.ceil(len(model.losses) / 20) :].mean())
    held_out = training if model.held_out_loss is None else model.held_out_loss
    blind = math.log(model.vocab_size)
    numbers = training, blind, model.step * model.recipe.batch_size * model.config.block_size
    if held_out > 1.5 * training + 0.25:
        return Progress("memorised", *numbers)
    if held_out >= 0.9 * blind:
        return Progress("blind", *numbers)
    return Progress("begun" if held_out > blind / 2 else "learned", *numbers)


@lru_cache(maxsize=8)
def _all_at_once(model: Model, ids: Ids) -> tuple[Network, np.ndarray]:
    """Both are shared between requests: read them, and change nothing."""
    network = Network(model.config, reader_of(model).parameters)
    return network, network.logits(one_text(ids, 0))


def _letters(reader: Reader, ids: Ids) -> list[str]:
    """For a cell with room for one."""
    return [text if len(text) == 1 else "□" for text in labels(reader, ids)]


@dataclass(frozen=True)
class Chunk:
    prompt: Prompt
    ids: Ids
    labels: list[str]
    chances: list[float]  # that the model gives each target


def chunk(view: View) -> Chunk:
    model, reader = view.library.text_model, tiny(view)
    prompt = prompt_for(view, reader, least=2)  # one to read and one to predict
    ids = prompt.ids[: min(CHUNK, reader.room) + 1]
    probs = softmax(_all_at_once(model, ids[:-1])[1].copy())
    chances = [float(probs[t, target]) for t, target in enumerate(ids[1:])]
    return Chunk(prompt, ids, _letters(reader, ids), chances)


@dataclass(frozen=True)
class Masking:
    prompt: Prompt
    labels: list[str]
    even: list[Vec]  # the shares when every score is 0
    scores: list[Vec]  # before the mask
    shares: list[Vec]
    difference: float  # between all positions at once, and one at a time with the cache
    layer: int
    head: int


def masking(view: View) -> Masking:
    model, reader = view.library.text_model, tiny(view)
    prompt = prompt_for(view, reader)
    ids = prompt.ids[: min(MASKED, reader.room)]
    layer, head = (
        min(view.state.layer, model.config.n_layer - 1),
        min(view.state.head or 0, model.config.n_head - 1),
    )
    network, logits = _all_at_once(model, ids)
    attention = network.attentions[layer]
    scores = all_pairs(*attention.qkv[:2])[0, head] * attention.scale
    even = softmax(future_mask(len(ids), len(ids), scores.dtype).copy())
    one_by_one = [reader.read(ids[:end]).logits for end in range(1, len(ids) + 1)]
    rows = [
        [Vec(row) for row in table.tolist()] for table in (even, scores, attention.shares[0, head])
    ]
    difference = float(np.abs(logits - one_by_one).max())
    return Masking(
        prompt, _letters(reader, ids), rows[0], rows[1], rows[2], difference, layer, head
    )


@dataclass(frozen=True)
class Shapes:
    prompt: Prompt
    x: tuple[int, ...]
    qkv: tuple[int, ...]
    shares: tuple[int, ...]
    hidden: tuple[int, ...]
    logits: tuple[int, ...]
    gelu: list[tuple[float, float]]
    variables: dict[str, Any]


def shapes(view: View) -> Shapes:
    """Read off a real pass. The engine lays a batch's positions end to end, so B is left out."""
    prompt = prompt_for(view, tiny(view))
    network, logits = _all_at_once(view.library.text_model, prompt.ids[-tiny(view).room :])
    attention, activation, x = network.attentions[0], network.activations[0], network.embedded
    found = (x.shape, attention.qkv[0].shape[1:], attention.shares.shape[1:], activation.y.shape)
    inputs = np.linspace(-3, 3, 49)
    curve = GELU().forward(inputs.copy(), one_text([0], 0))
    gelu = list(zip(inputs.tolist(), curve.tolist(), strict=True))
    return Shapes(prompt, *found, logits.shape, gelu, {"x": f"an array of shape {x.shape}"})
