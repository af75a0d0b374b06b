"""What the training dialog asks for, and what it is told."""

import tempfile
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from microgpt.analysis.examples import Examples
from microgpt.analysis.scores import Written
from microgpt.errors import InputError
from microgpt.lists.bundled import BUNDLED_LISTS
from microgpt.phrases import phrase
from microgpt.recipes import RECIPES, named_recipe
from microgpt.store import model_file
from microgpt.training.fine_tuning import Start
from microgpt.training.planning import choose_recipe

from ..drawing.curves import progress
from ..rendering.talk import Talk
from .lists import Lists
from .runs import Run, Runs, Status, own_list

MAX_MODEL_BYTES = 250_000_000

Text = Annotated[str, Field(max_length=255)]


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


class SavedModel(BaseModel):
    name: str
    warning: str


def start_as_asked(trainer: Runs, lists: Lists, asked: RunRequest) -> Run:
    start = Start(asked.start, trainer.library.get(asked.start)) if asked.start else None
    if start and not asked.list:
        list_name, examples = (
            start.model.trained_on.name,
            Examples(own_list(trainer.library, start)),
        )
    else:
        list_name, examples = lists[asked.list or "names"]
    if asked.recipe:
        named_recipe(asked.recipe, RECIPES)  # the page trains no text model
    settings = asked.model_dump(exclude={"list", "recipe", "name", "start"})
    recipe = choose_recipe(asked.recipe, settings, examples.names, start)
    is_bundled = list_name in BUNDLED_LISTS.values()
    name = asked.name or f"my-{recipe.name if is_bundled else Path(list_name).stem}"
    return trainer.start(examples, recipe, list_name, name, start)


def report_on(talk: Talk, run: Run) -> RunReport:
    status, losses, model = run.status, run.losses[:], run.so_far
    figure = progress(model, run.examples, losses) if model and losses else None
    return RunReport(
        status=status,
        message=talk.language.said(run.message),
        model=run.saved_as,
        step=len(losses),
        steps=run.plan.recipe.config.num_steps,
        seconds_left=run.seconds_left,
        loss=figure.training[-1][1] if figure else None,
        held_out_loss=model.held_out_loss if model else None,
        samples=figure.samples if figure else [],
        html=talk.templates.render("trainer/run.html", run=run, status=status, fig=figure),
    )


def add_model_file(talk: Talk, content: bytes, name: str) -> SavedModel:
    try:
        with tempfile.TemporaryDirectory() as folder:  # safetensors reads metadata only from a file
            path = Path(folder, "upload")
            path.write_bytes(content)
            model = model_file.load(path, shown_as=name)
    except OSError as error:
        raise InputError(
            phrase(
                "%(name)s could not be put in this machine’s temporary folder: %(reason)s.",
                name=name,
                reason=error.strerror,
            )
        ) from error
    saved_as, warning = talk.library.add(model, name.removesuffix(model_file.SUFFIX))
    return SavedModel(name=saved_as, warning=talk.language.said(warning))


def form(talk: Talk) -> str:
    return talk.templates.render("trainer/form.html", recipes=RECIPES, lists=BUNDLED_LISTS)


def models_list(talk: Talk) -> str:
    return talk.templates.render("trainer/models.html", library=talk.library)
