"""One file that needs no server: styles, fonts and scripts are all inside it."""

import base64
import re
from collections.abc import Mapping
from importlib.resources import files
from urllib.parse import unquote

from markupsafe import Markup

from ..rendering import documents
from ..rendering.talk import Talk
from .scripts import import_map

FONT_FOLDERS = {"sans": "fontpkg_ibm_plex_sans", "mono": "fontpkg_ibm_plex_mono"}
FROZEN_STYLES = (
    *("theme", "stage", "figure", "code", "panels"),
    *("phone", "lecture", "print", "frozen"),
)
FROZEN_SCRIPT = "pages/frozen.js"


def as_html(talk: Talk, query: Mapping[str, str], *, with_notes: bool) -> str:
    static = files("microgpt_talk.static")
    css = "\n".join((static / "css" / f"{name}.css").read_text("utf-8") for name in FROZEN_STYLES)
    css = re.sub(r"\.\./\.\./fonts/(\w+)/([^\"]+)", _font_as_url, css)
    html = talk.templates.page(
        "frozen.html",
        sheets=documents.sheets(talk, query),
        with_notes=with_notes,
        css=Markup(css),
        import_map=import_map(static / "js", FROZEN_SCRIPT),
        script=FROZEN_SCRIPT,
    )
    for name, picture in talk.lecture.pictures.items():
        html = html.replace(f'<img src="pictures/{name}"', f'<img src="{picture.data_url}"')
    return documents.linked_within(html, talk.lecture)


def _font_as_url(found: re.Match[str]) -> str:
    font = files(FONT_FOLDERS[found[1]]) / "files" / unquote(found[2])
    return "data:font/ttf;base64," + base64.b64encode(font.read_bytes()).decode()
