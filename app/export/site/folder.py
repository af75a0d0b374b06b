"""Puts a finished site in place. It replaces an earlier export's files, and no others."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from microgpt.errors import InputError

RECEIPT = ".microgpt-talk-site"  # lists what an export wrote
LITTER = (".DS_Store", "Thumbs.db")


def files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def write(folder: Path, name: str, content: bytes) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)


def check_replaceable(folder: Path) -> list[str]:
    """Gives what was put beside an earlier export, such as CNAME or .git, and is to stay."""
    try:
        if not folder.exists():
            return []
        present = [path.name for path in folder.iterdir() if path.name not in LITTER]
        if present and RECEIPT not in present:
            raise InputError(f"{folder} is not an earlier export. Choose a new or an empty folder.")
        if not present:
            return []
        written = {RECEIPT, *(folder / RECEIPT).read_text("utf-8", "replace").splitlines()}
        ours = {name.partition("/")[0] for name in written}
        for top in ours.intersection(present):
            for path in (folder / top / name for name in files_in(folder / top)):
                if path.relative_to(folder).as_posix() not in written and path.name not in LITTER:
                    raise InputError(f"{path} is not from an export, and would be lost. Move it.")
        return [name for name in present if name not in ours]
    except OSError as error:
        raise InputError(f"Cannot save a site in {folder}: {error.strerror}.") from error


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, which takes the place of `folder` if all goes well."""
    place = Path(os.path.realpath(folder))
    draft, old = (place.parent / f".{secrets.token_hex(4)}.{kind}" for kind in ("part", "old"))
    try:
        draft.mkdir(parents=True)
        try:
            yield draft
            (draft / RECEIPT).write_text("\n".join(files_in(draft)), "utf-8")
            kept = check_replaceable(folder)
            if taken := [name for name in kept if (draft / name).exists()]:
                raise InputError(f"{folder / taken[0]} is in the site’s way. Move it.")
            moves = [(place, old)] if place.exists() else []
            _move_all([*moves, (draft, place), *((old / name, place / name) for name in kept)])
            shutil.rmtree(old, ignore_errors=True)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise InputError(f"Could not save the site in {folder}: {error.strerror}.") from error


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
