"""Puts a site together: its contents, its Python, its pages and what keeps it offline."""

import base64
import hashlib
import json
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.resources import files
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from microgpt.errors import InputError
from microgpt.store import model_file

from ...browser import contents
from ...browser.recorded_gpt2 import record
from ...lectures.folder import Folder
from ...rendering.documents import models_on_paper
from ...rendering.talk import Talk
from ..html import FONT_FOLDERS
from .bundle import bundle, language_archive
from .downloads import downloads, program
from .folder import files_in, replacing, write
from .licences import licences
from .pages import downloadable, pages

STATIC = Path(str(files("microgpt_talk.static")))
SERVICE_WORKER = "js/site/offline.js"
UNNAMED = "runtime/not-yet-compiled/"


def export_site(
    talk: Talk, lecture_folder: Folder | None, folder: Path, say: Callable[[str], object]
) -> None:
    program("node")
    with replacing(folder) as draft, tempfile.TemporaryDirectory() as scratch:
        fetched, tree = downloads(say), Path(scratch, "talk")
        _gather(talk, lecture_folder, tree)
        # The pages are drawn from what the site holds, so nothing else can show in them.
        shown = contents.open_talk(tree, lang=talk.lang)
        shown.library.storage.folder = Path(scratch, "no data")
        shown, languages = replace(shown, runtime=UNNAMED), shown.lecture.catalogue.languages
        say("Compiling for the browser, and drawing the pages…")
        with ThreadPoolExecutor(1) as beside:  # it mostly waits for Node.js
            compiling = beside.submit(
                bundle, tree, fetched, talk.library.default, languages, Path(scratch)
            )
            drawn = {tag: dict(pages(shown.speaking({"lang": tag}))) for tag in languages.tags}
            runtime = compiling.result()
        # Named for its contents, so that no cache can mix two exports' Python.
        home = f"runtime/{_edition(runtime)}/"
        site = {home + name: content for name, content in runtime.items()}
        site |= dict([*downloadable(shown), *_static_files()])
        for name, page in chain.from_iterable(found.items() for found in drawn.values()):
            site[name] = page.replace(UNNAMED.encode(), home.encode())
        by_language = {tag: [*drawn[tag], home + language_archive(tag)] for tag in drawn}
        site["offline.js"] = _service_worker(site, by_language)
        site[".nojekyll"] = b""
        for name, content in [*site.items(), *licences(fetched)]:
            write(draft, name, content)


def models_for_a_site(talk: Talk) -> list[str]:
    return list(dict.fromkeys([talk.library.default, *models_on_paper(talk, {})]))


def _gather(talk: Talk, lecture_folder: Folder | None, tree: Path) -> None:
    """Of the user's files, only the lecture, the program and the models shown, lists unnamed."""
    library, lecture = talk.library.without_lists(), talk.lecture.name
    own = [name for name in models_for_a_site(talk) if name not in model_file.SHIPPED]
    models = {name: f"models/{index}{model_file.SUFFIX}" for index, name in enumerate(own)}
    for name, path in models.items():
        write(tree, path, model_file.to_bytes(library.get(name)))
    text_model = f"models/text{model_file.SUFFIX}" if library.own_text_model else None
    if text_model:
        write(tree, text_model, model_file.to_bytes(library.text_model))
    if lecture_folder:
        lecture = f"lecture/{lecture_folder.lecture_file.name}"
        for file in lecture_folder.files:
            write(tree, f"lecture/{_within(file, lecture_folder.path)}", file.read_bytes())
    tree.mkdir(exist_ok=True)
    library.gpt2.settle()
    if reader := library.gpt2.reader:
        prompts = vars(talk.lecture.catalogue["real-gpt2"].module)["PROMPTS_FOR_A_SITE"]
        record(reader, prompts, tree / "gpt2.npz")
    found = contents.Contents(
        lecture=lecture,
        default_model=library.default,
        models=models,
        text_model=text_model,
        gpt2="gpt2.npz" if reader else None,
        program=(talk.program_name, talk.program.text) if talk.program.is_edited else None,
    )
    write(tree, contents.FILE, found.model_dump_json().encode())


def _within(file: Path, folder: Path) -> str:
    if not file.is_relative_to(folder) or ".." in file.relative_to(folder).parts:
        raise InputError(f"For a site, name {file} by its path within the lecture’s folder.")
    return file.relative_to(folder).as_posix()


def _static_files() -> Iterator[tuple[str, bytes]]:
    for name in files_in(STATIC):
        if name.endswith((".css", ".js", ".svg")) and name != SERVICE_WORKER:
            yield f"static/{name}", (STATIC / name).read_bytes()
    yield "static/js/transport.js", b'export * from "./site/transport.js";\n'
    theme = (STATIC / "css" / "theme.css").read_text("utf-8")
    for kind, quoted in re.findall(r"\.\./\.\./fonts/(\w+)/([^\"]+)", theme):
        name = unquote(quoted)
        yield f"fonts/{kind}/{name}", (files(FONT_FOLDERS[kind]) / "files" / name).read_bytes()


def _service_worker(site: Mapping[str, bytes], by_language: Mapping[str, list[str]]) -> bytes:
    """It lies at the root, since it can only answer for what is below it."""
    hashes = {
        name: "sha256-" + base64.b64encode(hashlib.sha256(content).digest()).decode()
        for name, content in site.items()
    }
    languages = {
        tag: [name for name in names if name in site] for tag, names in by_language.items()
    }
    facts = json.dumps({"edition": _edition(site), "files": hashes, "languages": languages})
    return f"self.site = {facts};\n".encode() + (STATIC / SERVICE_WORKER).read_bytes()


def _edition(found: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(found.items()):
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()[:12]
