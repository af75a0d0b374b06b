"""Name lists, held from when they are read until one is trained on."""

from dataclasses import replace

from pydantic import BaseModel, Field

from microgpt.analysis.examples import Examples, bundled_examples
from microgpt.lists import LeftOut, NameList
from microgpt.lists.bundled import BUNDLED_LISTS, fingerprint
from microgpt.phrases import phrase
from microgpt.vocabulary import alphabet_of

from ..errors import UnknownNameError
from ..languages.language import Language

PASTED = "pasted names"
LISTS_REMEMBERED = 4
SHOWN = 12
LEFT_OUT_SHOWN = 100


class ListPreview(BaseModel):
    id: str = Field(description="What to train on")
    count: int
    first: list[str]
    names: list[str] | None = Field(description="All of them, if asked for in full")
    alphabet: str
    column: str | None = None
    columns: list[str] = []
    left_out_count: int = 0
    left_out: list[LeftOut] = []


def _preview(list_id: str, names: tuple[str, ...], full: bool, **more: object) -> ListPreview:
    alphabet = alphabet_of(names)
    found = {"id": list_id, "count": len(names), "first": names[:SHOWN], "alphabet": alphabet}
    return ListPreview.model_validate(found | {"names": names if full else None} | more)


class Lists:
    def __init__(self) -> None:
        self._held: dict[str, tuple[str, Examples]] = {}

    def __getitem__(self, list_id: str) -> tuple[str, Examples]:
        """What it is called, and its names."""
        if list_id in BUNDLED_LISTS:
            return BUNDLED_LISTS[list_id], bundled_examples(list_id)
        if found := self._held.get(list_id):
            return found
        raise UnknownNameError(phrase("That list is not here, or no longer. Choose it again."))

    def preview(self, list_id: str, full: bool) -> ListPreview:
        return _preview(list_id, self[list_id][1].names, full)

    def add(self, name: str, found: NameList, language: Language, full: bool) -> ListPreview:
        list_id = fingerprint(found.names)
        others = [item for item in self._held.items() if item[0] != list_id][1 - LISTS_REMEMBERED :]
        self._held = dict(others) | {list_id: (name, Examples(found.names))}
        left_out = found.left_out if full else found.left_out[:LEFT_OUT_SHOWN]
        return _preview(
            list_id,
            found.names,
            full,
            column=found.column,
            columns=found.columns,
            left_out=[replace(row, reason=language.said(row.reason)) for row in left_out],
            left_out_count=len(found.left_out),
        )
