"""Models, and modules that few visits need, are downloaded when Python first reaches for them."""

import importlib
import io
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any
from zipfile import ZipFile

from microgpt.errors import InputError
from microgpt.phrases import phrase

Download = Callable[[str], Any]  # gives a JavaScript Uint8Array, or nothing


class LateFiles:
    """`archives` names the one that holds each module, and each file under `root`."""

    def __init__(self, root: Path, archives: Mapping[str, str], download: Download) -> None:
        self._root, self._archives, self._download = root, archives, download
        self._unpacked: set[str] = set()

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def fetch(self, path: Path) -> Path:
        if path.is_relative_to(self._root):
            self._unpack(path.relative_to(self._root).as_posix())
        return path

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if self._unpack(name) else None

    def _unpack(self, name: str) -> bool:
        archive = self._archives.get(name)
        if archive is None or archive in self._unpacked:
            return False
        if not (content := self._download(archive)):
            raise InputError(
                phrase("A part of the site could not be downloaded. Check the connection.")
            )
        ZipFile(io.BytesIO(content.to_bytes())).extractall(self._root)
        self._unpacked.add(archive)
        importlib.invalidate_caches()
        return True
