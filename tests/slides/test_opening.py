"""The numbers and names of the first two chapters."""

import re
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest

from microgpt.recipes import RECIPES
from microgpt.training.run import train
from microgpt_talk.slides import common
from microgpt_talk.store.library import Library

import talks

PUPILS = ["zobra", "zolt", "quenby", "ximena", "yusra", "wendel", "varek", "ulrika"]


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path))
    library = Library()
    model = train(PUPILS, RECIPES["talk"].changed(num_steps=1), "pupils").model
    library.add(model, "pupils", PUPILS)
    return library


@pytest.mark.parametrize("prefix", ["", "a", "emm", "qqq"])
def test_the_names_shown_are_listed_and_their_count_is_right(library, prefix):
    view = talks.view(library, "names", prefix=prefix)
    names, listed = talks.python_of("names"), view.examples.names
    excerpt = names.excerpt(view)
    assert excerpt.matches == sum(name.startswith(prefix) for name in listed)
    assert set(excerpt.names) <= set(listed)
    assert any(name.startswith(prefix) for name in excerpt.names) == bool(excerpt.matches)
    for name, is_listed in names.written(view):
        assert name.startswith(prefix)
        assert is_listed == (name in listed)


def test_a_list_is_shown_only_to_its_owner(library):
    def shown(library):
        pages = [talks.regions(library, slug, model="pupils") for slug in ("names", "why-context")]
        return " ".join(region for page in pages for region in page.values())

    assert all(name in shown(library) for name in PUPILS)
    for_others = shown(library.without_lists())
    assert not re.search("|".join(rf"\b{name[:4]}" for name in PUPILS), for_others)
    assert "in the list</text>" not in for_others
    assert for_others.count("Its list is not here") >= 2


def test_a_stand_in_list_is_not_shown_as_the_models_own(library):
    assert talks.python_of("names").excerpt(talks.view(library, "names", model="gist")) is None


@pytest.mark.parametrize("model", ["talk", "gist", "jin-yong", "pupils"])
def test_starts_that_end_alike_get_the_chances_that_the_program_gives(library, model):
    view = talks.view(library, "why-context", model=model)
    answers = talks.python_of("why-context").contrast(view).answers
    assert len({answer.start for answer in answers}) == 3
    assert len({answer.start[-1] for answer in answers}) == 1
    for start, chances, favourite in answers:
        probs = view.vec("probs", after=start, temperature=1).values
        assert [c.value for c in chances] == pytest.approx([probs[c.id] for c in chances])
        assert favourite.value == pytest.approx(max(probs))


def test_the_opening_contrast_is_striking(library):
    answers = talks.python_of("why-context").contrast(talks.view(library)).answers
    assert len({answer.favourite.id for answer in answers}) == 3
    assert min(answer.favourite.value for answer in answers) > 0.45


def test_typed_letters_come_first_and_their_pairs_are_counted(library):
    view = talks.view(library, "why-context", prefix="an")
    fig = talks.python_of("why-context").contrast(view)
    assert fig.answers[0].start == "an"
    pairs = (pair for name in view.examples.kept for pair in pairwise([*name, "BOS"]))
    after = Counter(second for first, second in pairs if first == "n")
    for choice in fig.counted:
        assert choice.value == pytest.approx(after[choice.label] / after.total(), abs=1e-4)


def test_the_groups_of_weights_add_up(library):
    view = talks.view(library)
    counts = [common.program.weight_count(view, group).value for group in common.program.GROUPS]
    assert counts == [432, 256, 432, 1024, 2048]
    assert common.program.weight_count(view).value == 4192


def test_the_closest_pair_has_the_smallest_angle(library):
    model = library.get("talk")
    rows = [row / np.linalg.norm(row) for row in model.weights["wte"]]
    closest = max(combinations(range(len(rows)), 2), key=lambda ids: rows[ids[0]] @ rows[ids[1]])
    assert talks.python_of("embedding").closest_pair(model) == closest


def test_the_parts_of_gpt_hold_all_its_code(library):
    sections, program = talks.python_of("file-map").sections, talks.view(library).program
    [whole] = [section for section in sections(program) if section.is_model]
    assert sum(part.code_lines for part in sections(program, of_gpt=True)) == whole.code_lines
