"""A model as one safetensors file. docs/model-files.md describes the format."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, Field, ValidationError

from ..arrays.batches import SEPARATOR
from ..arrays.parameters import Array, shapes
from ..errors import InputError
from ..phrases import phrase
from ..recipes import RECIPES, Recipe
from .files import write_whole
from .model import Ancestor, ListInfo, Model, ProgramInfo, Snapshot

FORMAT_VERSION = 1
EDITED_FORMAT_VERSION = 2  # so that a release which knows only gpt.py refuses the file
METADATA_KEY = "microgpt-talk"
SUFFIX = ".safetensors"
SHIPPED = tuple(RECIPES)
LARGEST_WEIGHT = 1e12  # far past any trained model, and too small to overflow a forward pass


class Versioned(BaseModel):
    format_version: int


class Metadata(Versioned, allow_inf_nan=False):
    recipe: Recipe
    uchars: list[Annotated[str, Field(min_length=1, max_length=1)]] = Field(min_length=1)
    trained_on: ListInfo
    snapshot_steps: list[int] = Field(min_length=1)
    held_out_losses: list[float | None]
    ancestors: tuple[Ancestor, ...] = ()


class EditedMetadata(Metadata):
    """Of a model that an edited program trained, whose `init` may have made any matrices."""

    trained_with: ProgramInfo
    shapes: dict[str, tuple[int, ...]] = Field(min_length=1)
    unedited_losses: list[float | None]


FORMATS: dict[int, type[Metadata]] = {
    FORMAT_VERSION: Metadata,
    EDITED_FORMAT_VERSION: EditedMetadata,
}


def to_bytes(model: Model) -> bytes:
    metadata = Metadata(
        format_version=FORMAT_VERSION,
        recipe=model.recipe,
        uchars=model.uchars,
        trained_on=model.trained_on,
        snapshot_steps=[snapshot.step for snapshot in model.snapshots],
        held_out_losses=[snapshot.held_out_loss for snapshot in model.snapshots],
        ancestors=model.ancestors,
    )
    if model.trained_with:
        metadata.format_version = EDITED_FORMAT_VERSION
        metadata = EditedMetadata(
            **vars(metadata),
            trained_with=model.trained_with,
            shapes={name: matrix.shape for name, matrix in model.weights.items()},
            unedited_losses=[snapshot.unedited_loss for snapshot in model.snapshots],
        )
    tensors = {"losses": model.losses}
    for snapshot in model.snapshots:
        prefix = _tensor_prefix(snapshot.step, model.step)
        tensors |= {prefix + name: matrix for name, matrix in snapshot.weights.items()}
    text = metadata.model_dump_json(exclude=None if model.ancestors else {"ancestors"})
    return safetensors.numpy.save(tensors, {METADATA_KEY: text})


def save(model: Model, path: Path) -> None:
    write_whole(path, to_bytes(model))


def load(path: Path, shown_as: str = "") -> Model:
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            metadata = _read_metadata((file.metadata() or {}).get(METADATA_KEY))
            return _assemble(metadata, {name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (safetensors.SafetensorError, TypeError, AttributeError) as error:  # or an odd dtype
        reason: str = phrase(
            "it is damaged, or is not a safetensors file (%(error)s)", error=str(error)
        )
    except (OSError, InputError) as error:
        reason = str(error)
    raise InputError(
        phrase(
            "%(file)s cannot be opened as a model: %(reason)s.",
            file=shown_as or path.name,
            reason=reason,
        )
    )


@cache
def shipped(name: str) -> Model:
    return load(Path(str(files("microgpt.store") / "shipped" / f"{name}{SUFFIX}")))


def _tensor_prefix(step: int, last_step: int) -> str:
    return "" if step == last_step else f"step{step}."


def _read_metadata(text: str | None) -> Metadata:
    if text is None:
        raise InputError(phrase("another program made it"))
    try:
        version = Versioned.model_validate_json(text).format_version
        if version not in FORMATS:
            raise InputError(
                phrase(
                    "it is in format %(version)s, which needs a newer microgpt-talk",
                    version=version,
                )
            )
        metadata = FORMATS[version].model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "metadata"
        raise InputError(
            phrase("its settings are damaged (%(where)s: %(why)s)", where=where, why=first["msg"])
        ) from error
    steps = metadata.snapshot_steps
    if metadata.uchars != sorted(set(metadata.uchars) - {SEPARATOR}):
        raise InputError(phrase("its letters are out of order or repeated"))
    if not re.fullmatch("[0-9a-f]{64}", metadata.trained_on.sha256):  # it becomes a file name
        raise InputError(phrase("the hash of its list is damaged"))
    if (
        steps != sorted(set(steps))
        or len(steps) != len(metadata.held_out_losses)
        or (isinstance(metadata, EditedMetadata) and len(steps) != len(metadata.unedited_losses))
        or steps[0] < 0
        or not 0 < steps[-1] <= metadata.recipe.config.num_steps
    ):
        raise InputError(phrase("its list of snapshots is damaged"))
    if isinstance(metadata, EditedMetadata) and metadata.recipe.is_gpt2:
        raise InputError(phrase("another program made it"))
    return metadata


def _assemble(metadata: Metadata, tensors: dict[str, Array]) -> Model:
    def take(name: str, shape: tuple[int, ...]) -> Array:
        if name not in tensors or tensors[name].shape != shape:
            raise InputError(phrase("%(name)s is missing or has the wrong shape", name=name))
        if tensors[name].dtype.kind != "f" or not (np.abs(tensors[name]) < LARGEST_WEIGHT).all():
            raise InputError(
                phrase("%(name)s holds values that are not ordinary numbers", name=name)
            )
        return tensors[name]

    recipe = metadata.recipe
    if isinstance(metadata, EditedMetadata):
        table, program, unedited = metadata.shapes, metadata.trained_with, metadata.unedited_losses
    else:
        table = shapes(recipe.config, len(metadata.uchars) + (not recipe.is_gpt2), recipe.is_gpt2)
        program, unedited = None, [None] * len(metadata.snapshot_steps)
    last_step = metadata.snapshot_steps[-1]
    snapshots = []
    for step, *scores in zip(
        metadata.snapshot_steps, metadata.held_out_losses, unedited, strict=True
    ):
        prefix = _tensor_prefix(step, last_step)
        weights = {name: take(prefix + name, shape) for name, shape in table.items()}
        snapshots.append(Snapshot(step, weights, *scores))
    losses = take("losses", (last_step,))
    return Model(
        recipe, metadata.uchars, metadata.trained_on, losses, snapshots, metadata.ancestors, program
    )
