"""The languages that there are: English, and one for each catalogue in a folder."""

import re
from collections.abc import Callable
from pathlib import Path

from microgpt.phrases import phrase

from ..errors import UnknownNameError
from .language import ENGLISH, Language
from .tags import LONGEST_TAG, by_preference, nearest

HEADER_BYTES = 4096
OWN_NAME = re.compile(r'^"Language-Team: *([^<\\"]*)', re.MULTILINE)
READY_SUFFIX = ".language"  # a catalogue as plain data, which a site has beside its header


class Locales:
    def __init__(self, folder: Path) -> None:
        self._files = {path.stem: path for path in sorted(folder.glob("*.po"))}
        self._read = {ENGLISH.tag: ENGLISH}
        self.fetch: Callable[[Path], Path] = lambda path: path  # a site downloads it first
        self.names = {ENGLISH.tag: "English"}
        self.names |= {tag: _own_name(path) for tag, path in self._files.items()}
        self.tags = tuple(self.names)

    def __getitem__(self, asked: str) -> Language:
        if language := self.find(asked):
            return language
        choices = phrase("The languages are %(choices)s.", choices=", ".join(self.tags))
        raise UnknownNameError(
            phrase(
                "There is no language called “%(tag)s”. %(choices)s",
                tag=asked[:LONGEST_TAG],
                choices=choices,
            )
        )

    def find(self, asked: str) -> Language | None:
        tag = asked if asked in self.names else nearest(asked, self.tags)
        if tag and tag not in self._read:
            self._read[tag] = self._load(self._files[tag])
        return self._read[tag] if tag else None

    def preferred(self, accept_language: str) -> Language | None:
        return next(filter(None, map(self.find, by_preference(accept_language))), None)

    def _load(self, catalogue: Path) -> Language:
        if (ready := self.fetch(catalogue.with_suffix(READY_SUFFIX))).exists():
            return Language.from_json(ready.read_bytes())
        from .po_files import read_language  # English needs no Babel

        return read_language(catalogue)


def header_of(catalogue: Path) -> str:
    with catalogue.open(encoding="utf-8", errors="replace") as file:
        return file.read(HEADER_BYTES).partition("\n\n")[0]


def _own_name(catalogue: Path) -> str:
    found = OWN_NAME.search(header_of(catalogue))
    return (found and found[1].strip()) or catalogue.stem
