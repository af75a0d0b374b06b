"""The exported HTML, printed by Chromium."""

from microgpt.errors import InputError

from .. import extras
from . import chromium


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
