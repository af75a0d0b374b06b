"""Saving a run whose process is about to end, even if the place meant for it fails."""

import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from microgpt.errors import InputError
from microgpt.lists.bundled import bundled_fingerprints
from microgpt.store import model_file
from microgpt.store.files import write_new
from microgpt.store.model import Model

from .library import Library


def save_somewhere(model: Model, out: Path | None, names: Sequence[str], name: str = "") -> Path:
    """If `out` fails, the model is saved elsewhere, and the error says where."""
    if out is None:
        return _rescue(model, names, name or f"my-{Path(model.trained_on.name).stem}")
    try:
        write_new(out, model_file.to_bytes(model))
    except InputError as error:
        try:
            outcome = f"The model is saved as {_rescue(model, names, out.stem)} instead."
        except InputError as second:
            outcome = str(second)
        raise InputError(f"{error} {outcome}") from error
    return out


def _rescue(model: Model, names: Sequence[str], name: str) -> Path:
    library = Library()
    if not model.recipe.is_gpt2:  # the library holds only models of names
        is_bundled = model.trained_on.sha256 in bundled_fingerprints()
        saved_as, warning = library.add(model, name, () if is_bundled else names)
        if not warning:
            return library.storage.models()[saved_as]
    # Any of these may be on another disk than the one that is full.
    for folder in (lambda: library.storage.folder, Path.cwd, tempfile.mkdtemp):
        with suppress(InputError, OSError):
            path = Path(folder(), f"model-{secrets.token_hex(3)}{model_file.SUFFIX}")
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_new(path, model_file.to_bytes(model))
            return path
    raise InputError("Neither the data, the current nor the temporary folder can take the model.")
