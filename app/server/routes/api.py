"""The JSON API."""

from asyncio import to_thread
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel
from pydantic_core import to_json

from microgpt.sampling.prefix import require_clean
from microgpt.sampling.sampler import Sampler
from microgpt.store.model import Model
from microgpt.tracing.program import Program
from microgpt.tracing.sites import address
from microgpt.tracing.trace import Step, read, step_after, tokens_of, trace, variable

from ...rendering.routing import JSON
from ...rendering.state import Alterations, Question
from ...rendering.talk import Talk
from ...rendering.view import model_for
from ..apart import is_needed
from ..scheduling import in_turn, is_large
from .dependencies import Viewer, apart_for

Vector = list[float]

router = APIRouter(prefix="/api")


class TraceQuery(Question, Alterations, frozen=True):
    pass


class SlideEntry(BaseModel):
    slug: str
    title: str
    chapter: str
    minutes: float


class LayerTrace(BaseModel):
    q: Vector
    k: Vector
    v: Vector
    attn_logits: list[Vector]
    attn_weights: list[Vector]
    head_out: list[Vector]
    attn_out: Vector
    x_after_attention: Vector
    mlp_pre: Vector
    mlp_act: Vector
    mlp_out: Vector
    x_after_mlp: Vector
    cache_length: int


class StepTrace(BaseModel):
    position: int
    token_id: int
    tok_emb: Vector
    pos_emb: Vector
    x_embedded: Vector
    layers: list[LayerTrace]
    logits: Vector
    probs: Vector


class Trace(BaseModel):
    vocabulary: list[str]
    steps: list[StepTrace]


@router.get("/slides")
def list_slides(talk: Viewer, lecture: str = "") -> list[SlideEntry]:
    """The lecture's slides, in order."""
    return [
        SlideEntry(
            slug=entry.slug,
            title=entry.title,
            chapter=entry.slide.chapter.title,
            minutes=entry.minutes,
        )
        for entry in talk.as_asked({"lecture": lecture}).lecture.entries
    ]


@router.get("/trace", response_model=Trace)
async def get_trace(
    talk: Viewer, request: Request, question: Annotated[TraceQuery, Query()]
) -> Response:
    """Every value that `gpt()` computes for a prefix: one step a position, BOS first."""
    library = talk.library
    named = [question.model or library.default]
    question = await in_turn(library, named, partial(talk.with_its_program, question))
    given = talk.program_named(question.program)
    find = partial(model_for, library.running(given), question, question)
    model = await in_turn(library, named, find)
    program = given.for_config(model.config)
    tokens = tokens_of(model, require_clean(model, question.prefix or ""))
    sampler = Sampler(question.temperature)

    if is_needed(talk, question.program):
        work = partial(_trace_it_all, question)
        key = (talk.edition, question)
        await to_thread(apart_for(talk, request).try_first, talk, key, work)

    def pieces() -> Iterator[bytes]:
        yield b'{"vocabulary":%b,"steps":[' % to_json([*model.uchars, "BOS"])
        for length in range(1, len(tokens) + 1):
            step = step_after(program, model, tokens[:length])
            yield b"," * (length > 1) + to_json(_step_trace(program, model, step, sampler))
        yield b"]}"

    may_fail = bool(program.is_edited or model.trained_with)
    if not is_large(model):
        whole = await in_turn(library, named, lambda: b"".join(pieces()), is_slow=may_fail)
        return Response(whole, media_type=JSON)
    if may_fail:  # which a stream could no longer say
        await in_turn(library, named, lambda: all(pieces()))

    async def stream(left: Iterator[bytes]) -> AsyncIterator[bytes]:
        """A step at a time, since a large model's whole trace is hundreds of megabytes."""
        while piece := await in_turn(library, named, partial(next, left, b"")):
            yield piece

    return StreamingResponse(stream(pieces()), media_type=JSON)


def _trace_it_all(question: TraceQuery, talk: Talk) -> None:
    model = model_for(talk.library.running(talk.program), question, question)
    program = talk.program.for_config(model.config)
    for step in trace(model, question.prefix or "", program):
        _step_trace(program, model, step, Sampler(question.temperature))


def _step_trace(program: Program, model: Model, step: Step, sampler: Sampler) -> StepTrace:
    return StepTrace(
        position=step.position,
        token_id=step.tokens[-1],
        layers=[_layer_trace(program, model, step, li) for li in range(model.config.n_layer)],
        **{
            name: read(program, model, step, name, sampler)
            for name in ("tok_emb", "pos_emb", "x_embedded", "logits", "probs")
        },
    )


def _layer_trace(program: Program, model: Model, step: Step, li: int) -> LayerTrace:
    heads = range(model.config.n_head)
    sites = program.original.gpt_sites
    values = {
        name: [variable(step.recorded, address(name, li, h)) for h in heads]
        if sites[name].depth == 2
        else variable(step.recorded, address(name, li))
        for name in LayerTrace.model_fields.keys() & sites.keys()
    }
    return LayerTrace.model_validate({**values, "cache_length": len(step.keys[li])})
