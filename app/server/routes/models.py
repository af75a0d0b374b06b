"""Saved models."""

import tempfile
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from microgpt.errors import InputError
from microgpt.store import model_file

from .dependencies import Models, Viewer, lecturer_only
from .uploads import LEFT_TO_BODY, Body, Label

MAX_MODEL_BYTES = 250_000_000

router = APIRouter(dependencies=[Depends(lecturer_only)])


class SavedModel(BaseModel):
    name: str
    warning: str


@router.get("/api/models")
def list_models(library: Models) -> list[str]:
    return library.names


@router.get("/api/models/{name}", response_class=Response)
def download_model(library: Models, name: str) -> Response:
    content = model_file.to_bytes(library.get(name))
    disposition = f"attachment; filename*=UTF-8''{quote(name + model_file.SUFFIX, safe='')}"
    headers = {"Content-Disposition": disposition}
    return Response(content, headers=headers, media_type="application/octet-stream")


@router.post("/api/models", status_code=201, max_body_size=LEFT_TO_BODY)
def load_model(
    library: Models,
    content: Annotated[bytes, Depends(Body(MAX_MODEL_BYTES))],
    name: Label = "model",
) -> SavedModel:
    """Adds the model file in the body to the saved models."""
    try:
        with tempfile.TemporaryDirectory() as folder:  # safetensors reads metadata only from a file
            path = Path(folder, "upload")
            path.write_bytes(content)
            model = model_file.load(path, shown_as=name)
    except OSError as error:
        raise InputError(
            f"{name} could not be put in this machine’s temporary folder: {error.strerror}."
        ) from error
    saved_as, warning = library.add(model, name.removesuffix(model_file.SUFFIX))
    return SavedModel(name=saved_as, warning=warning)


@router.delete("/api/models/{name}", status_code=204)
def delete_model(library: Models, name: str) -> None:
    library.delete(name)


@router.get("/parts/trainer/models", response_class=HTMLResponse)
def models_part(talk: Viewer) -> str:
    return talk.templates.render("trainer/models.html", library=talk.library)
