"""Opens a lecture file, and draws whatever in it could fail, before a room is watching."""

from collections.abc import Iterator

from microgpt.errors import InputError
from microgpt.phrases import phrase

from ..rendering import documents
from ..rendering.catalogue import TEXT_CHAPTER
from ..rendering.frames import slide_frame
from ..rendering.lecture import Entry, OwnSlide
from ..rendering.state import as_query, model_fields
from ..rendering.talk import Talk
from .faults import Fault, LectureError
from .folder import Folder
from .lecture_file import LectureFile
from .own_slides import fault_in_code


def rehearsed(talk: Talk, folder: Folder) -> Talk:
    """The talk, giving the folder's lecture. A `LectureError` has every fault that was found."""
    file = LectureFile(talk.lecture.catalogue, folder)
    lecture = file.read()
    if lecture.entries:
        talk = talk.giving(lecture)
    for entry in lecture.entries:
        if entry.opens or isinstance(entry.slide, OwnSlide):
            file.faults += _faults(talk, entry, file)
    if file.faults:
        file.faults.sort(key=lambda f: (f.file != folder.lecture_file, f.file, f.line or 0))
        raise LectureError(file.faults)
    return talk


def _faults(talk: Talk, entry: Entry, file: LectureFile) -> list[Fault]:
    slide = entry.slide
    try:
        if misfits := [file.fault(entry.slug, *misfit) for misfit in _misfits(talk, entry)]:
            return misfits
        view = talk.view(slide, as_query(entry.opens))
        for wrapper in ("frame.html", documents.SECTION):
            slide_frame(talk.templates, entry, view, wrapper)
    except Exception as error:
        if isinstance(slide, OwnSlide) and slide.source is not None:
            return [fault_in_code(error, file.folder.path / slide.file)]
        if not isinstance(error, InputError):
            raise
        return [file.fault(entry.slug, "slide", str(error))]
    return []


def _misfits(talk: Talk, entry: Entry) -> Iterator[tuple[str, str]]:
    """(field, why) where the model lacks what a slide opens on. A link would take the nearest."""
    slide, query = entry.slide, as_query(entry.opens)
    for name in model_fields(slide.controls):
        try:
            talk.library.get(query.get(name))
        except InputError as error:
            yield name, str(error)
            return
    view = talk.view(slide, query)
    if "prefix" in query and view.problem:
        yield "prefix", phrase("Bad prefix: %(why)s", why=view.problem)
    drawn = slide.words and slide.words.figure if isinstance(slide, OwnSlide) else slide
    if drawn and drawn.chapter.name == TEXT_CHAPTER:
        return
    limits = {
        "head": view.config.n_head - 1,
        "layer": view.config.n_layer - 1,
        "detector": len(view.model.weights["layer0.mlp_fc1"]) - 1,
        "position": len(view.prefix),
        "step": view.trained.step,
    }
    for name, most in limits.items():
        if name in query and (getattr(view.state, name) or 0) > most:
            yield (
                name,
                phrase(
                    "Bad %(name)s: with “%(model)s” it is from 0 to %(most)s here.",
                    name=name,
                    model=view.model_name,
                    most=most,
                ),
            )
