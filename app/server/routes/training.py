"""Training runs."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, Field

from microgpt.analysis.examples import Examples
from microgpt.analysis.scores import Written
from microgpt.lists.bundled import BUNDLED_LISTS
from microgpt.recipes import RECIPES, named_recipe
from microgpt.training.fine_tuning import Start
from microgpt.training.planning import choose_recipe

from ...drawing.curves import progress
from ...errors import UnknownNameError
from ...rendering.talk import Talk
from ..trainer import Run, Status, own_list
from .dependencies import Training, Viewer, lecturer_only
from .lists import find_list

EVENT_SECONDS = 0.1

Text = Annotated[str, Field(max_length=255)]

router = APIRouter(dependencies=[Depends(lecturer_only)])


class RunRequest(BaseModel, allow_inf_nan=False):
    """A setting that is left out takes the recipe's value, and the steps are fitted to the list."""

    list: Text = Field(
        default="",
        description="A bundled list, or the id of one just read. "
        "By default `names`, or the list of the model in `from`",
    )
    recipe: Text = ""
    name: Text = ""
    start: Text = Field(default="", alias="from", description="A model to start from")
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
    model: str | None = Field(description="Its name, once it has been saved")
    step: int
    steps: int
    seconds_left: float | None
    loss: float | None
    held_out_loss: float | None
    samples: list[Written]
    html: str


@router.post("/api/run", status_code=202)
def start_run(talk: Viewer, request: Request, trainer: Training, asked: RunRequest) -> RunReport:
    start = Start(asked.start, trainer.library.get(asked.start)) if asked.start else None
    if start and not asked.list:
        list_name, examples = (
            start.model.trained_on.name,
            Examples(own_list(trainer.library, start)),
        )
    else:
        list_name, examples = find_list(request, asked.list or "names")
    if asked.recipe:
        named_recipe(asked.recipe, RECIPES)  # the page trains no text model
    settings = asked.model_dump(exclude={"list", "recipe", "name", "start"})
    recipe = choose_recipe(asked.recipe, settings, examples.names, start)
    is_bundled = list_name in BUNDLED_LISTS.values()
    name = asked.name or f"my-{recipe.name if is_bundled else Path(list_name).stem}"
    return _report(talk, trainer.start(examples, recipe, list_name, name, start))


def _current_run(trainer: Training) -> Run:
    if trainer.run is None:
        raise UnknownNameError("Nothing has been trained since the server started.")
    return trainer.run


@router.get("/api/run/events", response_class=EventSourceResponse)
async def follow_run(
    talk: Viewer, run: Annotated[Run, Depends(_current_run)]
) -> AsyncIterator[RunReport]:
    """Reports on the latest run, until it ends. Leaving does not cancel it."""
    while True:
        report = await asyncio.to_thread(_report, talk, run)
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
    return _report(talk, trainer.keep())


def _report(talk: Talk, run: Run) -> RunReport:
    status, losses, model = run.status, run.losses[:], run.so_far
    figure = progress(model, run.examples, losses) if model and losses else None
    return RunReport(
        status=status,
        message=run.message,
        model=run.saved_as,
        step=len(losses),
        steps=run.plan.recipe.config.num_steps,
        seconds_left=run.seconds_left,
        loss=figure.training[-1][1] if figure else None,
        held_out_loss=model.held_out_loss if model else None,
        samples=figure.samples if figure else [],
        html=talk.templates.render("trainer/run.html", run=run, status=status, fig=figure),
    )


@router.get("/parts/trainer", response_class=HTMLResponse)
def trainer_part(talk: Viewer, trainer: Training) -> str:
    trainer.get_ready()
    return talk.templates.render("trainer/form.html", recipes=RECIPES, lists=BUNDLED_LISTS)


@router.get("/parts/trainer/unfinished")
def is_run_unfinished(trainer: Training) -> bool:
    """Whether there is a run to watch, or a cancelled one to keep, whichever page started it."""
    return trainer.run is not None and (trainer.run.status == "running" or trainer.run.can_be_kept)
