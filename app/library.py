"""The models on offer, by name: those that ship, those in the data folder, and one named file."""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from pathlib import Path

from microgpt import model_file
from microgpt.errors import InputError
from microgpt.examples import Examples, examples_for
from microgpt.model import Model
from microgpt.recipes import TINY_GPT

from .gpt2_source import Gpt2Source
from .storage import Storage, tidy_name

MOST_UNSAVED = 8


class UnknownNameError(InputError):
    """A model, slide, list or variable that does not exist."""


class UnknownModelError(UnknownNameError):
    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name

    @property
    def details(self) -> dict[str, object]:
        return {"unknown_model": self.name}


class Library:
    """Only the command line can name a file. A URL can only name what is already here."""

    def __init__(self, default: str = "talk", gpt2_folder: Path | None = None) -> None:
        self.opened = default  # another process opens the same library with this
        self.gpt2 = Gpt2Source(gpt2_folder)
        self._own_text_model: Model | None = None
        self.storage = Storage()
        self._in_memory: dict[str, Model] = {}
        self._unsaved = 0
        self._presented: str | None = None
        self.default = default
        if default == TINY_GPT.name:
            self.default = model_file.SHIPPED[0]
        elif default not in self.names:
            path = Path(default)
            if not path.is_file():
                raise InputError(f"“{default}” is neither a file nor a model. {self._choices()}")
            model = model_file.load(path)
            if model.recipe.is_gpt2:
                self._own_text_model, self.default = model, model_file.SHIPPED[0]
            else:
                self.default = self._hold(model, path.stem)
        self.opened_a_text_model = default == TINY_GPT.name or self._own_text_model is not None

    @property
    def text_model(self) -> Model:
        """For the last chapter. The other slides run gpt.py, which it does not fit."""
        return self._own_text_model or model_file.shipped(TINY_GPT.name)

    def showing_only(self, presented: str) -> "Library":
        """What a student may read: the models that ship, and the one on the projector."""
        shown = copy(self)
        shown._presented = presented
        if self.default not in shown.names:
            shown.default = presented
        return shown

    @property
    def names(self) -> list[str]:
        if self._presented is not None:
            return [*dict.fromkeys([*model_file.SHIPPED, self._presented])]
        return [*dict.fromkeys([*model_file.SHIPPED, *self._in_memory, *self.storage.models()])]

    def get(self, name: str | None) -> Model:
        name = name or self.default
        if name in model_file.SHIPPED:
            return model_file.shipped(name)
        if self._presented in (None, name):
            if name in self._in_memory:
                return self._in_memory[name]
            if path := self.storage.models().get(name):
                return _for_names(self.storage.open(path))
        raise UnknownModelError(f"There is no model called “{name}”. {self._choices()}", name)

    def examples(self, model: Model) -> Examples:
        return _examples(self.storage, model)

    def add(self, model: Model, wanted: str, names: Sequence[str] = ()) -> tuple[str, str]:
        """Returns its name, and a warning if it could only be kept in memory."""
        _for_names(model)
        try:
            return self.storage.save(model, tidy_name(wanted), self.names, names), ""
        except InputError as error:
            if self._unsaved >= MOST_UNSAVED:
                raise
            self._unsaved += 1
            return self._hold(model, wanted), f"{error} Download it, or it ends with this server."

    def is_deletable(self, name: str) -> bool:
        return name in self.storage.models() and name not in model_file.SHIPPED

    def delete(self, name: str) -> None:
        if not self.is_deletable(name):
            raise UnknownNameError(f"“{name}” is not one of your saved models.")
        self.storage.delete(self.storage.models()[name])
        if name == self.default:
            self.default = model_file.SHIPPED[0]

    def _hold(self, model: Model, wanted: str) -> str:
        name = tidy_name(wanted)
        while name in self.names:
            name += "-new"
        self._in_memory[name] = model
        return name

    def _choices(self) -> str:
        return f"The models are {', '.join(self.names)}."


def _for_names(model: Model) -> Model:
    if model.recipe.is_gpt2:
        raise InputError("That model continues text. Open it with: microgpt-talk --model FILE")
    return model


@lru_cache(maxsize=16)
def _examples(storage: Storage, model: Model) -> Examples:
    return examples_for(model, storage.list_of(model))
