"""Everything that a slide's URL can say. The server keeps nothing else about a viewer."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, model_validator

from microgpt.analysis.ablation import Edit
from microgpt.recipes import MAX_TEMPERATURE

MOST_TYPED = 200
MOST_PROMPT_CHARACTERS = 4000
TOY_LIMIT = 9
LOUDEST = 2

Index = Annotated[int, Field(ge=0, le=1_000_000)]
ToyNumber = Annotated[float, Field(ge=-TOY_LIMIT, le=TOY_LIMIT)]


class Question(BaseModel, frozen=True, allow_inf_nan=False):
    """What is asked of a model."""

    model: str | None = Field(
        default=None, max_length=255, description="By default, the server's choice"
    )
    step: Index | None = Field(
        default=None, description="Use the last snapshot at or before this step"
    )
    prefix: str | None = Field(
        default=None, max_length=MOST_TYPED, description="The letters so far"
    )
    temperature: float = Field(
        default=1.0, ge=0, le=MAX_TEMPERATURE, description="0 picks the likeliest"
    )

    off: str = Field(
        default="", max_length=1500, description="Parts to switch off: wpe,mlp0,head0.2"
    )
    edits: str = Field(default="", max_length=4000, description="matrix:cell:value, with commas")

    @property
    def parts_off(self) -> tuple[str, ...]:
        return tuple(filter(None, self.off.split(",")))

    @property
    def weight_edits(self) -> tuple[Edit, ...]:
        return tuple(map(Edit.parse, filter(None, self.edits.split(","))))

    @model_validator(mode="before")
    @classmethod
    def blank_means_default(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Blank text is the exception: it asks for the first token."""
        may_be_empty = ("prefix", "prompt", "after")
        return {key: value for key, value in given.items() if value != "" or key in may_be_empty}


class State(Question, frozen=True):
    """An index past the end of what a model has means the last one, so any link suits any model."""

    position: Index | None = None
    layer: Index = 0
    head: Index | None = None
    detector: Index | None = None
    matrix: str | None = Field(default=None, max_length=20)
    row: Index | None = None
    column: Index | None = None
    place: Index | None = None
    stage: Index | None = Field(
        default=None, description="How far a figure's sequence has been played"
    )
    seed: Index = 0
    top_k: Index = 0
    top_p: float = Field(default=1.0, gt=0, le=1)
    loudness: float = Field(default=LOUDEST, ge=0.1, le=LOUDEST)
    w: ToyNumber = 2
    x: ToyNumber = 3
    c: ToyNumber = 1
    on_paper: bool = Field(default=False, description="Show what a click would uncover")
    prompt: str | None = Field(default=None, max_length=MOST_PROMPT_CHARACTERS)
    dropout: float = Field(default=0, ge=0, le=0.9)
    layers: int | None = Field(default=None, ge=1, le=999)
    width: int | None = Field(default=None, ge=1, le=99_999)
    context: int | None = Field(default=None, ge=1, le=9_999_999)
    vocabulary: int | None = Field(default=None, ge=1, le=999_999)
    other: str | None = Field(default=None, max_length=255, description="A model to compare with")
    expression: str = Field(default="(a * b + relu(c)) ** 2 / a", max_length=MOST_TYPED)
    given: str = Field(default="a = 2, b = -3, c = 10", max_length=MOST_TYPED)
