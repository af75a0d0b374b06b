"""The user's data folder: the models that they trained, and the lists that those learned from."""

import os
import re
import time
import unicodedata
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from stat import S_ISREG

from platformdirs import user_cache_path, user_data_path

from microgpt.errors import InputError
from microgpt.lists.bundled import fingerprint
from microgpt.phrases import phrase
from microgpt.store import model_file
from microgpt.store.files import drafted, sweep_drafts
from microgpt.store.model import Model

LONGEST_NAME = 40
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]")
JOINERS = "\u200c\u200d"  # part of the spelling, in Persian and in Indic scripts
SAVE_SECONDS = 60  # anything younger may belong to a save that another server is making
LONGEST_HEADER = 10_000_000


def tidy_name(wanted: str) -> str:
    """Safe as a file name, in a URL and in a header."""
    spelled = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" or letter in JOINERS else " "
        for letter in unicodedata.normalize("NFC", wanted.lower())
    )
    words = [word for word in spelled.split() if any(map(str.isalnum, word))]
    name = "-".join(words)[:LONGEST_NAME].strip("-") or "model"
    return f"{name}-model" if WINDOWS_DEVICE.fullmatch(name) else name


def printable(text: str) -> str:
    """Python keeps a file name's bytes that are not UTF-8 as surrogates, which no page takes."""
    escaped = text.encode(errors="backslashreplace").decode().replace("\\udc", "\\x")
    return text if escaped == text else escaped  # so that a phrase stays one


def cache_folder() -> Path:
    """For what can be fetched or worked out again."""
    return Path(os.environ.get("MICROGPT_TALK_CACHE") or user_cache_path("microgpt-talk"))


class Storage:
    """Nothing is remembered about the folder, so two servers can share it."""

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("MICROGPT_TALK_DATA") or user_data_path("microgpt-talk"))

    def models(self) -> dict[str, Path]:
        found = {}
        with suppress(OSError):
            for path in self._model_paths():
                # An empty file is a name that a save has claimed and not yet filled.
                with suppress(OSError):
                    if path.is_file() and path.stat().st_size:
                        found[printable(path.stem)] = path
        return found

    def open(self, path: Path) -> Model:
        try:
            stat = path.stat()
        except OSError as error:
            raise InputError(
                phrase(
                    "%(name)s cannot be opened: %(reason)s.", name=path.name, reason=error.strerror
                )
            ) from error
        return _open(path, stat.st_mtime_ns, stat.st_size)

    def save(self, model: Model, wanted: str, taken: Sequence[str], names: Sequence[str]) -> str:
        """Returns the name that it got, which no other model has."""
        self.sweep()
        try:
            with ExitStack() as undo:
                for kind in ("models", "lists"):
                    (self.folder / kind).mkdir(mode=0o700, parents=True, exist_ok=True)
                if names:
                    list_path = self._list_path(fingerprint(names))
                    if not list_path.exists():
                        undo.callback(self._drop_unused, {list_path.stem})
                    with drafted(self.folder / "lists", "\n".join(names).encode()) as draft:
                        draft.replace(list_path)
                with drafted(self.folder / "models", model_file.to_bytes(model)) as draft:
                    path = self._claim(wanted, taken)
                    undo.callback(path.unlink)
                    draft.replace(path)
                undo.pop_all()
        except OSError as error:
            raise InputError(
                printable(
                    phrase(
                        "It could not be saved in %(folder)s: %(reason)s.",
                        folder=self.folder,
                        reason=error.strerror,
                    )
                )
            ) from error
        return path.stem

    def delete(self, path: Path) -> None:
        """Its lists go too, unless another model learned from them."""
        its_lists: set[str] = set()
        with suppress(OSError):
            its_lists = _lists_named_in(path)
        try:
            path.unlink(missing_ok=True)
            self._drop_unused(its_lists)
        except OSError as error:
            raise InputError(
                phrase(
                    "%(name)s could not be deleted: %(reason)s.",
                    name=path.stem,
                    reason=error.strerror,
                )
            ) from error

    def sweep(self) -> None:
        """Removes what a kill left behind: drafts, and lists that no model learned from."""
        for kind in ("models", "lists"):
            with suppress(OSError):
                sweep_drafts(self.folder / kind, seconds=SAVE_SECONDS)
        # A model that is out of reach for now may need any of them, so an error ends the sweep.
        with suppress(OSError):
            in_use = {sha256 for path in self._model_paths() for sha256 in _lists_named_in(path)}
            for path in (self.folder / "lists").glob("[0-9a-f]" * 64 + ".txt"):
                if path.stem not in in_use and time.time() - path.lstat().st_mtime > SAVE_SECONDS:
                    path.unlink()

    def list_with(self, sha256: str) -> tuple[str, ...] | None:
        path = self._list_path(sha256)
        with suppress(OSError, UnicodeError):
            if path.is_file():
                names = tuple(path.read_bytes().decode().split("\n"))
                if fingerprint(names) == sha256:
                    return names
        return None

    def _model_paths(self) -> list[Path]:
        """Hidden files are passed over: macOS puts a `._` twin beside each file that it copies."""
        folder = self.folder / "models"
        return [
            folder / name
            for name in sorted(os.listdir(folder))  # noqa: PTH208
            if name.endswith(model_file.SUFFIX) and not name.startswith(".")
        ]

    def _claim(self, wanted: str, taken: Sequence[str]) -> Path:
        for name in (wanted if n == 1 else f"{wanted}-{n}" for n in count(1)):
            path = self.folder / "models" / f"{name}{model_file.SUFFIX}"
            if name not in taken:
                with suppress(FileExistsError):
                    path.touch(exist_ok=False)
                    break
        return path

    def _drop_unused(self, lists: set[str]) -> None:
        for path in self.models().values():
            with suppress(OSError):
                lists = lists - _lists_named_in(path)
        for sha256 in lists:
            self._list_path(sha256).unlink(missing_ok=True)

    def _list_path(self, sha256: str) -> Path:
        return self.folder / "lists" / f"{sha256}.txt"


def _lists_named_in(path: Path) -> set[str]:
    """Every hash in its header, so that a damaged model, or a newer one, also keeps its lists."""
    if not S_ISREG(path.stat().st_mode):
        return set()
    with path.open("rb") as file:
        header = file.read(min(int.from_bytes(file.read(8), "little"), LONGEST_HEADER))
    return set(re.findall("[0-9a-f]{64}", header.decode("latin-1")))


@lru_cache(maxsize=8)
def _open(path: Path, modified: int, size: int) -> Model:
    return model_file.load(path)
