"""What `--lecture` and `check` name: a lecture that ships, or a file."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from microgpt.errors import InputError

from .. import shipped
from ..lectures.folder import Folder
from ..rendering.talk import Talk

USUAL_FILE = "lecture.toml"


def with_lecture(talk: Talk, name: str, lang: str = "") -> tuple[Talk, Folder | None]:
    """The talk, giving that lecture, and the folder that it was read from."""
    if lang:
        talk = replace(talk, lang=talk.lecture.catalogue.languages[lang].tag)
    if name in shipped.lectures():
        return talk.giving(shipped.lecture(name)), None
    from ..lectures.rehearsal import rehearsed

    path = Path(name, USUAL_FILE) if os.path.isdir(name) else Path(name)  # noqa: PTH112
    if not os.path.exists(path):  # noqa: PTH110 (pathlib raises on a name that is too long)
        choices = ", ".join(shipped.lectures())
        raise InputError(f"“{path}” is neither a file nor a lecture. The lectures are {choices}.")
    folder = Folder(path)
    try:
        return rehearsed(talk, folder), folder
    finally:
        for remark in folder.remarks:
            print(remark, file=sys.stderr)
