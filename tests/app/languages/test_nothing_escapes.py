"""In the pseudo-language, a word of plain letters is one that never passed through gettext."""

import json
import re
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser
from urllib.parse import parse_qsl

import pytest
from pseudo_language import pseudo_language

from microgpt_talk import shipped
from microgpt_talk.training import dialog

import talks

SPOKEN = re.compile(r"aria-label|title|placeholder|alt|data-(say-.*|definition|too-old|space)")
VERBATIM_TAGS = {"code", "math", "bdi", "textarea", "option", "kbd", "pre", "script", "style"}
VERBATIM_CLASSES = {"line", "letter", "mono", "file", "spaced"}
NEVER_CLOSED = {"input", "meta", "link", "base", "br", "img", "hr", "wbr", "col"}
PLAIN_WORD = re.compile(r"(?<![\w{-])[A-Za-z]{3,}(?![\w}-]|\.grad)")
# The names of things in the program, of models and of products.
NAMES = {
    *(
        "BOS",
        "MLP",
        "GELU",
        "LayerNorm",
        "gelu",
        "grad",
        "logits",
        "probs",
        "relu",
        "softmax",
        "wpe",
        "wte",
    ),
    *("gist", "gpt", "microgpt", "small", "talk", "tied", "tinyshakespeare", "txt"),
}
READ_BY_A_TEXT_MODEL = re.compile(r"“[^”]*”")


class PlainWords(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found, self._is_verbatim = set(), [False]
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        for name in filter(SPOKEN.fullmatch, given):
            self.found.update(PLAIN_WORD.findall(given[name] or ""))
        if tag not in NEVER_CLOSED:
            is_code = tag in VERBATIM_TAGS or VERBATIM_CLASSES & {*given.get("class", "").split()}
            self._is_verbatim.append(self._is_verbatim[-1] or is_code or "hreflang" in given)

    def handle_endtag(self, tag):
        if tag not in NEVER_CLOSED:
            self._is_verbatim.pop()

    def handle_data(self, data):
        if not self._is_verbatim[-1]:
            self.found.update(PLAIN_WORD.findall(READ_BY_A_TEXT_MODEL.sub("", data)))


@pytest.fixture(scope="module")
def talk():
    library = talks.with_a_small_gpt2()
    library.default = "jin-yong"  # what it writes cannot be taken for English
    return replace(shipped.talk(library), language=pseudo_language())


def html_at(talk, path, **query):
    reply = talk.respond(path, query)
    if "json" not in reply.media_type:
        return reply.text
    answer = json.loads(reply.body)
    return answer.get("detail") or "".join(answer["regions"].values())


def escaped(pages):
    found = {name: sorted(PlainWords(html).found - NAMES) for name, html in pages.items()}
    return {name: words for name, words in found.items() if words}


def test_a_word_that_escapes_is_found():
    html = '<p title="Hello">Ĥéļļó there <code>loss</code></p>'
    assert escaped({"page": html}) == {"page": ["Hello", "there"]}


@pytest.mark.slow
def test_on_slides_or_in_the_inspector(talk):
    pages = {}
    for slug in [*talks.SLUGS, *talks.BENCHES]:
        decks = ["lab"] if slug in talks.BENCHES else ["slides", "read"]
        pages[slug] = "".join(html_at(talk, f"/parts/{deck}/{slug}") for deck in decks)
        numbers = dict(re.findall(r'data-var="([^"]+)" data-explain="([^"]+)"', pages[slug]))
        for var, query in list(numbers.items())[::4]:
            fields = dict(parse_qsl(unescape(query), keep_blank_values=True))
            pages[slug] += html_at(talk, "/parts/inspector", var=var, cell="0", **fields)
    assert sum("data-follow" in html for html in pages.values()) > 20
    assert escaped(pages) == {}


@pytest.mark.slow
def test_on_pages_in_dialogs_or_in_what_scripts_say(talk):
    paths = [
        "/presenter",
        "/embed/relu",
        "/code",
        "/lab",
        "/read",
        "/handout",
        "/exercises",
        "/不在",
    ]
    short = replace(talk.giving(shipped.lecture("short")), role="lecturer", runtime="runtime/")
    pages = {path: html_at(short, path) for path in paths}
    pages["student"] = html_at(replace(talk, role="student"), "/")
    pages |= {name: html_at(talk, f"/parts/questions/{name}") for name in talks.CHAPTERS}
    pages["trainer"] = dialog.form(talk, {}) + dialog.models_list(talk)
    assert escaped(pages) == {}
