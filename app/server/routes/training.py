"""Training runs."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse

from microgpt.phrases import phrase

from ...errors import UnknownNameError
from ...training.dialog import RunReport, RunRequest, form, report_on, start_as_asked
from ...training.runs import Run
from .dependencies import Training, Viewer, lecturer_only

EVENT_SECONDS = 0.1

router = APIRouter(dependencies=[Depends(lecturer_only)])


@router.post("/api/run", status_code=202)
def start_run(talk: Viewer, request: Request, trainer: Training, asked: RunRequest) -> RunReport:
    return report_on(talk, start_as_asked(talk, trainer, request.app.state.lists, asked))


def _current_run(trainer: Training) -> Run:
    if trainer.run is None:
        raise UnknownNameError(phrase("Nothing has been trained since the server started."))
    return trainer.run


@router.get("/api/run/events", response_class=EventSourceResponse)
async def follow_run(
    talk: Viewer, run: Annotated[Run, Depends(_current_run)]
) -> AsyncIterator[RunReport]:
    """Reports on the latest run, until it ends. Leaving does not cancel it."""
    while True:
        report = await asyncio.to_thread(report_on, talk, run)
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
def keep_run(talk: Viewer, trainer: Training) -> RunReport:
    """Saves what a cancelled run had learned."""
    return report_on(talk, trainer.keep())


@router.get("/parts/trainer", response_class=HTMLResponse)
def trainer_part(talk: Viewer, request: Request, trainer: Training) -> str:
    trainer.get_ready()
    return form(talk, request.query_params)


@router.get("/parts/trainer/unfinished")
def is_run_unfinished(trainer: Training) -> bool:
    """Whether there is a run to watch, or a cancelled one to keep, whichever page started it."""
    return trainer.is_unfinished
