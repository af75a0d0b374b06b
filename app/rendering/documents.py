"""Everything else that is made from the slide files: the article, the listing and handouts."""

import base64
import re
from importlib.resources import files
from urllib.parse import unquote

from markupsafe import Markup

from .deck import Chapter, Slide
from .render import Frame, renderer
from .view import View

FONT_FOLDERS = {"sans": "fontpkg_ibm_plex_sans", "mono": "fontpkg_ibm_plex_mono"}
FROZEN_STYLES = ("theme", "stage", "figure", "code", "panels", "print", "frozen")
FROZEN_SCRIPTS = ("keys", "touch", "pointing", "memory", "theme", "frozen")


def section(slide: Slide, view: View) -> Frame:
    return renderer().frame(slide, view, "read/section.html")


def questions(chapter: Chapter, view: View) -> Frame:
    html = renderer().template(f"slides/{chapter.folder}/questions.html", view=view)
    return Frame.of(chapter.folder, {"questions": html}, view)


def article(view: View, role: str) -> str:
    chapters = [
        (chapter, [section(slide, view) for slide in chapter.slides], questions(chapter, view))
        for chapter in renderer().deck.chapters
    ]
    return renderer().template("read/page.html", chapters=chapters, role=role)


def listing(view: View) -> Frame:
    return Frame.of("listing", renderer().regions("code/listing.html", view=view), view)


def handout(view: View, *, with_notes: bool, template: str = "print.html", **more: str) -> str:
    """It will be passed on, so it draws on no list of the user's."""
    view.library.gpt2.settle()
    view = View(view.library.without_lists(), view.state).with_state(on_paper=True)
    frames = [renderer().frame(slide, view) for slide in renderer().deck.slides]
    return renderer().template(template, frames=frames, view=view, with_notes=with_notes, **more)


def frozen(view: View, *, with_notes: bool) -> str:
    """One file that needs no server: styles, fonts and scripts are all inside it."""
    static = files("microgpt_talk.static")
    css = "\n".join((static / "css" / f"{name}.css").read_text("utf-8") for name in FROZEN_STYLES)
    css = re.sub(r"/fonts/(\w+)/([^\"]+)", _font_as_url, css)
    js = "\n".join((static / "js" / f"{name}.js").read_text("utf-8") for name in FROZEN_SCRIPTS)
    js = re.sub(r"^import .*$", "", js, flags=re.MULTILINE)  # they now share one scope
    html = handout(
        view, with_notes=with_notes, template="frozen.html", css=Markup(css), js=Markup(js)
    )
    return html.replace(' href="/slides/', ' href="#')


def _font_as_url(found: re.Match[str]) -> str:
    font = files(FONT_FOLDERS[found[1]]) / "files" / unquote(found[2])
    return "data:font/ttf;base64," + base64.b64encode(font.read_bytes()).decode()
