"""The Python that a site runs: the runtime, what every visit needs, and what may come late."""

import gzip
import io
import json
import shutil
import tarfile
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from microgpt.store import model_file

from ...browser.precompile import NEEDED_FIRST, OURS, STANDARD_LIBRARY
from ...browser.start import LATE_INDEX, LATE_STANDARD_LIBRARY, TEMPLATE_SUFFIX
from ...languages.locales import READY_SUFFIX, Locales, header_of
from .downloads import Downloads, program, run
from .folder import files_in, write

PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
PACKAGES = (*OURS, "microgpt_talk.slides", "microgpt_talk.templates")
NOT_OURS_TO_RUN = ("__pycache__", ".*", "cli", "export", "server", "starter", "static")
NOT_FOR_RUNNING = {"tests", "include", "f2py", "_pyinstaller", "_examples"}
SUFFIXES_NOT_FOR_RUNNING = (".pyi", ".pxd", ".a", ".c", ".typed", "linux-gnu.so")
MODULE_SUFFIXES = (".py", ".pyc", ".so")
DATA_SUFFIXES = (model_file.SUFFIX, ".npz", TEMPLATE_SUFFIX, READY_SUFFIX)
FIRST = "first.gzip"  # hosts give a name that ends in .gz a meaning of their own


def bundle(
    tree: Path, fetched: Downloads, first_model: str, languages: Locales, scratch: Path
) -> dict[str, bytes]:
    """The runtime's files by name. `tree` comes with the site's contents, and gains the code."""
    for package in PACKAGES:
        ignored = shutil.ignore_patterns(*NOT_OURS_TO_RUN)
        target = tree.joinpath(*package.split("."))
        shutil.copytree(str(files(package)), target, ignore=ignored, dirs_exist_ok=True)
    _prepare_languages(tree / "microgpt_talk" / "slides" / "locales", languages)
    for wheel in fetched.wheels:
        with ZipFile(wheel) as archive:
            archive.extractall(tree, [name for name in archive.namelist() if _is_for_running(name)])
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
    needed = set(json.loads((scratch / NEEDED_FIRST).read_bytes()))
    needed.add(f"microgpt/store/shipped/{first_model}{model_file.SUFFIX}")
    return runtime | _archives(tree, needed)


def language_archive(tag: str) -> str:
    return f"late/{tag}{READY_SUFFIX}.zip"


def _prepare_languages(folder: Path, languages: Locales) -> None:
    """The browser has no Babel. Each catalogue keeps only its header, and its words come late."""
    for catalogue in folder.glob("*.po"):
        catalogue.with_suffix(READY_SUFFIX).write_bytes(languages[catalogue.stem].as_json())
        catalogue.write_text(header_of(catalogue), "utf-8")


def _is_for_running(name: str) -> bool:
    top, *rest = PurePosixPath(name).parts
    if top.endswith(".dist-info"):
        return rest == ["METADATA"]  # some libraries look up their own version
    return not (NOT_FOR_RUNNING.intersection(rest) or name.endswith(SUFFIXES_NOT_FOR_RUNNING))


def _archives(tree: Path, needed: set[str]) -> dict[str, bytes]:
    """What the first answer needs is in one. The rest has one a package, or one a file."""
    names = files_in(tree)
    replaced = {name.removesuffix("c") for name in names if name.endswith(".pyc")}
    in_use = {name.partition("/")[0] for name in needed}
    libraries = {name.partition("/")[0] for name in names if name.endswith("/__init__.py")}
    libraries = (libraries | {LATE_STANDARD_LIBRARY}) - {*OURS, "lecture"}
    late_packages = _our_packages(names) - _our_packages(needed)
    groups, index = defaultdict(list), {}
    for name in (name for name in names if name not in replaced):
        path, archive = PurePosixPath(name), FIRST
        top, is_module = path.parts[0], path.suffix in MODULE_SUFFIXES
        if needed.isdisjoint([name, str(path.with_suffix(".py"))]):
            if is_module and (package := ".".join(path.parts[:2])) in late_packages:
                archive = index[package] = f"late/{package}.zip"
            elif top in libraries and (is_module or top not in in_use):
                archive = f"late/{top}.zip"
                if is_module:
                    index[_module_at(path)] = archive
            elif path.suffix in DATA_SUFFIXES and top != "models":
                archive = index[name] = f"late/{path.name}.zip"
        groups[archive].append(name)
    write(tree, LATE_INDEX, json.dumps(index).encode())
    # Compressed as a whole it is smaller, and the browser unpacks it faster than Python would.
    first = gzip.compress(_zipped(tree, [*groups.pop(FIRST), LATE_INDEX], ZIP_STORED), mtime=0)
    late = {archive: _zipped(tree, members, ZIP_DEFLATED) for archive, members in groups.items()}
    return {FIRST: first, **late}


def _our_packages(names: Iterable[str]) -> set[str]:
    """Such as `microgpt.training`, for those whose `__init__.py` is among these files."""
    paths = (name.split("/") for name in names)
    return {".".join(p[:2]) for p in paths if p[0] in OURS and p[2:] == ["__init__.py"]}


def _module_at(path: PurePosixPath) -> str:
    dotted = ".".join([*path.parent.parts, path.name.partition(".")[0]])
    return dotted.removeprefix(f"{LATE_STANDARD_LIBRARY}.").removesuffix(".__init__")


def _zipped(tree: Path, names: list[str], method: int) -> bytes:
    """With no dates in it, so that the same files give the same bytes."""
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(ZipInfo(name), (tree / name).read_bytes(), method)
    return content.getvalue()
