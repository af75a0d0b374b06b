"""What happens one position past the last row of wpe."""

from typing import Annotated

from microgpt.analysis.examples import example_word
from microgpt.gpt2 import pretrained
from microgpt_talk.rendering.state import SlideControls, Trait
from microgpt_talk.rendering.view import View

GPT2_POSITIONS = pretrained.SMALL.block_size


class Controls(SlideControls, frozen=True):
    overflows: Annotated[bool, Trait.OF_ONE_TEXT] = False  # one letter too many, not the prefix


def error_past_the_end(view: View) -> str:
    """What Python says when `gpt()` is asked for one position too many."""
    readable = view.readable
    try:
        readable.gpt(0, view.config.block_size, readable.new_cache(), readable.new_cache())
    except IndexError as error:
        return f"{type(error).__name__}: {error}"
    raise AssertionError("wpe has more rows than block_size")


def one_letter_too_many(view: View) -> str:
    word = view.prefix or example_word(view.trained)
    return (word * view.config.block_size)[: view.config.block_size]
