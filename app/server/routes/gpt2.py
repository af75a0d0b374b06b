"""Real GPT-2 small."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from microgpt.gpt2 import pretrained
from microgpt.recipes import MAX_TEMPERATURE
from microgpt.sampling.reader import likeliest
from microgpt.sampling.sampler import Sampler

from ...errors import UnknownNameError
from ...rendering.state import MOST_PROMPT_CHARACTERS
from ..guard import is_lecturer
from .dependencies import Models, lecturer_only

router = APIRouter(prefix="/api/gpt2")


class Asked(BaseModel, allow_inf_nan=False):
    prompt: str = Field(default="", max_length=MOST_PROMPT_CHARACTERS)
    temperature: float = Field(default=1, ge=0, le=MAX_TEMPERATURE)
    layer: int = Field(default=0, ge=0, lt=pretrained.SMALL.n_layer)
    head: int = Field(default=0, ge=0, lt=pretrained.SMALL.n_head)


class NextToken(BaseModel):
    id: int
    text: str
    p: float


class Prediction(BaseModel):
    tokens: list[int]
    pieces: list[str] = Field(description="The text of each token")
    top: list[NextToken]
    shares: list[float] = Field(description="Of the chosen head, at the last position")


@router.get("")
def predict(library: Models, asked: Annotated[Asked, Query()], request: Request) -> Prediction:
    """The ten likeliest next tokens."""
    source = library.gpt2
    source.settle()
    if (reader := source.reader) is None:
        problem = "GPT-2 is not here yet."
        if is_lecturer(request.scope):
            problem = f"{source.trouble or problem} Run: {source.next_command}"
        raise UnknownNameError(problem)
    ids, decode = reader.vocabulary.encode(asked.prompt), reader.vocabulary.decode
    reading = reader.read(ids)
    [probs] = Sampler(asked.temperature).probs(reading.logits[None])
    return Prediction(
        tokens=list(ids),
        pieces=[decode([i]) for i in ids],
        top=[NextToken(id=i, text=decode([i]), p=probs[i]) for i in likeliest(reading.logits, 10)],
        shares=reading.shares[asked.layer, asked.head].tolist(),
    )


@router.post("/download", status_code=202, dependencies=[Depends(lecturer_only)])
def start_download(request: Request) -> None:
    """Fetches any missing or damaged file from huggingface.co, in the background."""
    request.app.state.gpt2.download()


@router.post("/cancel", status_code=204, dependencies=[Depends(lecturer_only)])
def cancel_download(request: Request) -> None:
    """Stops the download, if there is one."""
    request.app.state.gpt2.cancel()
