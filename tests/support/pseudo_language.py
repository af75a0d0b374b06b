"""English in accented letters, 40% longer: a word without accents has escaped translation."""

import re
from dataclasses import replace
from functools import cache

from microgpt_talk.languages import extraction
from microgpt_talk.languages.language import ENGLISH
from microgpt_talk.languages.po_files import as_forms, key_of

GROWTH = 0.4
# Only letters that the talk's fonts have, so that their widths are the usual ones.
PLAIN, MARKED = "acdeghijklnorstuwyz", "áçðéğĥíĵķļñóŕšţúŵýž"
ACCENTED = str.maketrans(PLAIN + PLAIN.upper(), MARKED + MARKED.upper())
NOT_WORDS = re.compile(r"(<[^>]*>|%\(\w+\)[sd]|&\w+;|\{\w+\})")


def pseudo(message):
    pieces = NOT_WORDS.split(re.sub(r"<dfn>(.+?)</dfn>", r'<dfn title="\1">\1</dfn>', message))
    owed = 0.0

    def lengthened(word):
        nonlocal owed
        owed += GROWTH * len(word[0])
        extra, owed = divmod(owed, 1)
        letters = word[0].rstrip()
        return (letters + (letters.lower() * 2)[: int(extra)]).translate(ACCENTED) + word[1]

    pieces[::2] = [re.sub(r"[A-Za-z]+( ?)", lengthened, piece) for piece in pieces[::2]]
    return "".join(pieces)


@cache
def in_the_source():
    return extraction.template()


@cache
def pseudo_language():
    messages = {key_of(m): [*map(pseudo, as_forms(m.id))] for m in in_the_source() if m.id}
    patterns = {
        place: pattern.translate(ACCENTED) for place, pattern in ENGLISH.list_patterns.items()
    }
    return replace(ENGLISH, tag="qps", messages=messages, list_patterns=patterns)
