"""Parameters and memory, from microgpt to the largest models."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property

from pydantic import Field

from microgpt.arrays.parameters import count_parameters
from microgpt.gpt2 import pretrained
from microgpt.phrases import phrase
from microgpt.recipes import TINY_GPT, Hyperparameters
from microgpt.store import model_file
from microgpt_talk.rendering.state import SlideControls
from microgpt_talk.rendering.vec import Vec

BYTES_IN_FLOAT32 = 4


class Controls(SlideControls, frozen=True):
    layers: int = Field(default=pretrained.SMALL.n_layer, ge=1, le=999)
    width: int = Field(default=pretrained.SMALL.n_embd, ge=1, le=99_999)
    context: int = Field(default=pretrained.SMALL.block_size, ge=1, le=9_999_999)
    vocabulary: int = Field(default=pretrained.VOCAB_SIZE, ge=1, le=999_999)


@dataclass(frozen=True)
class Size:
    name: str
    config: Hyperparameters
    vocab_size: int
    is_gpt2: bool = True

    @cached_property
    def parameters(self) -> int:
        """Counted from the real table of shapes. Every layer adds the same, so two are enough."""
        one, two = (
            count_parameters(replace(self.config, n_layer=n), self.vocab_size, self.is_gpt2)
            for n in (1, 2)
        )
        return one + (two - one) * (self.config.n_layer - 1)

    @property
    def cell(self) -> Vec:
        return Vec([self.parameters])

    def side_beside(self, other: "Size") -> float:
        """Of its square, where the other's has a side of 1."""
        return math.sqrt(self.parameters / other.parameters)

    @property
    def needs(self) -> list[tuple[str, int, str]]:
        """What takes memory, how many bytes, and what is done about it."""
        c = self.config
        numbers = [
            (phrase("weights"), self.parameters, phrase("half of that in 16 bits (BF16)")),
            (
                phrase("full KV cache"),
                2 * c.n_layer * c.block_size * c.n_embd,
                phrase("for each conversation"),
            ),
            (
                phrase("one head’s scores"),
                c.block_size**2,
                phrase("never stored by FlashAttention"),
            ),
        ]
        return [(name, count * BYTES_IN_FLOAT32, remark) for name, count, remark in numbers]


def sizes(controls: Controls) -> tuple[list[Size], Size]:
    """Some known models, smallest first, and the one in the calculator's fields."""
    config = Hyperparameters(
        n_layer=controls.layers, n_embd=controls.width, block_size=controls.context
    )
    return _known(), Size(phrase("yours"), config, controls.vocabulary)


@cache
def _known() -> list[Size]:
    names, text = model_file.shipped("talk"), model_file.shipped(TINY_GPT.name)
    return [
        Size("microgpt", names.config, names.vocab_size, is_gpt2=False),
        Size(TINY_GPT.name, text.config, text.vocab_size),
        Size("GPT-2 small", pretrained.SMALL, pretrained.VOCAB_SIZE),
        Size("GPT-2 XL", replace(pretrained.SMALL, n_layer=48, n_embd=1600), pretrained.VOCAB_SIZE),
    ]
