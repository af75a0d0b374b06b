"""What the training dialog asks for, and what it is told."""

import tempfile
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from microgpt.analysis.examples import Examples
from microgpt.analysis.scores import Written
from microgpt.errors import InputError
from microgpt.lists.bundled import BUNDLED_LISTS
from microgpt.phrases import phrase
from microgpt.recipes import RECIPES, named_recipe
from microgpt.sampling.sampler import Sampler, write_names
from microgpt.store import model_file
from microgpt.store.model import Model
from microgpt.training.fine_tuning import Start
from microgpt.training.planning import choose_recipe

from ..drawing.curves import SAMPLES_SHOWN, progress
from ..rendering.state import Question
from ..rendering.talk import Talk
from .lists import Lists
from .runs import Run, Runs, Status, own_list

if TYPE_CHECKING:
    from microgpt.training.edited.edit import Edit

MAX_MODEL_BYTES = 250_000_000

Text = Annotated[str, Field(max_length=255)]


TryFirst = Callable[[Hashable, Callable[[Talk], object]], None]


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
    program: Text = Field(
        default="",
        description="An edit that ships, or `original`. By default the command line’s program, "
        "or else the one that trained the model in `from`",
    )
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


def edit_named(talk: Talk, name: str | None) -> "Edit | None":
    if not (program := talk.program_named(name)).is_edited:
        return None
    from microgpt.training.edited.edit import Edit

    return Edit(name or talk.program_name, program)


def start_as_asked(talk: Talk, trainer: Runs, lists: Lists, asked: RunRequest) -> Run:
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
    settings = asked.model_dump(exclude={"list", "recipe", "name", "start", "program"})
    question = Question(model=asked.start, program=asked.program)
    edit = edit_named(talk, (talk.with_its_program(question) if start else question).program)
    recipe = choose_recipe(asked.recipe, settings, examples.names, start, edit)
    is_bundled = list_name in BUNDLED_LISTS.values()
    name = asked.name or f"my-{recipe.name if is_bundled else Path(list_name).stem}"
    if edit and not asked.name:
        name = Path(edit.name).stem if is_bundled else f"{name}-{Path(edit.name).stem}"
    return trainer.start(examples, recipe, list_name, name, start, edit)


def report_on(talk: Talk, run: Run, try_first: TryFirst | None = None) -> RunReport:
    """`try_first` may refuse to let an edited program write its names here."""
    status, losses, model = run.status, run.losses[:], run.so_far
    figure, trouble = None, ""
    try:
        if model and losses:
            if run.edit and try_first:
                try_first((run.started, model.step), partial(_write_samples, model, run.edit))
            figure = progress(_in_its_programs_hands(model, run.edit), run.examples, losses)
    except InputError as error:  # an edited `sample` may fail, while training goes on
        trouble = error.args[0]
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
        html=talk.templates.render(
            "trainer/run.html", run=run, status=status, fig=figure, trouble=trouble
        ),
    )


def _write_samples(model: Model, edit: "Edit", _: Talk) -> None:
    write_names(_in_its_programs_hands(model, edit), [""] * SAMPLES_SHOWN, Sampler())


def _in_its_programs_hands(model: Model, edit: "Edit | None") -> Model:
    if not edit:
        return model
    from microgpt.edited.model import run_by

    return run_by(model, edit.program)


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


def form(talk: Talk, query: Mapping[str, str]) -> str:
    """For the program that the slides run on, with this query."""
    question = Question.parse(query)
    with suppress(InputError):  # the dialog is the way to a model that does open
        question = talk.with_its_program(question)
    edit, recipes, remarks = edit_named(talk, question.program), RECIPES, []
    if edit:
        try:
            offered = {"": edit.quick_recipe} | RECIPES
            recipes = {name: edit.applied_to(recipe) for name, recipe in offered.items()}
            remarks = edit.remarks
        except InputError as error:
            remarks = [error.args[0]]
    return talk.templates.render(
        "trainer/form.html",
        recipes=recipes,
        lists=BUNDLED_LISTS,
        edit=edit,
        program=question.program or "",
        remarks=remarks,
    )


def models_list(talk: Talk) -> str:
    return talk.templates.render("trainer/models.html", library=talk.library)
