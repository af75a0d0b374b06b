"""`microgpt-talk export`"""

import sys
from argparse import Namespace

from microgpt.errors import InputError
from microgpt.sampling.prefix import require_clean
from microgpt.store.files import check_new, write_whole

from .. import extras
from ..export import chromium
from ..rendering import documents
from ..rendering.state import State
from ..rendering.view import View
from ..store.library import Library
from ..store.recital import reason_not_to_export
from ..store.storage import printable


def run(options: Namespace) -> None:
    check_new(options.out)
    library = Library(options.model)
    prefix = options.prefix and require_clean(library.get(None), options.prefix)
    view = View(library.without_lists(), State(prefix=prefix, temperature=options.temperature))
    if not options.allow_names and (reason := reason_not_to_export(library, library.default)):
        ask_to_go_on(f"{reason} The export would show what it writes.")
    html = documents.frozen(view, with_notes=options.notes)
    write_whole(options.out, html.encode() if options.format == "html" else as_pdf(html))
    saved = printable(str(options.out))
    print(f"Saved {saved}, with the numbers frozen at the prefix “{view.prefix}”.")


def ask_to_go_on(warning: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError(f"{warning} To export it anyway, add --allow-names.")
    print(f"{warning} Export it anyway? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("Nothing was exported.")


def as_pdf(html: str) -> bytes:
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise InputError(
            f"A PDF needs Playwright. Run: {extras.install_command('pdf')}\n"
            "Or open the talk and print it from the browser."
        ) from None
    try:
        with sync_playwright() as playwright:
            if not (path := chromium.find(playwright.chromium.executable_path)):
                raise InputError("A PDF needs Chrome or Chromium. Run: playwright install chromium")
            browser = playwright.chromium.launch(executable_path=path, args=chromium.OFFLINE)
            page = browser.new_page()
            page.set_content(html)
            page.evaluate("Promise.all([...document.fonts].map((font) => font.load()))")
            return page.pdf(prefer_css_page_size=True, print_background=True)
    except Error as error:  # as when the temporary folder is full
        cause = error.message.partition("\n")[0]
        raise InputError(f"The browser could not make the PDF: {cause}") from error
