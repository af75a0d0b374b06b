"""Name lists, read and held until one is trained on."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from microgpt.lists import read_names
from microgpt.lists.limits import MAX_FILE_BYTES

from ...training.lists import PASTED, ListPreview, Lists
from .dependencies import Viewer, lecturer_only
from .uploads import LEFT_TO_BODY, Body, Label

InFull = Annotated[bool, Query(description="Give every name, and every row left out")]

router = APIRouter(dependencies=[Depends(lecturer_only)])


@router.get("/api/lists/{list_id}")
def preview_list(request: Request, list_id: str, full: InFull = False) -> ListPreview:
    lists: Lists = request.app.state.lists
    return lists.preview(list_id, full)


@router.post("/api/lists", max_body_size=LEFT_TO_BODY)
def read_list(
    talk: Viewer,
    request: Request,
    content: Annotated[bytes, Depends(Body(MAX_FILE_BYTES))],
    name: Label = PASTED,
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
    lists: Lists = request.app.state.lists
    return lists.add(name, found, talk.language, full)
