"""Saved models."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse

from microgpt.store import model_file

from ...training.dialog import MAX_MODEL_BYTES, SavedModel, add_model_file, models_list
from .dependencies import Models, Viewer, lecturer_only
from .uploads import LEFT_TO_BODY, Body, Label

router = APIRouter(dependencies=[Depends(lecturer_only)])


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
    talk: Viewer,
    content: Annotated[bytes, Depends(Body(MAX_MODEL_BYTES))],
    name: Label = "model",
) -> SavedModel:
    """Adds the model file in the body to the saved models."""
    return add_model_file(talk, content, name)


@router.delete("/api/models/{name}", status_code=204)
def delete_model(library: Models, name: str) -> None:
    library.delete(name)


@router.get("/parts/trainer/models", response_class=HTMLResponse)
def models_part(talk: Viewer) -> str:
    return models_list(talk)
