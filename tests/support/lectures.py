"""Lecture folders for tests."""

import shutil

from microgpt_talk import shipped
from microgpt_talk.lectures.folder import Folder
from microgpt_talk.lectures.rehearsal import rehearsed
from microgpt_talk.store.library import Library

from talks import DATA

SAVED = DATA / "lecture-format-1"


def copy_of_saved(folder):
    return shutil.copytree(SAVED, folder / "saved") / "lecture.toml"


def write(folder, slides, files=None):
    for name, text in (files or {}).items():
        (folder / name).write_text(text, "utf-8")
    (folder / "talk.toml").write_text(f"slides = [\n{slides}\n]\n", "utf-8")
    return folder / "talk.toml"


def opened(path, library=None):
    return rehearsed(shipped.talk(library or Library()), Folder(path))
