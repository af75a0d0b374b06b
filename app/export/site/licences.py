"""The terms of everything that a site hands to its visitors."""

import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

from ..html import FONT_FOLDERS
from .downloads import PYODIDE_VERSION, Downloads

TERMS = ("LICENSE", "LICENCE", "COPYING", "NOTICE")
PYODIDE = f"""Pyodide {PYODIDE_VERSION} is under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
Its source is at https://github.com/pyodide/pyodide
It holds CPython, under the Python Software Foundation License: https://docs.python.org/3/license.html
The one change here is that some modules of the standard library are compiled to bytecode.
"""


def licences(fetched: Downloads) -> Iterator[tuple[str, bytes]]:
    yield "licences/pyodide.txt", PYODIDE.encode()
    if (python := Path(sysconfig.get_path("stdlib"), "LICENSE.txt")).is_file():
        yield "licences/python.txt", python.read_bytes()
    # In a clone, an egg-info folder without the licence can come before the installed one.
    installed = (
        found.read_text("licenses/LICENSE") for found in distributions(name="microgpt-talk")
    )
    if ours := next(filter(None, installed), None):
        yield "licences/microgpt-talk.txt", ours.encode()
    for kind, package in FONT_FOLDERS.items():
        yield f"licences/ibm-plex-{kind}.txt", (files(package) / "LICENSE").read_bytes()
    for wheel in fetched.wheels:
        with ZipFile(wheel) as archive:
            found = [name for name in archive.namelist() if ".dist-info/" in name]
            terms = [
                n for n in found if Path(n).name.upper().startswith(TERMS) or "/licenses/" in n
            ]
            terms = [name for name in terms if not name.endswith("/")]
            terms = terms or [name for name in found if name.endswith("/METADATA")]
            library = found[0].partition(".dist-info")[0]
            yield f"licences/{library}.txt", b"\n\n".join(map(archive.read, terms))
