"""Text that would show if it were ever taken for markup, or for a format."""

from html.parser import HTMLParser

TRAP = "\"'><trap trap=1>%s%(a)s{0}{"


def intruders(html):
    """The tags that `TRAP` has made or broken into, and links that run a script."""
    found = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            named = dict(attributes)
            if "trap" in (tag, *named) or (named.get("href") or "").startswith("javascript:"):
                found.append(self.get_starttag_text())

    Parser().feed(html)
    return found
