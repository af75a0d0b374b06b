"""The last chapter's text field: how much of it a model reads, and how its tokens are printed."""

import codecs
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from microgpt.errors import InputError
from microgpt.gpt2.pretrained import END_OF_TEXT
from microgpt.sampling.reader import Reader
from microgpt.sampling.sampler import Sampler
from microgpt.vocabulary import Ids
from microgpt_talk.rendering.view import View

USUAL_LINE = "Good morrow, my good lo"


def printable(utf8: bytes) -> str:
    """What has no glyph, such as part of a character, is shown as its bytes."""
    text = utf8.decode(errors="surrogateescape").replace("\n", "¶").replace(END_OF_TEXT, "<end>")
    runs = [(has_glyph, "".join(run)) for has_glyph, run in groupby(text, str.isprintable)]
    return "".join(
        run if has_glyph else f"<{run.encode(errors='surrogateescape').hex().upper()}>"
        for has_glyph, run in runs
    )


def label(reader: Reader, token: int) -> str:
    return printable(reader.vocabulary.utf8([token])).replace(" ", "·")


def labels(reader: Reader, ids: Ids) -> list[str]:
    """A token that finishes a character also says which."""
    decoder, found = codecs.getincrementaldecoder("utf-8")("replace"), []
    for token in ids:
        was_begun, _ = decoder.getstate()
        finished = decoder.decode(reader.vocabulary.utf8([token]))[:1]
        says_which = was_begun and finished and finished.isprintable()
        found.append(label(reader, token) + (f"→{finished}" if says_which else ""))
    return found


class Prompt(NamedTuple):
    typed: str  # what the field shows
    read: str  # the start of it that the model has tokens for
    ids: Ids  # of `read`, after any stand-ins
    stand_ins: list[str]  # the labels of tokens put in front, where the figure needs more
    problem: str


def prompt_for(view: View, reader: Reader, usual: str = USUAL_LINE, least: int = 1) -> Prompt:
    vocabulary, given = reader.vocabulary, view.state.prompt
    # A link can hold a carriage return, which the field would not give back.
    typed = opening(reader, usual) if given is None else given.replace("\r", "")
    try:
        read, ids, problem = typed, vocabulary.encode(typed), ""
    except InputError as error:
        read = vocabulary.readable_start(typed)
        ids, problem = vocabulary.encode(read), str(error)
    ids = ids if read else ()
    stand_ins = vocabulary.encode("") * (least - len(ids))
    return Prompt(typed, read, stand_ins + ids, labels(reader, stand_ins), problem)


@lru_cache(maxsize=8)
def opening(reader: Reader, usual: str) -> str:
    """A model that cannot read the usual line opens on one of its own."""
    vocabulary, sampler = reader.vocabulary, Sampler()
    if vocabulary.readable_start(usual) == usual:
        return usual
    written = reader.write(vocabulary.encode(""), 3 * len(usual), sampler, sampler.rng(0))
    runs = groupby(vocabulary.decode(written), str.isprintable)
    lines = ["".join(run).strip() for has_glyph, run in runs if has_glyph]
    return max(lines, key=len, default="")[: len(usual)]
