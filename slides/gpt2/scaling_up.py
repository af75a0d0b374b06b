"""Parameters and memory, from microgpt to the largest models."""

import math
from dataclasses import replace
from typing import NamedTuple

from pydantic import Field

from microgpt.arrays.parameters import count_parameters
from microgpt.gpt2 import pretrained
from microgpt.recipes import Hyperparameters
from microgpt_talk.rendering.state import SlideControls
from microgpt_talk.rendering.view import View

BYTES_IN_FLOAT32 = 4


class Controls(SlideControls, frozen=True):
    layers: int = Field(default=pretrained.SMALL.n_layer, ge=1, le=999)
    width: int = Field(default=pretrained.SMALL.n_embd, ge=1, le=99_999)
    context: int = Field(default=pretrained.SMALL.block_size, ge=1, le=9_999_999)
    vocabulary: int = Field(default=pretrained.VOCAB_SIZE, ge=1, le=999_999)


class Size(NamedTuple):
    name: str
    config: Hyperparameters
    vocab_size: int
    is_gpt2: bool = True

    @property
    def parameters(self) -> int:
        """Counted from the real table of shapes. Every layer adds the same, so two are enough."""
        one, two = (
            count_parameters(replace(self.config, n_layer=n), self.vocab_size, self.is_gpt2)
            for n in (1, 2)
        )
        return one + (two - one) * (self.config.n_layer - 1)

    @property
    def bytes(self) -> dict[str, int]:
        c = self.config
        numbers = {
            "weights": self.parameters,
            "full KV cache": 2 * c.n_layer * c.block_size * c.n_embd,
            "one head’s scores": c.block_size**2,
        }
        return {name: count * BYTES_IN_FLOAT32 for name, count in numbers.items()}


def sizes(view: View, controls: Controls) -> tuple[list[Size], Size]:
    """Some known models, and the one in the calculator's fields."""
    text = view.library.text_model
    known = [
        Size("microgpt", view.config, view.model.vocab_size, is_gpt2=False),
        Size("tiny-gpt", text.config, text.vocab_size),
        Size("GPT-2 small", pretrained.SMALL, pretrained.VOCAB_SIZE),
        Size("GPT-2 XL", replace(pretrained.SMALL, n_layer=48, n_embd=1600), pretrained.VOCAB_SIZE),
    ]
    config = Hyperparameters(
        n_layer=controls.layers, n_embd=controls.width, block_size=controls.context
    )
    return known, Size("yours", config, controls.vocabulary)


def log_share(value: float, most: float) -> float:
    return math.log10(max(value, 1)) / math.log10(most)
