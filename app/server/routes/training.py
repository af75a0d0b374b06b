"""Training runs."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse

from microgpt.phrases import phrase

from ...errors import UnknownNameError
from ...rendering.talk import Talk
from ...training.dialog import RunReport, RunRequest, form, report_on, start_as_asked
from ...training.runs import Run
from ..apart import is_needed
from .dependencies import Training, Viewer, apart_for, lecturer_only

EVENT_SECONDS = 0.1

router = APIRouter(dependencies=[Depends(lecturer_only)])


@router.post("/api/run", status_code=202)
def start_run(talk: Viewer, request: Request, trainer: Training, asked: RunRequest) -> RunReport:
    _try_the_program(talk, request, asked.program)
    return _report(talk, request, start_as_asked(talk, trainer, request.app.state.lists, asked))


def _try_the_program(talk: Talk, request: Request, name: str | None) -> None:
    """To choose how to train it, the server runs it on a short name."""
    if is_needed(talk, name):
        apart_for(talk, request).try_first(talk, talk.edition, partial(form, query={}))


def _report(talk: Talk, request: Request, run: Run) -> RunReport:
    is_own = run.edit and run.edit.name == talk.program_name
    return report_on(
        talk, run, partial(apart_for(talk, request).try_first, talk) if is_own else None
    )


def _current_run(trainer: Training) -> Run:
    if trainer.run is None:
        raise UnknownNameError(phrase("Nothing has been trained since the server started."))
    return trainer.run


@router.get("/api/run/events", response_class=EventSourceResponse)
async def follow_run(
    talk: Viewer, request: Request, run: Annotated[Run, Depends(_current_run)]
) -> AsyncIterator[RunReport]:
    """Reports on the latest run, until it ends. Leaving does not cancel it."""
    while True:
        report = await asyncio.to_thread(_report, talk, request, run)
        yield report
        if report.status != "running":
            return
        for _ in range(10):  # in slices, so that the end is reported at once
            if run.status == "running":
                await asyncio.sleep(EVENT_SECONDS / 10)


@router.delete("/api/run", status_code=204)
def cancel_run(trainer: Training) -> None:
    trainer.cancel()
    trainer.get_ready()


@router.post("/api/run/keep")
def keep_run(talk: Viewer, request: Request, trainer: Training) -> RunReport:
    """Saves what a cancelled run had learned."""
    return _report(talk, request, trainer.keep())


@router.get("/parts/trainer", response_class=HTMLResponse)
def trainer_part(talk: Viewer, request: Request, trainer: Training) -> str:
    trainer.get_ready()
    _try_the_program(talk, request, request.query_params.get("program"))
    return form(talk, request.query_params)


@router.get("/parts/trainer/unfinished")
def is_run_unfinished(trainer: Training) -> bool:
    """Whether there is a run to watch, or a cancelled one to keep, whichever page started it."""
    return trainer.is_unfinished
