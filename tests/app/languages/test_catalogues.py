"""Each catalogue is whole and up to date, and a new one needs no change to the code."""

import json
import re
from collections import Counter

import pytest
from pseudo_language import in_the_source

from microgpt_talk import shipped
from microgpt_talk.languages import extraction
from microgpt_talk.languages.language import Language
from microgpt_talk.languages.locales import Locales
from microgpt_talk.languages.po_files import as_forms, is_translated, key_of, read_catalog
from microgpt_talk.languages.typesetting import closed_up
from microgpt_talk.store.library import Library

import talks

PLACEHOLDER = r"%\(\w+\)[sd]|\{\w+\}"


@pytest.fixture(
    scope="module", params=sorted(extraction.LOCALES.glob("*.po")), ids=lambda p: p.stem
)
def messages(request):
    return [message for message in read_catalog(request.param) if message.id]


def shape_of(text):
    terms = {title or word for title, word in re.findall(r'<dfn(?: title="(.+?)")?>(.+?)</', text)}
    tags = Counter(re.findall(r"</?(?!dfn)\w[^>]*>", text))
    has_a_bare_percent = "%" in re.sub(f"%%|{PLACEHOLDER}", "", text)
    return set(re.findall(PLACEHOLDER, text)), terms, tags, has_a_bare_percent


def test_it_has_the_messages_of_the_source_and_no_others(messages):
    wanted = {(m.context, m.id) for m in in_the_source() if m.id}
    assert {(m.context, m.id) for m in messages} == wanted, "Run `make translations`."


def test_none_is_missing_or_fuzzy(messages):
    assert [key_of(message) for message in messages if not is_translated(message)] == []


def test_placeholders_tags_and_glossary_words_are_those_of_the_english(messages):
    differing = [
        form
        for message in filter(is_translated, messages)
        for form in as_forms(message.string)
        if shape_of(form) not in map(shape_of, as_forms(message.id))
    ]
    assert differing == []


def test_a_new_catalogue_is_a_new_language_with_its_own_numbers(tmp_path, monkeypatch):
    extraction.update(path := tmp_path / "de.po", in_the_source())
    catalog = read_catalog(path)
    catalog["Prefix"].string = "Anfang"
    extraction.write(path, catalog)
    monkeypatch.setattr(shipped.catalogue(), "languages", Locales(tmp_path))
    talk = shipped.talk(Library()).speaking({}, "de-AT, en;q=0.5")
    page = talk.respond("/slides/one-job").text
    for expected in ('<html lang="de"', ">Anfang<", ">Deutsch<", ">34,9%<"):
        assert expected in page
    assert "4.192" in talk.respond("/slides/parameters").text
    code = json.loads(talk.respond("/parts/code/listing").body)["regions"]["listing"]
    assert ">0.08<" in code
    drawn = talk.respond("/slides/one-head").text + talk.respond("/slides/real-heads").text
    tips = " ".join(re.findall(r' data-values?="([^"]*)"', drawn))
    assert re.search(r"\[−?\d,\d\d; ", tips)
    assert not re.search(r"\b0\.\d", tips)
    asked = talk.respond("/parts/inspector", {"var": "wte", "cell": "0", "brief": "1"})
    assert re.fullmatch(r"−?\d,\d+", asked.text)
    assert talk.language.listed(["a", "b", "c"]) == "a, b und c"


def test_chinese_has_a_space_beside_latin_letters_but_none_after_a_full_stop():
    chinese = shipped.catalogue().languages["zh-Hant"]
    assert chinese.listed(["a", "b", "3"]) == "a、b 和 3"
    assert chinese.listed(["「a」", "結束"]) == "「a」和結束"
    typed = "<textarea>一。\n二</textarea>"
    assert closed_up(f"<b>一。</b>\n二。 x{typed}", chinese) == f"<b>一。</b>二。x{typed}"
    notes = talks.regions(Library(), "chinese", lang="zh-Hant")["code"]
    assert re.search(r"。\w", notes)
    assert not re.search(r"。\s", notes)
    assert Language.from_json(chinese.as_json()).listed(["a", "b"]) == "a 和 b"
