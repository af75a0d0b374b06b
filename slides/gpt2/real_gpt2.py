"""OpenAI's GPT-2, if it is here."""

from typing import Annotated

from microgpt.gpt2 import pretrained
from microgpt_talk.rendering.state import SlideControls, Trait, Trimming

USUAL_SENTENCE = "The talk was over, and the students began to"
GPT2 = pretrained  # its sizes, and the facts of its download


class Controls(SlideControls, Trimming, frozen=True):
    continued: Annotated[bool, Trait.OF_ONE_TEXT] = False  # write on from the prompt
