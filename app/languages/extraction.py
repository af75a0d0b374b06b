"""Finds every message in the source, and brings the catalogues up to date with it.

python -m microgpt_talk.languages.extraction [NEW_TAG]
"""

import sys
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.pofile import write_po

from microgpt.phrases import Phrase, from_data

from .po_files import locale_of, read_catalog

TREES = {
    "slides": "microgpt_talk.slides",
    "templates": "microgpt_talk.templates",
    "app": "microgpt_talk",
    "microgpt": "microgpt",
}
LOCALES = Path(str(files(TREES["slides"]))) / "locales"
IN_PYTHON: dict[str, Any] = {"phrase": None, "counted": (1, 2)}
JINJA = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}
FOR_TRANSLATORS = ("Translators:",)


def template() -> Catalog:
    """Every message, with the files that it is in."""
    catalog = Catalog()
    for name, path in _sources():
        method, keywords = "python", IN_PYTHON
        if path.suffix == ".html":
            method, keywords = "jinja2.ext:babel_extract", dict(DEFAULT_KEYWORDS)
        found = extract_from_file(method, path, keywords, FOR_TRANSLATORS, JINJA, True)
        for line, message, comments, context in found:
            catalog.add(message, None, [(name, line)], auto_comments=comments, context=context)
    for path, text, comment in _in_data():
        name = f"slides/{path.relative_to(LOCALES.parent).as_posix()}"
        comments = [comment] if comment else []
        catalog.add(
            text.message, None, [(name, 1)], auto_comments=comments, context=text.context or None
        )
    return catalog


def update(path: Path, messages: Catalog) -> None:
    catalog = read_catalog(path) if path.exists() else _new_catalog(path)
    catalog.update(messages, no_fuzzy_matching=True, update_creation_date=False)
    write(path, catalog)


def _new_catalog(path: Path) -> Catalog:
    """The switch on the page calls a language by its header's Language-Team."""
    locale = locale_of(path)
    return Catalog(locale, language_team=locale.get_display_name(), fuzzy=False)


def write(path: Path, catalog: Catalog) -> None:
    with path.open("wb") as file:
        write_po(file, catalog, 100, ignore_obsolete=True, include_lineno=False)


def _in_data() -> Iterator[tuple[Path, Phrase, str]]:
    """What slides/ says in TOML: (the file, its text, a comment for translators)."""
    folder = LOCALES.parent
    for path in sorted(folder.glob("*/*.html")):
        if (source := path.read_text("utf-8")).startswith("+++"):
            facts = tomllib.loads(source.split("+++")[1])
            yield path, from_data(facts["title"]), "The title. About 65 letters fit."
            if "tab" in facts:
                yield path, from_data(facts["tab"], "tab"), ""
    for path, _, text in _entries("*/chapter.toml"):
        yield path, from_data(text, "chapter"), ""
    for path, station, _ in _entries("stations.toml"):
        yield path, from_data(station, "station"), ""
    for path, term, text in _entries("glossary.toml"):
        yield path, from_data(text), f"Defines “{term}”. Give that English term too."
    for path, key, text in _entries("lectures/*.toml"):
        if key == "title":
            yield path, from_data(path.stem, "lecture"), ""
            yield path, from_data(text), ""


def _entries(pattern: str) -> Iterator[tuple[Path, str, Any]]:
    for path in sorted(LOCALES.parent.glob(pattern)):
        for key, value in tomllib.loads(path.read_text("utf-8")).items():
            yield path, key, value


def _sources() -> Iterator[tuple[str, Path]]:
    seen = set()  # in a wheel, slides/ and templates/ are inside app/
    for tree, package in TREES.items():
        root = Path(str(files(package)))
        for path in sorted(root.rglob("*")):
            if path.suffix in (".html", ".py") and path not in seen:
                seen.add(path)
                yield f"{tree}/{path.relative_to(root).as_posix()}", path


if __name__ == "__main__":
    in_the_source = template()
    for po_file in {*LOCALES.glob("*.po"), *(LOCALES / f"{tag}.po" for tag in sys.argv[1:])}:
        update(po_file, in_the_source)
