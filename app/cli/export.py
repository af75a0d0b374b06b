"""`microgpt-talk export`"""

import sys
from argparse import Namespace

from microgpt.analysis.examples import example_word
from microgpt.errors import InputError
from microgpt.sampling.prefix import require_clean
from microgpt.store.files import check_new, write_new

from .. import shipped
from ..export.html import as_html
from ..export.pdf import as_pdf
from ..export.site.build import export_site, models_for_a_site
from ..export.site.folder import check_replaceable
from ..program_file import with_program
from ..rendering.documents import models_on_paper
from ..rendering.state import Question
from ..store.library import Library
from ..store.recital import reason_not_to_export
from ..store.storage import printable
from .lectures import with_lecture


def run(options: Namespace) -> None:
    if options.format == "site":
        save_site(options)
    else:
        save_file(options)


def save_file(options: Namespace) -> None:
    check_new(options.out)
    library = Library(options.model)
    prefix = options.prefix and require_clean(library.get(None), options.prefix)
    talk, _ = with_lecture(shipped.talk(library), options.lecture, options.lang)
    talk = with_program(talk, options.program)
    program = talk.program_named(talk.with_its_program(Question()).program)
    prefix = example_word(library.running(program).get(None)) if prefix is None else prefix
    query = {} if options.temperature is None else {"temperature": str(options.temperature)}
    if options.prefix is not None:
        query["prefix"] = prefix
    if not options.allow_names:
        ask_about_reciting(
            library, models_on_paper(talk, query), "The export would show what it writes."
        )
    html = as_html(talk, query, with_notes=options.notes)
    write_new(options.out, html.encode() if options.format == "html" else as_pdf(html))
    saved = printable(str(options.out))
    has_others = "prefix" not in query and any("prefix" in e.opens for e in talk.lecture.entries)
    unless = ", unless a slide opens with its own" if has_others else ""
    print(f"Saved {saved}, with the numbers frozen at the prefix “{prefix}”{unless}.")


def save_site(options: Namespace) -> None:
    if options.prefix is not None or options.temperature is not None:
        raise InputError("A site is live, so --prefix and --temperature belong in a link to it.")
    check_replaceable(options.out)
    talk, lecture_folder = with_lecture(
        shipped.talk(Library(options.model)), options.lecture, options.lang
    )
    talk = with_program(talk, options.program)
    talk.with_its_program(Question())  # it says which is missing, before any work
    if not options.allow_names:
        consequence = "The site would hand the model to every visitor."
        ask_about_reciting(talk.library, models_for_a_site(talk), consequence)
    export_site(talk, lecture_folder, options.out, say=lambda text: print(text, file=sys.stderr))
    print(f"Saved the site in {printable(str(options.out))}. Any static host can serve it.")
    if not talk.library.gpt2.reader:
        print("Real GPT-2 is left out. To have it, first run: microgpt-talk download gpt2")


def ask_about_reciting(library: Library, models: list[str], consequence: str) -> None:
    for model in models:
        if reason := reason_not_to_export(library, model):
            ask_to_go_on(f"{reason} {consequence}")


def ask_to_go_on(warning: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError(f"{warning} To export it anyway, add --allow-names.")
    print(f"{warning} Export it anyway? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("Nothing was exported.")
