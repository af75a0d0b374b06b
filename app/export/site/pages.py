"""Each page in its opening state, and the frames that paging needs before Python has started."""

import json
import re
from collections.abc import Iterator

from microgpt.errors import InputError

from ...exercises import EXERCISES
from ...languages.language import ENGLISH
from ...rendering.talk import Talk

MOST_STAGES = 12  # a longer sequence is a film, which can wait for Python
PAGE_LINK = re.compile(
    r'(<a href="(?:read|code|lab|exercises|handout|(?:slides|lab|exercises)/[\w-]+))"'
)


def downloadable(talk: Talk) -> Iterator[tuple[str, bytes]]:
    """What is the same in every language."""
    for path in ("code/gpt.py", *(f"pictures/{name}" for name in talk.lecture.pictures)):
        yield path, _answer(talk, path)


def pages(talk: Talk) -> Iterator[tuple[str, bytes]]:
    """(file, content). Beside the site's own language, a file has the tag in its name."""
    tag = talk.language.tag
    suffix = "" if tag == (talk.chosen_tag or ENGLISH.tag) else f".{tag}"
    lecture, catalogue = talk.lecture, talk.lecture.catalogue
    slides = dict.fromkeys([*(entry.slug for entry in lecture.entries), *catalogue.slides])
    for path in [
        *("", "lab", "read", "code", "print", "handout", "presenter", "exercises"),
        *(f"exercises/{name}" for name in EXERCISES),
        *(f"{deck}/{slug}" for slug in slides for deck in ("slides", "presenter", "embed")),
        *(f"{deck}/{slug}" for slug in catalogue.benches for deck in ("lab", "embed")),
    ]:
        html = PAGE_LINK.sub(r'\1/"', _answer(talk, path).decode())
        # A bare fragment would be read from the page's <base>.
        html = html.replace('<a href="#', f'<a href="{path and path + "/"}#')
        yield f"{path}/index{suffix}.html".lstrip("/"), html.encode()
    for deck, slugs in [("slides", slides.keys()), ("lab", catalogue.benches.keys())]:
        for slug in slugs:
            yield f"parts/{deck}/{slug}{suffix}.json", _opening_frames(talk, f"parts/{deck}/{slug}")


def _opening_frames(talk: Talk, path: str) -> bytes:
    """By stage, where "" is the whole figure."""
    frames = {"": json.loads(_answer(talk, path))}
    found = re.search(r'data-stages="(\d+)"', "".join(frames[""]["regions"].values()))
    for stage in map(str, range(min(int(found[1]), MOST_STAGES) if found else 0)):
        frames[stage] = json.loads(_answer(talk, path, stage=stage))
    return json.dumps(frames, ensure_ascii=False, separators=(",", ":")).encode()


def _answer(talk: Talk, path: str, **query: str) -> bytes:
    allowed = "/".join(talk.library.names)  # consent was asked before the export began
    reply = talk.respond(f"/{path}", {"allow": allowed} | query)
    if reply.status != 200:
        raise InputError(f"/{path} could not be drawn: status {reply.status}.")
    return reply.body
