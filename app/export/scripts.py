"""Carries JavaScript modules inside a page. Each stays a module, with a scope of its own."""

import base64
import posixpath
import re
from importlib.resources.abc import Traversable

RELATIVE_SPECIFIER = re.compile(r"""(["'])(\.\.?/[^"'\n]+\.js)\1""")


def import_map(folder: Traversable, entry: str) -> dict[str, dict[str, str]]:
    """`entry` and all that it imports, as data: URLs, each named by its path in `folder`."""
    imports: dict[str, str] = {}

    def add(name: str) -> None:
        # Nothing is relative to a data: URL, so a module must ask for another by its name.
        def by_name(found: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
            if not folder.joinpath(other).is_file():
                return found[0]
            if other not in imports:
                add(other)
            return f"{found[1]}{other}{found[1]}"

        imports[name] = ""  # so that a cycle ends
        source = RELATIVE_SPECIFIER.sub(by_name, folder.joinpath(name).read_text("utf-8"))
        imports[name] = "data:text/javascript;base64," + base64.b64encode(source.encode()).decode()

    add(entry)
    return {"imports": imports}
