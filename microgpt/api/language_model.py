"""A trained model, as a script or a notebook uses it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..arrays.batches import Corpus
from ..edited.choosing import Named, needed_by, read_program, remark_on_mismatch
from ..edited.model import run_by
from ..errors import InputError
from ..recipes import ALL_RECIPES, MAX_SAMPLES, MAX_TEMPERATURE
from ..sampling.prefix import require_clean, require_known
from ..sampling.reader import reader_of
from ..sampling.sampler import Sampler, write_names
from ..sampling.trimming import likeliest_first
from ..store import model_file
from ..store.files import check_new, write_new, write_whole
from ..store.model import Model
from ..tracing.program import Program, shipped_program
from ..tracing.trace import read, trace
from ..training.run import Result
from . import arguments
from .arguments import FilePath, Names

USUAL_COUNT = 20


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """What `load` and `train` return."""

    stored: Model  # its weights, settings and history: all that its file holds
    name: str = "my-model"
    names: tuple[str, ...] = ()  # its list, if it was trained here; never saved
    run: Result | None = None  # likewise
    program: Named | None = None  # an edited one, if the caller gave it

    def __repr__(self) -> str:
        model = self.stored
        return f"<{self.name}: {model.parameter_count:,} parameters, {model.step:,} steps>"

    @property
    def vocabulary(self) -> list[str]:
        """The tokens, by id. In a model of names the last is "BOS", which also ends a name."""
        return [*self.stored.uchars, "BOS"][: self.stored.vocab_size]

    @property
    def losses(self) -> list[float]:
        """One for each step of its training."""
        losses: list[float] = self.stored.losses.tolist()
        return losses

    @property
    def held_out_loss(self) -> float | None:
        """On what was kept out of its training, if anything was."""
        return self.stored.held_out_loss

    @property
    def running(self) -> Model:
        """`stored`, in the hands of its program."""
        is_plain = self.stored.recipe.is_gpt2 or not (self.program or self.stored.trained_with)
        return self.stored if is_plain else run_by(self.stored, self._program)

    @property
    def code(self) -> Program:
        return self._program.for_config(self.stored.config)

    def run_by(
        self, program: FilePath | None, remark: arguments.Remark = arguments.warn
    ) -> "LanguageModel":
        """The same weights, for an edited gpt.py to run: a file, or an edit that ships."""
        if program is None:
            return self
        given = read_program(arguments.path("program", program))
        if mismatch := remark_on_mismatch(self.stored, given):
            remark(mismatch)
        return replace(self, program=given)

    def predict(self, prefix: str = "", temperature: float = 1) -> dict[str, float]:
        """Each token's chance of coming after `prefix`, the likeliest first."""
        model, prefix = self.running, arguments.text("prefix", prefix)
        sampler = Sampler(arguments.number("temperature", temperature, 0, MAX_TEMPERATURE))
        if model.recipe.is_gpt2:
            reader = reader_of(model)
            logits = reader.read(reader.vocabulary.encode(prefix)[-reader.room :]).logits
            [probs] = sampler.probs(logits[None]).tolist()
        else:
            program = self.code
            last = trace(model, require_clean(model, prefix), program)[-1]
            probs = read(program, model, last, "probs", sampler)
        tokens = self.vocabulary
        return {tokens[token_id]: probs[token_id] for token_id in likeliest_first(probs)}

    def sample(
        self,
        prefix: str = "",
        *,
        count: int | None = None,
        temperature: float = 0.5,
        seed: int | None = None,
        length: int = 300,
    ) -> list[str]:
        """20 names that start with `prefix`, or one text that goes on for `length` characters.

        The same seed writes the same ones.
        """
        return list(self.write(prefix, count, temperature, seed, length))

    def write(
        self, prefix: str, count: int | None, temperature: float, seed: int | None, length: int
    ) -> Iterator[str]:
        """`sample`, one at a time."""
        model, prefix = self.running, arguments.text("prefix", prefix)
        if count is None:
            count = 1 if model.recipe.is_gpt2 else USUAL_COUNT
        count = arguments.whole("count", count, 1, MAX_SAMPLES)
        length = arguments.whole("length", length, 1, MAX_SAMPLES)
        sampler = Sampler(
            arguments.number("temperature", temperature, 0, MAX_TEMPERATURE),
            secrets.randbits(32) if seed is None else arguments.whole("seed", seed),
        )
        if model.recipe.is_gpt2:
            reader = reader_of(model)
            ids = reader.vocabulary.encode(prefix)
            for i in range(count):
                written = reader.write(ids, length, sampler, sampler.rng(i))
                yield prefix + reader.vocabulary.decode(written)
        else:
            yield from write_names(model, [require_clean(model, prefix)] * count, sampler)

    def trace(self, prefix: str = "") -> list[dict[str, Any]]:
        """Every variable of `gpt()`, for each position, BOS first.

        One that is set in a loop has the loop's counters after its name: "attn_weights.0.2" is
        that of layer 0, head 2.
        """
        model = self._of_names("trace")
        steps = trace(model, require_clean(model, arguments.text("prefix", prefix)), self.code)
        return [deepcopy(dict(step.recorded)) for step in steps]  # the slides share the originals

    def loss(self, names: Names) -> float:
        """The mean of −ln p over every letter of these names, and their ends."""
        model = self._of_names("loss")
        has_capitals = any(letter != letter.lower() for letter in model.uchars)
        spelled = arguments.names(names, has_capitals, arguments.warn).items
        require_known(model, spelled)
        remark_on_cut_names(spelled, model.config.block_size, arguments.warn)
        corpus = Corpus(spelled, model.uchars, model.config.block_size)
        return model.network().mean_loss(corpus.test_batches())

    def save(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Writes a file that `load` and `--model` open. Only `overwrite` replaces another."""
        file, content = arguments.path("path", path), model_file.to_bytes(self.stored)
        if overwrite and os.path.isfile(file):  # noqa: PTH113
            write_whole(file, content)
        elif not _holds(file, content):  # so a notebook can be run twice
            check_new(file)
            write_new(file, content)
        return file

    def _of_names(self, method: str) -> Model:
        if self.stored.recipe.is_gpt2:
            raise InputError(f"{method} is for models of names, and {self.name} continues text.")
        return self.running

    @property
    def _program(self) -> Program:
        named = self.program or needed_by(self.stored)
        return named.program if named else shipped_program()


def load(model: FilePath = "talk") -> LanguageModel:
    """A model that ships, by name, or a model file."""
    if isinstance(model, str) and model in ALL_RECIPES:
        return LanguageModel(model_file.shipped(model), model)
    file = arguments.path("model", model)
    if not os.path.isfile(file):  # noqa: PTH113 (pathlib raises on a name that is too long)
        raise InputError(
            f"“{model}” is neither a file nor a model that ships: {', '.join(ALL_RECIPES)}."
        )
    return LanguageModel(model_file.load(file), file.stem)


def remark_on_cut_names(names: tuple[str, ...], positions: int, remark: arguments.Remark) -> None:
    if cut := sum(len(name) >= positions for name in names):
        remark(f"With {positions} positions, {cut:,} names are cut short")


def _holds(file: Path, content: bytes) -> bool:
    with suppress(OSError):
        return file.stat().st_size == len(content) and file.read_bytes() == content
    return False
