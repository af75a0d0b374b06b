"""Two words that differ only in their order."""

from typing import NamedTuple

import numpy as np

from microgpt.analysis.ablation import altered
from microgpt.analysis.examples import example_word
from microgpt.arrays.batches import Corpus
from microgpt.arrays.kernels import softmax
from microgpt.store.model import Model
from microgpt_talk.rendering.view import Vec, View


class Swap(NamedTuple):
    """Two words that differ only in the order of two letters before the last."""

    words: tuple[str, str]
    label: str  # of the token whose probability the order changes most
    with_wpe: list[float]
    without_wpe: list[float]
    token_id: int
    is_blind: bool  # without wpe, no probability tells the two apart

    def cell(self, view: View, index: int, off: str) -> Vec:
        """One word's probability, as a number that can explain itself."""
        word, chances = self.words[index], self.without_wpe if off else self.with_wpe
        if off:
            view = view.altered(off=f"{view.alterations.off},{off}")
        return Vec([chances[index]], "probs", self.token_id, view.query("probs", word, 1), True)


def swap(view: View) -> Swap | None:
    spare = "".join(view.model.uchars[:3])
    for word in (view.prefix, example_word(view.trained), spare[: view.model.max_letters]):
        for i in range(len(word) - 2):
            if word[i] != word[i + 1]:
                words = (word, word[:i] + word[i + 1] + word[i] + word[i + 2 :])
                seeing, blind = (
                    _next(m, words) for m in (view.model, altered(view.model, ("wpe",)))
                )
                token_id = int(np.abs(seeing[0] - seeing[1]).argmax())
                shown = (seeing[:, token_id].tolist(), blind[:, token_id].tolist())
                is_blind = np.allclose(blind[0], blind[1], rtol=0, atol=1e-12)
                return Swap(words, view.label(token_id), shown[0], shown[1], token_id, is_blind)
    return None


def _next(model: Model, words: tuple[str, str]) -> np.ndarray:
    batch = Corpus(words, model.uchars, model.config.block_size).batch(0, len(words))
    return softmax(model.network().logits(batch)[batch.targets == model.bos])
