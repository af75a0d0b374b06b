"""Which program to run: a file that the user names, an edit that ships, or what a model needs."""

import os
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..phrases import phrase
from ..store.model import Model, ProgramInfo
from ..tracing.edits import EDITS, shipped_edit
from ..tracing.faults import ProgramError
from ..tracing.program import Program
from .reading import program_at
from .vetting import check_syntax


class Named(NamedTuple):
    name: str
    program: Program


def read_program(name_or_file: str | Path) -> Named:
    """Nothing in it is run yet."""
    path = Path(name_or_file)
    if str(name_or_file) in EDITS:
        return Named(path.name, shipped_edit(path.name))
    if not os.path.lexists(path):
        raise InputError(f"“{path}” is neither a file nor an edit that ships: {', '.join(EDITS)}.")
    program = program_at(path)
    try:
        check_syntax(program)
    except ProgramError as error:
        raise InputError(f"{path.name}: {error}") from error
    return Named(path.name, program)


def shipped_name(trained_with: ProgramInfo) -> str | None:
    """Of the edit that ships with that very code, whatever the user's copy was called.

    Failing that, the name will do: a later release may word gpt.py differently.
    """
    matches = (name for name in EDITS if shipped_edit(name).fingerprint == trained_with.fingerprint)
    return next(matches, trained_with.name if trained_with.name in EDITS else None)


def needed_by(model: Model) -> Named | None:
    """For when the user names no program. It fails if only they can supply it."""
    if model.trained_with and (name := shipped_name(model.trained_with)):
        return Named(name, shipped_edit(name))
    model.require_gpt_py()
    return None


def remark_on_mismatch(model: Model, given: Named) -> str:
    if not model.trained_with or model.trained_with.fingerprint == given.program.fingerprint:
        return ""
    return phrase(
        "The code of %(given)s is not that of %(trainer)s when it trained this model.",
        given=given.name,
        trainer=model.trained_with.name,
    )
