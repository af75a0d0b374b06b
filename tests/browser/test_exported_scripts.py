"""The import map that carries an export's scripts, on modules made up to trip it."""

import json

from playwright.sync_api import expect

from microgpt_talk.export.scripts import import_map

MODULES = {
    "pages/main.js": """
        import {
          word as first,
        } from "../one/word.js";
        import { word as second } from '../two/word.js';
        const name = "</script>"; // and "./missing.js" is only a comment
        const { word: third } = await import("./late.js");
        document.body.textContent = [first, second, third, name].join(" ");
    """,
    "pages/late.js": 'export { word } from "../one/word.js";',
    "one/word.js": 'import "../two/word.js"; const name = "één"; export const word = name;',
    "two/word.js": 'import "../one/word.js"; const name = "二"; export const word = name;',
    "unused.js": "",
}


def test_modules_may_share_names_and_import_in_any_form(visit, tmp_path):
    for name, source in MODULES.items():
        (tmp_path / "js" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "js" / name).write_text(source, "utf-8")
    found = import_map(tmp_path / "js", "pages/main.js")
    assert set(found["imports"]) == set(MODULES) - {"unused.js"}
    (tmp_path / "page.html").write_text(
        f'<script type="importmap">{json.dumps(found)}</script>'
        '<script type="module">import "pages/main.js";</script>'
    )
    page = visit("/page.html", at=tmp_path.as_uri() + "/")
    expect(page.locator("body")).to_have_text("één 二 één </script>")
