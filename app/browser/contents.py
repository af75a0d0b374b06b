"""What one site holds: its lecture and its models. The export and the worker both open it here."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from microgpt.store import model_file
from microgpt.tracing.program import Program, shipped_program

from .. import shipped
from ..lectures.folder import Folder
from ..lectures.lecture_file import LectureFile
from ..rendering.talk import Talk
from ..store.library import Library
from .recorded_gpt2 import RecordedGpt2

FILE = "contents.json"


class Contents(BaseModel):
    """Its paths are from the folder that holds it."""

    lecture: str  # one that ships, or a file
    default_model: str
    models: dict[str, str]  # beyond those that ship
    text_model: str | None
    gpt2: str | None
    program: tuple[str, str] | None = None  # the name and the text of an edited one


def open_talk(
    root: Path, fetch: Callable[[Path], Path] = lambda path: path, lang: str = ""
) -> Talk:
    contents = Contents.model_validate_json((root / FILE).read_bytes())
    library = Library()
    for name, path in contents.models.items():
        library.offer(name, model_file.load(root / path))
    library.default = contents.default_model
    if contents.text_model:
        library.own_text_model = model_file.load(root / contents.text_model)
    recording = contents.gpt2
    library.gpt2 = RecordedGpt2((lambda: fetch(root / recording)) if recording else None)
    if contents.lecture in shipped.lectures():
        lecture = shipped.lecture(contents.lecture)
    else:
        lecture = LectureFile(shipped.catalogue(), Folder(root / contents.lecture)).read()
    talk = Talk(lecture, shipped_program(), library, lang=lang).giving(lecture)
    if contents.program:
        name, text = contents.program
        return replace(talk, program=Program(text), program_name=name)
    return talk
