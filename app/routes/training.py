"""Training runs."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, Field

from microgpt.names import BUNDLED_LISTS
from microgpt.recipes import RECIPES, named_recipe
from microgpt.scores import Written

from ..figures.runs import progress
from ..library import UnknownNameError
from ..render import renderer
from ..trainer import Run, Status
from .dependencies import Training, lecturer_only
from .lists import find_list

EVENT_SECONDS = 0.1

router = APIRouter(dependencies=[Depends(lecturer_only)])


class RunRequest(BaseModel, allow_inf_nan=False):
    """A setting that is left out takes the recipe's value."""

    list: str = Field(default="names", description="A bundled list, or the id of one just read")
    recipe: str = "talk"
    name: str = Field(default="", max_length=255)
    num_steps: int | None = Field(default=None, alias="steps")
    batch_size: int | None = Field(default=None, alias="batch")
    n_layer: int | None = Field(default=None, alias="layers")
    n_embd: int | None = Field(default=None, alias="width")
    n_head: int | None = Field(default=None, alias="heads")
    learning_rate: float | None = None
    seed: int | None = None


class RunReport(BaseModel):
    status: Status
    message: str
    model: str | None = Field(description="Its name, once it has finished")
    step: int
    steps: int
    seconds_left: float | None
    loss: float | None
    held_out_loss: float | None
    samples: list[Written]
    html: str


@router.post("/api/run", status_code=202)
def start_run(request: Request, trainer: Training, asked: RunRequest) -> RunReport:
    list_name, examples = find_list(request, asked.list)
    settings = asked.model_dump(exclude={"list", "recipe", "name"})
    recipe = named_recipe(asked.recipe, RECIPES).changed(**settings)
    is_bundled = asked.list in BUNDLED_LISTS
    name = asked.name or f"my-{asked.recipe if is_bundled else Path(list_name).stem}"
    return _report(trainer.start(examples, recipe, list_name, name))


def _current_run(trainer: Training) -> Run:
    if trainer.run is None:
        raise UnknownNameError("Nothing has been trained since the server started.")
    return trainer.run


@router.get("/api/run/events", response_class=EventSourceResponse)
async def follow_run(run: Annotated[Run, Depends(_current_run)]) -> AsyncIterator[RunReport]:
    """Reports on the latest run, until it ends. Leaving does not cancel it."""
    while True:
        report = await asyncio.to_thread(_report, run)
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


def _report(run: Run) -> RunReport:
    status, losses, model = run.status, run.losses[:], run.so_far
    figure = progress(model, run.examples, losses) if model and losses else None
    return RunReport(
        status=status,
        message=run.message,
        model=run.name if status == "finished" else None,
        step=len(losses),
        steps=run.recipe.config.num_steps,
        seconds_left=run.seconds_left,
        loss=figure.training[-1][1] if figure else None,
        held_out_loss=model.held_out_loss if model else None,
        samples=figure.samples if figure else [],
        html=renderer().template("trainer/run.html", run=run, status=status, fig=figure),
    )


@router.get("/parts/trainer", response_class=HTMLResponse)
def trainer_part(trainer: Training) -> str:
    trainer.get_ready()
    is_running = trainer.run is not None and trainer.run.status == "running"
    choices = {"recipes": RECIPES, "lists": BUNDLED_LISTS}
    return renderer().template("trainer/form.html", is_running=is_running, **choices)
