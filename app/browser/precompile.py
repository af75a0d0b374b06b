"""Run once by the export, in the browser's own Python, so that no visitor compiles anything."""

import json
import marshal
import py_compile
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from .start import COMPILED_TEMPLATES, start

IMPORTED, STANDARD_LIBRARY = "imported.json", "python_stdlib.zip"
OURS = ("microgpt", "microgpt_talk")


def precompile(folder: str, out_folder: str) -> None:
    """Draws everything, and keeps the bytecode of each module and template that it took."""
    host, root, out = start(folder, lambda archive: None), Path(folder), Path(out_folder)
    from ..rendering.templates import compiled

    lecture = host.talk.lecture
    slugs = dict.fromkeys([*(entry.slug for entry in lecture.entries), *lecture.catalogue.slides])
    for url in [
        *(f"parts/slides/{slug}" for slug in slugs),
        *(f"parts/lab/{slug}" for slug in lecture.catalogue.benches),
        *(f"parts/questions/{chapter}" for chapter in lecture.catalogue.questions),
        "parts/read/tokenizer",
        "parts/code/listing",
        "parts/inspector?var=logits&cell=0",
    ]:
        if (reply := host.respond("GET", url)).status != 200:
            raise RuntimeError(f"{url}: {reply.text}")
    (root / COMPILED_TEMPLATES).write_bytes(marshal.dumps(compiled.code))

    files = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
    imported = [path for path in map(Path, sorted(files)) if path.is_relative_to(root)]
    (out / IMPORTED).write_text(json.dumps([str(path.relative_to(root)) for path in imported]))
    for path in imported:
        package = path.relative_to(root).parts[0]
        if path.suffix == ".py" and package != "lecture":
            # Slides show our source. For the libraries, bytecode takes its place.
            _compile(path, None if package in OURS else path.with_suffix(".pyc"), str(path))
    _compile_standard_library(files, out / STANDARD_LIBRARY)


def _compile_standard_library(imported: set[str], out: Path) -> None:
    [archive] = [path for path in sys.path if path.endswith(".zip")]
    source = Path(tempfile.mkdtemp(), "module.py")
    with ZipFile(archive) as before, ZipFile(out, "w", ZIP_DEFLATED) as after:
        for entry in before.infolist():
            content, full_name = before.read(entry), f"{archive}/{entry.filename}"
            if full_name in imported:
                source.write_bytes(content)
                content = _compile(source, source.with_suffix(".pyc"), full_name).read_bytes()
                entry.filename += "c"
            after.writestr(entry, content)


def _compile(source: Path, out: Path | None, shown_as: str) -> Path:
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    target = str(out) if out else None
    return Path(str(py_compile.compile(str(source), target, shown_as, True, 0, mode)))
