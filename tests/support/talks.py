"""Short ways for a test to ask the talk for something."""

import json
from pathlib import Path

from microgpt.sampling.reader import reader_of
from microgpt_talk import shipped
from microgpt_talk.server.application import create_app
from microgpt_talk.store.library import Library

TESTS = Path(__file__).parents[1]
DATA, SUPPORT = TESTS / "data", TESTS / "support"
# In seconds. Only a failing test waits this long: speed is for the benchmarks to judge.
PATIENCE = 120

ENTRIES = shipped.lecture().entries
SLUGS = [entry.slug for entry in ENTRIES]
CHAPTERS = [chapter.name for chapter, _ in shipped.lecture().chapters]
BENCHES = list(shipped.catalogue().benches)


def slide(slug):
    return (shipped.catalogue().slides | shipped.catalogue().benches)[slug]


def python_of(slug):
    return slide(slug).module


def as_query(fields):
    return {name: str(value) for name, value in fields.items() if value is not None}


def view(library, slug="one-job", **fields):
    return shipped.talk(library).view(slide(slug), as_query(fields))


def frame(library, path, **fields):
    reply = shipped.talk(library).respond(path, as_query(fields))
    assert reply.status == 200, reply.text
    return json.loads(reply.body)


def regions(library, slug, **fields):
    deck = "lab" if slug in BENCHES else "slides"
    return frame(library, f"/parts/{deck}/{slug}", **fields)["regions"]


def with_a_small_gpt2():
    """A library in which tiny-gpt stands in for GPT-2, whether or not that is on this machine."""
    library = Library()
    library.gpt2.reader = reader_of(library.text_model)
    return library


def app_for(library, classroom=None):
    return create_app(shipped.talk(library), classroom)
