"""The Python that a site runs: the runtime, what every visit needs, and what may come late."""

import io
import json
import shutil
import tarfile
from collections import defaultdict
from importlib.resources import files
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from microgpt.store import model_file

from ...browser.precompile import IMPORTED, OURS, STANDARD_LIBRARY
from ...browser.start import LATE_INDEX
from .downloads import Downloads, program, run
from .folder import files_in, write

PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
PACKAGES = (*OURS, "microgpt_talk.slides", "microgpt_talk.templates")
NOT_OURS_TO_RUN = ("__pycache__", ".*", "cli", "export", "server", "starter", "static")
NOT_FOR_RUNNING = {"tests", "include", "f2py", "_pyinstaller", "_examples"}
SUFFIXES_NOT_FOR_RUNNING = (".pyi", ".pxd", ".a", ".c", ".typed", "linux-gnu.so")
MODULE_SUFFIXES = (".py", ".pyc", ".so")
DATA_SUFFIXES = (model_file.SUFFIX, ".npz")


def bundle(tree: Path, fetched: Downloads, first_model: str, scratch: Path) -> dict[str, bytes]:
    """The runtime's files by name. `tree` comes with the site's contents, and gains the code."""
    for package in PACKAGES:
        ignored = shutil.ignore_patterns(*NOT_OURS_TO_RUN)
        target = tree.joinpath(*package.split("."))
        shutil.copytree(str(files(package)), target, ignore=ignored, dirs_exist_ok=True)
    for wheel in fetched.wheels:
        with ZipFile(wheel) as archive:
            archive.extractall(tree, filter(_is_for_running, archive.namelist()))
    pyodide = scratch / "pyodide"
    with tarfile.open(fetched.pyodide) as package_file:
        for name in (*PYODIDE_FILES, STANDARD_LIBRARY):
            member = package_file.extractfile(f"package/{name}")
            assert member
            write(pyodide, name, member.read())

    script = Path(__file__).with_name("precompile.mjs")
    command = [program("node"), *map(str, (script, pyodide, tree, scratch))]
    run(command, "draw the slides in the browser’s Python", scratch)

    runtime = {name: (pyodide / name).read_bytes() for name in PYODIDE_FILES}
    runtime[STANDARD_LIBRARY] = (scratch / STANDARD_LIBRARY).read_bytes()
    imported = set(json.loads((scratch / IMPORTED).read_bytes()))
    return runtime | _archives(tree, imported, first_model)


def _is_for_running(name: str) -> bool:
    top, *rest = PurePosixPath(name).parts
    is_about_it = top.endswith(".dist-info") or NOT_FOR_RUNNING.intersection(rest)
    return not (is_about_it or name.endswith(SUFFIXES_NOT_FOR_RUNNING))


def _archives(tree: Path, imported: set[str], first_model: str) -> dict[str, bytes]:
    names = files_in(tree)
    compiled = {name.removesuffix("c") for name in names if name.endswith(".pyc")}
    in_use = {name.partition("/")[0] for name in imported}
    libraries = {name.partition("/")[0] for name in names if name.endswith("/__init__.py")}
    libraries -= {*OURS, "lecture"}
    groups, index = defaultdict(list), {}
    for name in (name for name in names if name not in compiled):
        path, archive = PurePosixPath(name), "first.zip"
        top, is_module = path.parts[0], path.suffix in MODULE_SUFFIXES
        if top in libraries and (top not in in_use or is_module):
            if name.removesuffix("c") not in imported:
                archive = f"late/{top}.zip"
                if is_module:
                    module = ".".join([*path.parent.parts, path.name.partition(".")[0]])
                    index[module.removesuffix(".__init__")] = archive
        elif path.suffix in DATA_SUFFIXES and top != "models" and path.stem != first_model:
            archive = index[name] = f"late/{path.name}.zip"
        groups[archive].append(name)
    write(tree, LATE_INDEX, json.dumps(index).encode())
    groups["first.zip"].append(LATE_INDEX)
    return {archive: _zipped(tree, members) for archive, members in groups.items()}


def _zipped(tree: Path, names: list[str]) -> bytes:
    """With no dates in it, so that the same files give the same bytes."""
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(ZipInfo(name), (tree / name).read_bytes(), ZIP_DEFLATED)
    return content.getvalue()
