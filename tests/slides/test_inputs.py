"""The bar holds only what acts on the slide."""

import re

import pytest

from microgpt_talk import shipped

import talks

START = {"prefix": "anna", "position": 3}
CHANGES = {
    "prefix": {"prefix": "josie"},
    "position": {"position": 1},
    "temperature": {"temperature": 1.7},
    "model": {"model": "gist-early"},
    "step": {"step": 0},
}


def seen(slug, **fields):
    regions = talks.regions(talks.with_a_small_gpt2(), slug, **fields)
    # An explanation's address names the whole state, whether or not that shows.
    return re.sub(r' data-explain="[^"]*"', "", regions["figure"] + regions["takeaway"])


@pytest.mark.parametrize("slug", [*shipped.catalogue().slides, *talks.BENCHES])
def test_a_slide_names_the_inputs_that_change_it(slug):
    before = seen(slug, **START)
    acting = {name for name, change in CHANGES.items() if seen(slug, **START | change) != before}
    assert acting == set(talks.slide(slug).facts.inputs)
