"""A model's source text, and all that is derived from it."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, fields
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from random import Random
from types import ModuleType
from typing import Any

from ..phrases import phrase
from ..recipes import Hyperparameters
from ..store.caches import FLOAT_BYTES, MEGABYTE, cached_property, per_model
from ..store.model import Model
from ..unedited import GPT
from . import instrument
from .definitions import MAIN, definitions_in
from .faults import NotAvailableError, UntrainedError, add_ticks, guarded
from .parsing import parse
from .sites import Site
from .source import Source

Edits = tuple[tuple[str, str], ...]  # (some text, what replaces it)

# An edited program's time for one call of `gpt()`. It needs about a thousandth of this.
SECONDS_A_CALL, SECONDS_A_WEIGHT = 1.0, 2e-6
SECONDS_TO_IMPORT = 2.0


@dataclass(frozen=True)
class Program:
    """Nothing is parsed or run until it is first needed."""

    text: str = field(repr=False)
    settings: Edits = field(default=(), repr=False)  # that `for_config` was asked for

    @cached_property
    def original(self) -> "Program":
        """gpt.py as it ships, with the same settings."""
        return _edited(shipped_program(), self.settings, self.settings)

    @cached_property
    def is_edited(self) -> bool:
        return self.text != self.original.text

    @cached_property
    def edited_lines(self) -> frozenset[int]:
        """The numbers of those that the original has nowhere."""
        known = {line.strip() for line in self.original.text.split("\n")}
        lines = enumerate(self.text.split("\n"), 1)
        return frozenset(number for number, line in lines if line.strip() not in known)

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
        if self.text == shipped_program().text:
            return frozenset()
        differing = self.definitions.items() ^ shipped_program().definitions.items()
        return frozenset(name for name, _ in differing)

    @cached_property
    def module(self) -> ModuleType:
        return self.copy(reports=False)

    @cached_property
    def reporting(self) -> ModuleType:
        """The copy to run while `instrument.listening`."""
        return self.copy(reports=True)

    def copy(self, *, reports: bool) -> ModuleType:
        """A module of the caller's own, which it may alter."""
        load = instrument.reporting_copy if reports else instrument.load
        if not self.is_edited:
            tree = parse(self.text)
            return load(instrument.ProductsInC().visit(tree) if reports else tree)
        with guarded(SECONDS_TO_IMPORT, self.edited_lines):
            return load(add_ticks(parse(self.text), self.changed))

    def guard(self, model: Model, calls: int = 1) -> AbstractContextManager[None]:
        """Around that many calls of `gpt()`, it makes any failure of an edit a `ProgramError`."""
        if not self.is_edited:
            return nullcontext()
        seconds = SECONDS_A_CALL + calls * model.parameter_count * SECONDS_A_WEIGHT
        return guarded(seconds, self.edited_lines)

    @cached_property
    def source(self) -> Source:
        return Source(self.text, instrument.MODULE_NAME)

    @cached_property
    def gpt_sites(self) -> dict[str, Site]:
        """What a trace of `gpt()` records, by label."""
        sites = self.source.sites
        return {s.label: s for s in sites if s.function == "gpt" and s.is_traced}

    @cached_property
    def x_sites(self) -> list[Site]:
        return [site for site in self.gpt_sites.values() if site.variable == "x"]

    def on(self, model: Model) -> GPT:
        """This program's `GPT`, holding the model's weights as plain floats."""
        return _on_floats(model, self)

    def gpt_of(self, model: Model, state_dict: dict[str, Any], module: ModuleType) -> GPT:
        """The `GPT` of one of this program's modules, holding the model's weights in some form."""
        if "init" in self.changed or model.trained_with:
            _require_matrices(self, model)
        gpt: GPT = module.GPT(self.config_from(model.config), model.uchars, state_dict)
        return gpt

    def config_from(self, config: Hyperparameters) -> Any:
        """A model's settings, and this program's own values for any that it adds."""
        if "Config" not in self.changed:
            return config
        own = self.module.Config
        shared = vars(config).keys() & {field.name for field in fields(own)}
        return own(**{name: getattr(config, name) for name in shared})

    def for_config(self, config: Hyperparameters) -> "Program":
        """With those settings that gpt.py has no switch for written into its text.

        Where an edit has rewritten a setting's line, the edit stands.
        """
        if not (settings := _edits_for(config)):
            return self
        fitting = [
            edits
            for function, edits in settings.items()
            if all(self.text.count(old) == 1 for old, _ in edits) or function not in self.changed
        ]
        return _edited(self, sum(fitting, ()), sum(settings.values(), ()))

    def edited(self, edits: Edits) -> "Program":
        return _edited(self, edits, ())


@cache
def shipped_program() -> Program:
    """Read from a copy, so that an edit of the package's own gpt.py is an edit like any other."""
    return Program((files("microgpt") / "unedited.py").read_text("utf-8"))


def _require_matrices(program: Program, model: Model) -> None:
    if not program.is_edited and not model.trained_with:
        return
    for name, shape in _shapes(program, model.config, model.vocab_size).items():
        if name not in model.weights or model.weights[name].shape != shape:
            raise UntrainedError(
                phrase(
                    "This program needs a matrix %(name)s of %(size)s, which this model lacks. "
                    "Train it: press M, or run microgpt-talk train --program FILE.",
                    name=name,
                    size=" × ".join(map(str, shape)),
                )
            )


@lru_cache(maxsize=32)
def _shapes(program: Program, config: Hyperparameters, vocab_size: int) -> dict[str, Any]:
    with guarded(30 * SECONDS_A_CALL, program.edited_lines):  # the largest model takes seconds
        made = program.module.init(program.config_from(config), vocab_size, Random(0))
    return {name: (len(rows), len(rows[0])) for name, rows in made.items()}


@per_model(64, 70 * MEGABYTE, lambda model, _: model.parameter_count * FLOAT_BYTES)
def _on_floats(model: Model, program: Program) -> GPT:
    state_dict = {name: matrix.tolist() for name, matrix in model.weights.items()}
    return program.gpt_of(model, state_dict, program.module)


def _edits_for(config: Hyperparameters) -> dict[str, Edits]:
    """By the function that they are in."""
    edits: dict[str, Edits] = {}
    if config.relu_power != 1:
        edits["GPT.gpt"] = (("[relu(z) for", f"[relu(z) ** {config.relu_power:d} for"),)
    if config.cosine_decay:
        edits["GPT.train"] = (("left = 1 - done", "left = (1 + math.cos(math.pi * done)) / 2"),)
    if config.out_std != config.init_std:
        std = float(config.out_std)  # a model file supplies this, so it must not be text
        edits["init"] = (
            ("columns: int)", "columns: int,\n               std: float = c.init_std)"),
            ("gauss(0, c.init_std)", "gauss(0, std)"),
            ('attn_wo"] = matrix(n, n)', f'attn_wo"] = matrix(n, n, {std})'),
            ('mlp_fc2"] = matrix(n, 4 * n)', f'mlp_fc2"] = matrix(n, 4 * n, {std})'),
        )
    return edits


@lru_cache(maxsize=32)
def _edited(program: Program, edits: Edits, settings: Edits) -> Program:
    text = program.text
    for old, new in edits:
        if text.count(old) != 1:
            raise NotAvailableError(
                phrase(
                    "This model’s settings change “%(code)s”, "
                    "which the program must have exactly once.",
                    code=old,
                )
            )
        text = text.replace(old, new)
    return Program(text, settings) if edits or settings else program
