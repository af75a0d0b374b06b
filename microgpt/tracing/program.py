"""A model's source text, and all that is derived from it."""

from dataclasses import dataclass, field
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from types import ModuleType

from ..errors import InputError
from ..gpt import GPT
from ..recipes import Hyperparameters
from ..store.caches import FLOAT_BYTES, MEGABYTE, cached_property, per_model
from ..store.model import Model
from . import instrument
from .definitions import MAIN, definitions_in
from .parsing import parse
from .sites import Site
from .source import Source

Edits = tuple[tuple[str, str], ...]  # (some text, what replaces it)


@dataclass(frozen=True)
class Program:
    """Nothing is parsed or run until it is first needed."""

    text: str = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return sha256(self.text.encode()).hexdigest()

    @cached_property
    def definitions(self) -> dict[str, str]:
        return definitions_in(parse(self.text))

    @cached_property
    def fingerprint(self) -> str:
        """How a model file names it. Comments, layout and the `__main__` lines do not count."""
        code = [code for name, code in self.definitions.items() if name != MAIN]
        return sha256("\n".join(code).encode()).hexdigest()

    @cached_property
    def changed(self) -> frozenset[str]:
        """The definitions that it adds to gpt.py, drops from it, or words differently."""
        differing = self.definitions.items() ^ shipped_program().definitions.items()
        return frozenset(name for name, _ in differing)

    @cached_property
    def module(self) -> ModuleType:
        return instrument.load(parse(self.text))

    @cached_property
    def reporting(self) -> ModuleType:
        """The copy to run while `instrument.listening`."""
        return instrument.reporting_copy(self.text)

    @cached_property
    def source(self) -> Source:
        return Source(self.text, instrument.MODULE_NAME)

    @cached_property
    def gpt_sites(self) -> dict[str, Site]:
        """What a trace of `gpt()` records, by label."""
        sites = self.source.sites
        return {s.label: s for s in sites if s.function == "gpt" and not s.is_unpacked}

    def on(self, model: Model) -> GPT:
        """This program's `GPT`, holding the model's weights as plain floats."""
        return _on_floats(model, self)

    def for_config(self, config: Hyperparameters) -> "Program":
        """With those settings that gpt.py has no switch for written into its text."""
        edits = _edits_for(config)
        return self.edited(edits) if edits else self

    def edited(self, edits: Edits) -> "Program":
        return _edited(self, edits)


@cache
def shipped_program() -> Program:
    return Program((files("microgpt") / "gpt.py").read_text("utf-8"))


@per_model(64, 70 * MEGABYTE, lambda model, _: model.parameter_count * FLOAT_BYTES)
def _on_floats(model: Model, program: Program) -> GPT:
    state_dict = {name: matrix.tolist() for name, matrix in model.weights.items()}
    readable: GPT = program.module.GPT(model.config, model.uchars, state_dict)
    return readable


def _edits_for(config: Hyperparameters) -> Edits:
    edits = []
    if config.relu_power != 1:
        edits.append(("[relu(z) for", f"[relu(z) ** {config.relu_power:d} for"))
    if config.cosine_decay:
        wave = "left = (1 + math.cos(math.pi * done)) / 2"
        edits.append(("left = 1 - done", wave))
    if config.out_std != config.init_std:
        std = float(config.out_std)  # a model file supplies this, so it must not be text
        edits += [
            ("columns: int)", "columns: int,\n               std: float = c.init_std)"),
            ("gauss(0, c.init_std)", "gauss(0, std)"),
            ('attn_wo"] = matrix(n, n)', f'attn_wo"] = matrix(n, n, {std})'),
            ('mlp_fc2"] = matrix(n, 4 * n)', f'mlp_fc2"] = matrix(n, 4 * n, {std})'),
        ]
    return tuple(edits)


@lru_cache(maxsize=32)
def _edited(program: Program, edits: Edits) -> Program:
    text = program.text
    for old, new in edits:
        if text.count(old) != 1:
            raise InputError(
                f"This model’s settings change “{old}”, which the program must have exactly once."
            )
        text = text.replace(old, new)
    return Program(text)
