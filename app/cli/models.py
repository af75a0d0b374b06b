"""Opening the model that a command names."""

from pathlib import Path

from microgpt.api import LanguageModel

from ..store.library import Library


def open_model(name_or_file: str) -> LanguageModel:
    """As `microgpt.load` does, but it also knows the data folder's models and lists."""
    library = Library(name_or_file)
    model = library.text_model if library.opened_a_text_model else library.get(None)
    names = library.list_with(model.trained_on.sha256) or ()
    return LanguageModel(model, Path(name_or_file).stem, names)
