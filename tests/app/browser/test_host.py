"""A site answers any request, as the server does, and what users wrote stays text."""

import json
from urllib.parse import quote, urlencode

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from microgpt.tracing.program import shipped_program
from microgpt_talk import shipped
from microgpt_talk.browser.host import Host
from microgpt_talk.store.library import Library

from markup import TRAP, intruders
from student_edits import LAST_LINE, edited

REQUESTS = [
    *(("GET", path) for path in ("slides/one-job", "exercises/dot", "parts/inspector", "slides/")),
    *(("GET", folder + quote(TRAP)) for folder in ("", "exercises/", "pictures/", "api/lists/")),
    *(("POST", path) for path in ("api/lists", "api/run", "api/models", "api/program/check")),
]
FIELDS = ["prefix", "model", "program", "lang", "exercise", "var", "name", "column", "put_back"]
VALUES = st.sampled_from(["", "-1", "9" * 5000, "\0", "../talk", "zh-TW", TRAP])


@pytest.fixture(scope="module")
def host():
    return Host(shipped.talk(Library()))


@given(
    st.sampled_from(REQUESTS),
    st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=2),
    st.sampled_from([b"", b"[]", b"\xff\0", b"anna\nbob\n"]),
)
@example(("POST", "api/run"), {}, b"")
@example(("POST", "api/models"), {}, b"")
@example(("POST", "api/lists"), {"put_back": "x"}, b"anna\nbob\n")
def test_any_request_is_answered(host, asked, query, body):
    method, path = asked
    reply = host.respond(method, f"{path}?{urlencode(query)}", body)
    assert reply.status < 500
    assert reply.media_type != "text/html" or not intruders(reply.text)


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (f"print({TRAP!r}); raise ValueError({TRAP!r})", "&lt;trap trap=1&gt;%s%(a)s{0}{"),
        (r"print('\ud800'); raise ValueError('\ud800')", r"ValueError: \ud800"),
        ("class Odd(Exception):\n    __str__ = None\nraise Odd", "Odd"),
    ],
    ids=["markup", "half a character", "no message"],
)
@pytest.mark.parametrize("lang", ["en", "zh-Hant"])
def test_whatever_a_program_raises_is_shown(host, ending, words, lang):
    code = (shipped_program().text + ending).encode()
    html = json.loads(host.respond("POST", f"api/program/run?lang={lang}", code).body)["html"]
    assert words in html
    assert not intruders(html)


@pytest.mark.parametrize("lang", ["en", "zh-Hant"])
def test_a_programs_own_strings_stay_text(lang):
    host = Host(shipped.talk(Library()).speaking({"lang": lang}))
    host.use(edited((LAST_LINE, f"        label = {TRAP!r}  # {TRAP}\n{LAST_LINE}")).text)
    for path in ("code", "slides/lm-head"):
        page = host.respond("GET", f"{path}?{urlencode({'prefix': TRAP})}").text
        assert "&lt;trap trap=1&gt;%s%(a)s{0}{" in page
        assert not intruders(page)


@given(
    st.lists(st.sampled_from([*"-_,*² ", "zh", "en", "TW", "hans", "999", ";q=", "0.5"])).map(
        "".join
    )
)
def test_any_tag_means_one_of_our_languages_or_none(host, asked):
    languages = host.talk.lecture.catalogue.languages
    for found in (languages.find(asked), languages.preferred(asked)):
        assert found is None or found.tag.partition("-")[0] in asked
