"""What a URL can say: the state that slides share, and the controls that each slide adds."""

from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from microgpt.analysis.ablation import Edit
from microgpt.errors import InputError
from microgpt.recipes import MAX_TEMPERATURE

from .validation import describe

MOST_TYPED = 200
MOST_PROMPT_CHARACTERS = 4000

# One past the end of what a model has means the last one, so any link suits any model.
Index = Annotated[int, Field(ge=0, le=1_000_000)]

Setting = str | int | float | bool  # a field's value in a lecture file


class Trait(Enum):
    """What the page's script must know of a field. Put it in the field's `Annotated`."""

    OF_ONE_MODEL = "ofOneModel"  # it goes back to its default when the model changes
    OF_ONE_TEXT = "ofOneText"  # and this, when someone types
    NAMES_A_MODEL = "namesAModel"


class Query(BaseModel, frozen=True, allow_inf_nan=False):
    """Some fields of a query. It ignores the others."""

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> Self:
        try:
            return cls.model_validate(query)
        except ValidationError as error:
            raise InputError(describe(error.errors())) from error

    @classmethod
    def fields_with(cls, trait: Trait) -> list[str]:
        return [name for name, field in cls.model_fields.items() if trait in field.metadata]

    @model_validator(mode="before")
    @classmethod
    def blank_means_default(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Blank text is the exception: it asks for the first token."""
        may_be_empty = ("prefix", "prompt", "after")
        return {key: value for key, value in given.items() if value != "" or key in may_be_empty}


class Question(Query, frozen=True):
    """What is asked of a model."""

    model: Annotated[str | None, Trait.NAMES_A_MODEL] = Field(
        default=None, max_length=255, description="By default, the server's choice"
    )
    step: Annotated[Index | None, Trait.OF_ONE_MODEL] = Field(
        default=None, description="Use the last snapshot at or before this step"
    )
    prefix: str | None = Field(
        default=None, max_length=MOST_TYPED, description="The letters so far"
    )
    temperature: float = Field(
        default=1.0, ge=0, le=MAX_TEMPERATURE, description="0 picks the likeliest"
    )
    program: str | None = Field(
        default=None,
        max_length=255,
        description="An edit that ships, `original`, or the file that the command line gave",
    )


class State(Question, frozen=True):
    """What carries from slide to slide."""

    position: Annotated[Index | None, Trait.OF_ONE_TEXT] = None
    layer: Index = 0
    head: Annotated[Index | None, Trait.OF_ONE_MODEL] = None
    detector: Annotated[Index | None, Trait.OF_ONE_MODEL] = None
    seed: Index = 0
    prompt: str | None = Field(
        default=None, max_length=MOST_PROMPT_CHARACTERS, description="What a text model reads"
    )
    lecture: str | None = Field(
        default=None, description="One that ships, or the one that the command line gave"
    )


class SlideControls(Query, frozen=True):
    """What belongs to one slide. Its Python extends this, as `Controls`."""

    carried: ClassVar[tuple[str, ...]] = ()  # fields that go on to the next slide all the same

    stage: Annotated[Index | None, Trait.OF_ONE_MODEL, Trait.OF_ONE_TEXT] = Field(
        default=None, description="How far the figure's sequence has been played"
    )


class Alterations(Query, frozen=True):
    """Controls with these change the model itself, so only slides that say so take them."""

    off: str = Field(
        default="", max_length=1500, description="Parts to switch off: wpe,mlp0,head0.2"
    )
    edits: Annotated[str, Trait.OF_ONE_MODEL] = Field(
        default="", max_length=4000, description="matrix:cell:value, with commas"
    )

    @property
    def parts_off(self) -> tuple[str, ...]:
        return tuple(filter(None, self.off.split(",")))

    @property
    def weight_edits(self) -> tuple[Edit, ...]:
        return tuple(map(Edit.parse, filter(None, self.edits.split(","))))


class Trimming(Query, frozen=True):
    """Controls with these cut the long tail off before a draw."""

    top_k: Index = 0
    top_p: float = Field(default=1.0, gt=0, le=1)


@cache
def fields_by_trait(controls: type[SlideControls]) -> dict[str, list[str]]:
    """For a slide with these controls: which fields are shared, and which have each trait."""
    fields = {t.value: State.fields_with(t) + controls.fields_with(t) for t in Trait}
    return fields | {"shared": list(State.model_fields), "carried": list(controls.carried)}


def model_fields(controls: type[SlideControls]) -> list[str]:
    """The fields that name a model, on a slide with these controls."""
    return fields_by_trait(controls)[Trait.NAMES_A_MODEL.value]


def as_query(settings: Mapping[str, Setting]) -> dict[str, str]:
    return {name: str(value) for name, value in settings.items()}
