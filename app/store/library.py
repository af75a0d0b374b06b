"""The models on offer, by name: those that ship, those in the data folder, and one named file."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

from microgpt.analysis.examples import Examples, examples_for
from microgpt.errors import InputError
from microgpt.lists.bundled import bundled_fingerprints, fingerprint
from microgpt.phrases import phrase
from microgpt.recipes import TINY_GPT
from microgpt.store import model_file
from microgpt.store.caches import per_model
from microgpt.store.model import ListInfo, Model
from microgpt.tracing.program import Program

from ..errors import UnknownModelError, UnknownNameError
from .gpt2_source import Gpt2Source
from .storage import Storage, tidy_name

MOST_UNSAVED = 8

Held = tuple[dict[str, Model], dict[str, tuple[str, ...]], Model | None]
Outlook = tuple[str, bool, str | None]


class Library:
    """Only the command line can name a file. A URL can only name what is already here."""

    def __init__(self, default: str = "talk", gpt2_folder: Path | None = None) -> None:
        self.opened = default  # another process opens the same library with this
        self.gpt2 = Gpt2Source(gpt2_folder)
        self.own_text_model: Model | None = None
        self.storage = Storage()
        self._in_memory: dict[str, Model] = {}
        self._lists_in_memory: dict[str, tuple[str, ...]] = {}
        self._own_examples = per_model(16)(self._find_examples)
        self.is_for_others = False
        self.shares_text_model = True
        self._unsaved = 0
        self._presented: str | None = None
        self._program: Program | None = None
        self.default = default
        if default == TINY_GPT.name:
            self.default = model_file.SHIPPED[0]
        elif default not in self.names:
            path = Path(default)
            if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises on a name that is too long)
                raise InputError(f"“{default}” is neither a file nor a model. {self._choices()}")
            model = model_file.load(path)
            if model.recipe.is_gpt2:
                self.own_text_model, self.default = model, model_file.SHIPPED[0]
            else:
                self.default = self.hold(model, path.stem)
        else:
            self.get(default)  # a damaged file stops us here
        self.opened_a_text_model = default == TINY_GPT.name or self.own_text_model is not None

    @property
    def text_model(self) -> Model:
        """For the last chapter. The other slides run gpt.py, which it does not fit."""
        if self.own_text_model:
            return self._as_shown(self.own_text_model)
        return model_file.shipped(TINY_GPT.name)

    def without_lists(self) -> "Library":
        """For what leaves this machine: the same models, as if no list of the user's were here."""
        shown = copy(self)
        shown.is_for_others = True
        return shown

    def running(self, program: Program) -> "Library":
        """The same models, each to be measured and sampled with this program alone."""
        shown = copy(self)
        shown._program = program
        return shown

    def showing_only(self, presented: str) -> "Library":
        """What a student may read: the models that ship, and the one on the projector."""
        shown = self.without_lists()
        shown._presented = presented
        if not self.shares_text_model:
            shown.own_text_model = None
        if self.default not in shown.names:
            shown.default = presented
        return shown

    @property
    def held(self) -> Held:
        """What another process cannot find in the data folder."""
        return dict(self._in_memory), dict(self._lists_in_memory), self.own_text_model

    @held.setter
    def held(self, held: Held) -> None:
        self._in_memory, self._lists_in_memory, self.own_text_model = held

    @property
    def outlook(self) -> Outlook:
        """For `seen_with`, in another process: the default model, and what may be read."""
        return self.default, self.is_for_others, self._presented

    def seen_with(self, outlook: Outlook) -> "Library":
        shown = copy(self)
        shown.default, shown.is_for_others, shown._presented = outlook
        return shown

    @property
    def names(self) -> list[str]:
        if self._presented is not None:
            return [*dict.fromkeys([*model_file.SHIPPED, self._presented])]
        return [*dict.fromkeys([*model_file.SHIPPED, *self._in_memory, *self.storage.models()])]

    def get(self, name: str | None) -> Model:
        model, program = self._find(name or self.default), self._program
        if program and (program.is_edited or model.trained_with):
            from microgpt.edited.model import run_by

            return run_by(model, program)
        return model

    def _find(self, name: str) -> Model:
        if name in model_file.SHIPPED:
            return model_file.shipped(name)
        if self._presented in (None, name):
            if name in self._in_memory:
                return self._as_shown(self._in_memory[name])
            if path := self.storage.models().get(name):
                return self._as_shown(_for_names(self.storage.open(path)))
        raise UnknownModelError(
            phrase(
                "There is no model called “%(name)s”. %(choices)s",
                name=name,
                choices=self._choices(),
            ),
            name,
        )

    def examples(self, model: Model) -> Examples:
        return _without_its_list(model) if self.is_for_others else self._own_examples(model)

    def list_with(self, sha256: str) -> tuple[str, ...] | None:
        """One of the user's own lists, if it is at hand."""
        if self.is_for_others:
            return None
        return self._lists_in_memory.get(sha256) or self.storage.list_with(sha256)

    def add(self, model: Model, wanted: str, names: Sequence[str] = ()) -> tuple[str, str]:
        """Returns its name, and a warning if it could only be kept in memory."""
        _for_names(model)
        try:
            return self.storage.save(model, tidy_name(wanted), self._taken, names), ""
        except InputError as error:
            if self._unsaved >= MOST_UNSAVED:
                raise
            self._unsaved += 1
            return self.hold(model, wanted, names), phrase(
                "%(error)s Download it, or it ends with this server.", error=str(error)
            )

    def hold(self, model: Model, wanted: str, names: Sequence[str] = ()) -> str:
        """Keeps it and its list in memory only. Returns the name that it got."""
        self._lists_in_memory[fingerprint(names)] = tuple(names)
        name = tidy_name(wanted)
        while name in self._taken:
            name += "-new"
        self._in_memory[name] = model
        return name

    def offer(self, name: str, model: Model) -> None:
        """Under that very name, and without saving it."""
        self._in_memory[name] = model

    def is_deletable(self, name: str) -> bool:
        return name in self.storage.models() and name not in model_file.SHIPPED

    def delete(self, name: str) -> None:
        if not self.is_deletable(name):
            raise UnknownNameError(phrase("“%(name)s” is not one of your saved models.", name=name))
        self.storage.delete(self.storage.models()[name])
        if name == self.default:
            self.default = model_file.SHIPPED[0]

    @property
    def _taken(self) -> list[str]:
        return [*self.names, TINY_GPT.name]

    def _as_shown(self, model: Model) -> Model:
        return _with_list_unnamed(model) if self.is_for_others else model

    def _find_examples(self, model: Model) -> Examples:
        return examples_for(model, self.list_with(model.trained_on.sha256))

    def _choices(self) -> str:
        return phrase("The models are %(choices)s.", choices=", ".join(self.names))


def _for_names(model: Model) -> Model:
    if model.recipe.is_gpt2:
        raise InputError(
            phrase("That model continues text. Open it with: microgpt-talk --model FILE")
        )
    return model


@per_model(16)
def _without_its_list(model: Model) -> Examples:
    return examples_for(model, None)


@per_model(4)
def _with_list_unnamed(model: Model) -> Model:
    """A file's name can say whose list it is."""
    ancestors = tuple(replace(run, trained_on=_unnamed(run.trained_on)) for run in model.ancestors)
    return replace(model, trained_on=_unnamed(model.trained_on), ancestors=ancestors)


def _unnamed(info: ListInfo) -> ListInfo:
    return (
        info
        if info.sha256 in bundled_fingerprints()
        else replace(info, name=phrase("a private file"))
    )
