"""Writing a file so that no failure can leave half of one."""

import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError


@contextmanager
def drafted(folder: Path, content: bytes) -> Iterator[Path]:
    """A hidden file that holds all of `content`, for the caller to rename into place."""
    draft = folder / f".{secrets.token_hex(8)}.part"
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def sweep_drafts(folder: Path, pattern: str = ".*.part", seconds: float = 3600) -> None:
    """Removes what a kill left behind. A draft younger than `seconds` may be another process's."""
    for draft in folder.glob(pattern):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > seconds:
                draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    try:
        with drafted(path.parent, content) as draft:
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Could not save {path}: {error.strerror}.") from error


def write_new(path: Path, content: bytes) -> None:
    """Never replaces a file, even one that has appeared since `check_new`."""
    try:
        with drafted(path.parent, content) as draft:
            try:
                os.link(draft, path)  # unlike a rename, this fails if the name is taken
            except OSError:  # or if the disk has no links
                check_new(path)
                draft.replace(path)
    except OSError as error:
        raise InputError(f"Could not save {path}: {error.strerror}.") from error


def check_new(path: Path) -> None:
    """Before long work, so that a slip of the hand costs neither the work nor another file."""
    if not os.path.isdir(path.parent) or not os.access(path.parent, os.W_OK):  # noqa: PTH112
        raise InputError(f"Cannot save {path}: {path.parent} is not a folder open to writing.")
    try:
        found = path.stat()
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}.") from error
    if stat.S_ISDIR(found.st_mode):
        raise InputError(f"Cannot save {path}: it is a folder. Add a file name.")
    if found.st_size or not stat.S_ISREG(found.st_mode):
        raise InputError(f"{path} already exists. Delete it, or choose another name.")
