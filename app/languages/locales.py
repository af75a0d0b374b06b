"""The languages that there are: English, and one for each catalogue in a folder."""

from pathlib import Path

from microgpt.phrases import phrase

from ..errors import UnknownNameError
from .language import ENGLISH, Language


class Locales:
    def __init__(self, folder: Path) -> None:
        self._files = {path.stem: path for path in sorted(folder.glob("*.po"))}
        self._read = {ENGLISH.tag: ENGLISH}
        self.tags = [ENGLISH.tag, *self._files]

    def __getitem__(self, tag: str) -> Language:
        if tag not in self.tags:
            choices = phrase("The languages are %(choices)s.", choices=", ".join(self.tags))
            raise UnknownNameError(
                phrase(
                    "There is no language called “%(tag)s”. %(choices)s", tag=tag, choices=choices
                )
            )
        if tag not in self._read:
            from .po_files import read_language  # English needs no Babel

            self._read[tag] = read_language(self._files[tag])
        return self._read[tag]
