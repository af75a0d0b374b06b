"""Run once by the export, in the browser's own Python, so that no visitor compiles anything."""

import json
import py_compile
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZIP_DEFLATED, ZipFile

from .start import LATE_STANDARD_LIBRARY, compiled_template, start

if TYPE_CHECKING:
    from .host import Host

NEEDED_FIRST, STANDARD_LIBRARY = "needed-first.json", "python_stdlib.zip"
OURS = ("microgpt", "microgpt_talk")
WITHOUT_DOCSTRINGS = 2


def precompile(folder: str, out_folder: str) -> None:
    """Draws everything, and keeps the bytecode of each module and template that it took."""
    host, root, out = start(folder, lambda archive: None), Path(folder), Path(out_folder)
    from ..rendering.templates import compiled

    _ask(host, "GET", "parts/slides/one-job")
    first, first_templates = _imported(), list(compiled.code)
    _use_everything(host)
    ever = _imported()
    for key, code in compiled.code.items():
        compiled_template(root, key).parent.mkdir(exist_ok=True)
        compiled_template(root, key).write_bytes(code)
    needed = [*map(Path, first), *(compiled_template(root, key) for key in first_templates)]
    names = [str(path.relative_to(root)) for path in needed if path.is_relative_to(root)]
    (out / NEEDED_FIRST).write_text(json.dumps(names))

    for path in map(Path, ever):
        if path.suffix == ".py" and path.is_relative_to(root):
            package = path.relative_to(root).parts[0]
            if package in OURS:  # slides show their source, so it stays
                _compile(path, None, str(path), 0)
            elif package != "lecture":
                _compile(path, path.with_suffix(".pyc"), str(path), WITHOUT_DOCSTRINGS)
    _split_standard_library(first, ever, out / STANDARD_LIBRARY, root / LATE_STANDARD_LIBRARY)


def _use_everything(host: "Host") -> None:
    lecture = host.talk.lecture
    slugs = dict.fromkeys([*(entry.slug for entry in lecture.entries), *lecture.catalogue.slides])
    for url in [
        *(f"parts/slides/{slug}" for slug in slugs),
        *(f"parts/lab/{slug}" for slug in lecture.catalogue.benches),
        *(f"parts/questions/{chapter}" for chapter in lecture.catalogue.questions),
        *("parts/read/tokenizer", "parts/code/listing", "parts/inspector?var=logits&cell=0"),
        *("parts/trainer", "parts/trainer/models"),
    ]:
        _ask(host, "GET", url)
    code = host.talk.program.text.encode()
    _ask(host, "POST", "api/program/check?exercise=dot", code)
    _ask(host, "POST", "api/lists", b"emma\nava")
    _ask(host, "POST", "api/run", b'{"recipe": "gist", "steps": 2}')
    while host.training.trainer.take_a_turn():
        pass
    _ask(host, "GET", "api/run/events")


def _ask(host: "Host", method: str, url: str, body: bytes = b"") -> None:
    if (reply := host.respond(method, url, body)).status != 200:
        raise RuntimeError(f"{url}: {reply.text}")


def _imported() -> set[str]:
    return {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}


def _split_standard_library(first: set[str], ever: set[str], out: Path, late: Path) -> None:
    """A package's modules are looked for beside it, so all but `encodings` stay whole."""
    [archive] = [path for path in sys.path if path.endswith(".zip")]
    in_use = {name.removeprefix(f"{archive}/").partition("/")[0] for name in first}
    source = Path(tempfile.mkdtemp(), "module.py")
    with ZipFile(archive) as before, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=9) as after:
        for entry in before.infolist():
            content, full_name = before.read(entry), f"{archive}/{entry.filename}"
            top = entry.filename.partition("/")[0]
            if full_name in ever:
                source.write_bytes(content)
                level = 0 if "pyodide" in top else WITHOUT_DOCSTRINGS  # Pyodide reads its own
                content = _compile(source, source.with_suffix(".pyc"), full_name, level)
                entry.filename += "c"
            is_rare_encoding = top == "encodings" and entry.filename.endswith(".py")
            if (top in in_use and not is_rare_encoding) or entry.filename.startswith(
                "site-packages"
            ):
                after.writestr(entry, content)
            elif not entry.is_dir():
                (late / entry.filename).parent.mkdir(parents=True, exist_ok=True)
                (late / entry.filename).write_bytes(content)


def _compile(source: Path, out: Path | None, shown_as: str, optimize: int) -> bytes:
    mode, target = py_compile.PycInvalidationMode.UNCHECKED_HASH, str(out) if out else None
    written = py_compile.compile(str(source), target, shown_as, True, optimize, mode)
    return Path(str(written)).read_bytes()
