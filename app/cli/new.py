"""`microgpt-talk new`"""

import shlex
from argparse import Namespace
from importlib.resources import files
from pathlib import Path

from microgpt.errors import InputError
from microgpt.store.files import check_new, write_new
from microgpt.tracing.program import shipped_program

from .. import shipped
from .lectures import USUAL_FILE


def run(options: Namespace) -> None:
    {"lecture": new_lecture, "program": new_program}[options.what](options.path)


def new_program(file: Path) -> None:
    write_new(file, shipped_program().text.encode())
    print(f"Wrote {file}, a copy of gpt.py. Edit it, and the slides follow each save.")
    print(f"Run them on it with: microgpt-talk --program {shlex.quote(str(file))}")


def new_lecture(folder: Path) -> None:
    starter = files("microgpt_talk.lectures") / "starter"
    contents = {folder / file.name: file.read_bytes() for file in starter.iterdir()}
    contents[folder / USUAL_FILE] += _every_slide().encode()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for path in contents:
        check_new(path)
    for path, content in contents.items():
        write_new(path, content)
    print(f"Wrote {', '.join(sorted(path.name for path in contents))} in {folder}.")
    print(f"Give it with: microgpt-talk --lecture {shlex.quote(str(folder / USUAL_FILE))}")


def _every_slide() -> str:
    lines = ["", "# Every slide that you can name, with its usual minutes:"]
    for chapter, entries in shipped.lecture().chapters:
        lines += ["#", f"# {chapter.title}"]
        lines += [f"#   {e.slug:18} {e.minutes:<4g} {e.title}" for e in entries]
    return "\n".join([*lines, ""])
