"""Name lists, read and held until one is trained on."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from microgpt.analysis.examples import Examples, bundled_examples
from microgpt.lists import LeftOut, read_names
from microgpt.lists.bundled import BUNDLED_LISTS, fingerprint
from microgpt.lists.limits import MAX_FILE_BYTES
from microgpt.vocabulary import alphabet_of

from ...errors import UnknownNameError
from .dependencies import lecturer_only
from .uploads import LEFT_TO_BODY, Body, Label

LISTS_REMEMBERED = 4
SHOWN = 12
LEFT_OUT_SHOWN = 100

InFull = Annotated[bool, Query(description="Give every name, and every row left out")]

router = APIRouter(dependencies=[Depends(lecturer_only)])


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


def find_list(request: Request, list_id: str) -> tuple[str, Examples]:
    if list_id in BUNDLED_LISTS:
        return BUNDLED_LISTS[list_id], bundled_examples(list_id)
    lists: dict[str, tuple[str, Examples]] = request.app.state.lists
    if list_id not in lists:
        raise UnknownNameError("That list is not here, or no longer. Choose it again.")
    return lists[list_id]


@router.get("/api/lists/{list_id}")
def preview_list(request: Request, list_id: str, full: InFull = False) -> ListPreview:
    return _preview(list_id, find_list(request, list_id)[1].names, full)


@router.post("/api/lists", max_body_size=LEFT_TO_BODY)
def read_list(
    request: Request,
    content: Annotated[bytes, Depends(Body(MAX_FILE_BYTES))],
    name: Label = "pasted names",
    column: Label = "",
    keep_case: bool = False,
    encoding: Label = "",
    put_back: Annotated[tuple[int, ...], Query(description="Rows to read as names")] = (),
    full: InFull = False,
) -> ListPreview:
    """Reads the body as a list of names. It is kept on disk only once a model has learned it."""
    found = read_names(
        content, column=column or None, keep_case=keep_case, encoding=encoding, put_back=put_back
    )
    list_id, lists = fingerprint(found.names), request.app.state.lists
    others = [item for item in lists.items() if item[0] != list_id][1 - LISTS_REMEMBERED :]
    request.app.state.lists = dict(others) | {list_id: (name, Examples(found.names))}
    return _preview(
        list_id,
        found.names,
        full,
        column=found.column,
        columns=found.columns,
        left_out=found.left_out if full else found.left_out[:LEFT_OUT_SHOWN],
        left_out_count=len(found.left_out),
    )
