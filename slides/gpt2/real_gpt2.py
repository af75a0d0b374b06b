"""OpenAI's GPT-2, if it is here."""

from typing import Annotated

from microgpt.gpt2 import pretrained
from microgpt.store import model_file
from microgpt_talk.rendering.state import SlideControls, Trait, Trimming
from microgpt_talk.rendering.view import View
from microgpt_talk.store.gpt2_source import Status

from ..common.program import GPT2_SMALL_PARAMETERS

USUAL_SENTENCE = "The capital of France is Paris. The capital of Italy is"
PROMPTS_FOR_A_SITE = (
    USUAL_SENTENCE,
    "When Mary and John went to the store, John gave a drink to",
    "One, two, three, four,",
)
TOKENS_WRITTEN = 12
GPT2 = pretrained  # its sizes, and the facts of its download


class Controls(SlideControls, Trimming, frozen=True):
    continued: Annotated[bool, Trait.OF_ONE_TEXT] = False  # write on from the prompt


def times_microgpt() -> int:
    return round(GPT2_SMALL_PARAMETERS / model_file.shipped("talk").parameter_count)


def status(view: View) -> Status:
    """Paper cannot ask again, so for it we wait until the weights have loaded."""
    if view.on_paper:
        view.library.gpt2.settle()
    return view.library.gpt2.status()
