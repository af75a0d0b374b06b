"""Real GPT-2 is too large for a site, which holds what it made of a few prompts."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from microgpt.arrays.kernels import softmax
from microgpt.arrays.parameters import Array
from microgpt.errors import InputError
from microgpt.gpt2 import pretrained
from microgpt.phrases import phrase
from microgpt.sampling.reader import Reader, Reading, likeliest
from microgpt.vocabulary import Ids

from ..store.gpt2_source import Gpt2Source, Status

TOKENS_SPELLED = 50  # of the likeliest next ones


def record(reader: Reader, prompts: Sequence[str], path: Path) -> None:
    words, arrays = reader.vocabulary, dict[str, Any]()
    encoded = {prompt: words.encode(prompt) for prompt in (*prompts, "")}
    shown: set[int] = set()
    for index, ids in enumerate(encoded.values()):
        reading = reader.read(ids)
        by_layer = softmax(reader.logits_by_layer(reading))
        best = by_layer.argmax(axis=1)
        found = {**vars(reading), "best": best, "chance": by_layer.max(axis=1)}
        arrays |= {f"{name}{index}": array for name, array in found.items()}
        shown.update(ids, best.tolist(), likeliest(reading.logits, TOKENS_SPELLED))
    spelled = {token: words.utf8([token]).hex() for token in sorted(shown)}
    facts = {"prompts": encoded, "spelled": spelled}
    np.savez(path, facts=json.dumps(facts), **arrays)


class RecordedWords:
    def __init__(self, facts: dict[str, Any]) -> None:
        self.prompts = {text: tuple(ids) for text, ids in facts["prompts"].items()}
        self._spelled = facts["spelled"]

    def encode(self, text: str) -> Ids:
        if text not in self.prompts:
            raise InputError(phrase("This site has only the prompts below, so the first is shown."))
        return self.prompts[text]

    def decode(self, ids: Sequence[int]) -> str:
        return self.utf8(ids).decode(errors="replace")

    def utf8(self, ids: Sequence[int]) -> bytes:
        return bytes.fromhex("".join(self._spelled[str(token)] for token in ids))

    def readable_start(self, text: str) -> str:
        return text if text in self.prompts else next(iter(self.prompts))


class RecordedReader(Reader):
    """It reads its own prompts, and writes nothing."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            self._arrays = arrays = dict(file)
        self.vocabulary = words = RecordedWords(json.loads(str(arrays["facts"])))
        self.config, self.room = pretrained.SMALL, pretrained.SMALL.block_size
        self._readings = {
            ids: Reading(*(arrays[f"{name}{index}"] for name in ("logits", "shares", "stream")))
            for index, ids in enumerate(words.prompts.values())
        }
        self.read = self._readings.__getitem__  # type: ignore[assignment]

    def logits_by_layer(self, reading: Reading) -> Array:
        """Only each layer's best guess and its chance were kept. The others share the rest."""
        index, size = list(self._readings.values()).index(reading), len(reading.logits)
        best, chance = self._arrays[f"best{index}"], self._arrays[f"chance{index}"].astype(float)
        rest = np.maximum(1 - chance, np.finfo(float).tiny) / (size - 1)
        logits: Array = np.log(
            np.where(np.arange(size) == best[:, None], chance[:, None], rest[:, None])
        )
        return logits


class RecordedGpt2(Gpt2Source):
    is_recorded = True

    def __init__(self, find_recording: Callable[[], Path] | None) -> None:
        super().__init__()
        self._find_recording = find_recording

    def status(self) -> Status:
        if self._find_recording and not self.reader:
            self.reader = RecordedReader(self._find_recording())
        return "ready" if self.reader else "absent"
