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
from ..rendering.documents import models_on_paper
from ..store.library import Library
from ..store.recital import reason_not_to_export
from ..store.storage import printable
from .lectures import with_lecture


def run(options: Namespace) -> None:
    check_new(options.out)
    library = Library(options.model)
    prefix = options.prefix and require_clean(library.get(None), options.prefix)
    prefix = example_word(library.get(None)) if prefix is None else prefix
    talk, _ = with_lecture(shipped.talk(library), options.lecture)
    query = {} if options.temperature is None else {"temperature": str(options.temperature)}
    if options.prefix is not None:
        query["prefix"] = prefix
    for model in () if options.allow_names else models_on_paper(talk, query):
        if reason := reason_not_to_export(library, model):
            ask_to_go_on(f"{reason} The export would show what it writes.")
    html = as_html(talk, query, with_notes=options.notes)
    write_new(options.out, html.encode() if options.format == "html" else as_pdf(html))
    saved = printable(str(options.out))
    has_others = "prefix" not in query and any("prefix" in e.opens for e in talk.lecture.entries)
    unless = ", unless a slide opens with its own" if has_others else ""
    print(f"Saved {saved}, with the numbers frozen at the prefix “{prefix}”{unless}.")


def ask_to_go_on(warning: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError(f"{warning} To export it anyway, add --allow-names.")
    print(f"{warning} Export it anyway? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("Nothing was exported.")
