"""Opening the model that a command names."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from microgpt.api import LanguageModel
from microgpt.edited.reading import OWN_FILE, program_at

from ..store.library import Library


def open_model(name_or_file: str, program: Path | None = None) -> LanguageModel:
    """As `microgpt.load` does, but it also knows the data folder's models and lists."""
    library = Library(name_or_file)
    model = library.text_model if library.opened_a_text_model else library.get(None)
    names = library.list_with(model.trained_on.sha256) or ()
    opened = LanguageModel(model, Path(name_or_file).stem, names)
    return opened.run_by(program, partial(print, file=sys.stderr))


def program_in(options: Namespace) -> Path | None:
    """Without --program it is the package's own gpt.py, if someone has edited that."""
    given: Path | None = options.program
    return given or (OWN_FILE if program_at(OWN_FILE).is_edited else None)
