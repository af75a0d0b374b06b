"""The numbers and pictures of the last chapter."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt.arrays.kernels import softmax
from microgpt.sampling.reader import Reader
from microgpt_talk.rendering.formats import width_in_letters
from microgpt_talk.slides import common
from microgpt_talk.store.library import Library

import talks


def shown(slug, **fields):
    view = talks.view(Library(), slug, **fields)
    return talks.python_of(slug), view


def test_a_chunks_chances_are_those_of_reading_each_start_alone():
    own, view = shown("chunks", prompt="to be or not")
    chunk, reader = own.chunk(view), common.reading.tiny(view)
    alone = [
        softmax(reader.read(chunk.ids[:end]).logits[None].copy())[0, chunk.ids[end]]
        for end in range(1, len(chunk.ids))
    ]
    assert [chance.value for chance in chunk.chances] == pytest.approx(alone, abs=1e-5)


def test_the_mask_in_the_code_turns_the_scores_drawn_into_the_weights_drawn():
    own, view = shown("causal-mask", head=2, layer=1)
    fig = own.masking(view)
    masked = np.array([row.values for row in fig.scores]) + fig.variables["mask"]
    assert softmax(masked) == pytest.approx(np.array([row.values for row in fig.shares]), abs=1e-6)
    assert fig.difference < 1e-4


@pytest.mark.parametrize(("rate", "factors"), [(0, {1}), (0.5, {0, 2})])
def test_dropout_zeroes_some_cells_and_enlarges_the_rest(rate, factors):
    own, view = shown("deep-stacks", layers=4, dropout=rate)
    fig = own.depth(view, view.controls)
    assert set(np.divide(fig.dropped_out.values, fig.correction.values)) == factors
    assert fig.dropped == [i for i, value in enumerate(fig.dropped_out.values) if value == 0]


def test_a_squares_area_is_its_parameters():
    figure = talks.regions(Library(), "scaling-up")["figure"]
    sizes = {"microgpt": 4192, "tiny-gpt": 809_856, "GPT-2 small": 124_439_808}
    for (name, inner), outer in zip(
        sizes.items(), [809_856, 124_439_808, 1_557_611_200], strict=True
    ):
        sides = re.search(f'data-bar="{name}"[^>]* width="(.*?)" height="(.*?)"', figure).groups()
        assert math.prod(map(float, sides)) / 282**2 == pytest.approx(inner / outer, rel=0.01)


def test_the_code_beside_the_calculator_holds_only_its_model():
    code = talks.regions(Library(), "scaling-up", layers=7, width=300)["code"]
    tips = set(re.findall('data-var="(.*?)" data-value="(.*?)"', code))
    assert tips == {("n", "300"), ("n_layer", "7")}


def test_the_small_model_opens_on_a_scene():
    own, view = shown("tiny-gpt")
    _, script = own.writing(view, view.controls)
    assert (script.cue + script.lines[0].text).startswith("I thank you, my father")
    assert sum(line.is_speaker for line in script.lines) >= 2


def test_a_keystroke_writes_little_and_writing_on_keeps_it(monkeypatch):
    counts, write = [], Reader.write

    def counted(reader, ids, count, *others):
        counts.append(count)
        return write(reader, ids, count, *others)

    monkeypatch.setattr(Reader, "write", counted)
    written = []
    for continued in (0, 1):
        own, view = shown("tiny-gpt", prompt="Who keeps the gate", continued=continued)
        written.append("\n".join(own.writing(view, view.controls)[0].written))
    assert counts == [6, 240]
    assert written[1].startswith(written[0])


@given(st.text("a天", max_size=15), st.lists(st.text("a天:", max_size=300), min_size=1))
def test_a_script_is_the_start_of_what_was_written_and_fits_its_page(cue, written):
    own = talks.python_of("tiny-gpt")
    first, *others = [line.text for line in own.as_script(cue, written)]
    assert "\n".join(written).startswith("\n".join([first, *others]))
    rows = [math.ceil(width_in_letters(line) / own.COLUMNS) or 1 for line in [cue + first, *others]]
    assert sum(rows) <= own.ROWS


def test_the_guess_of_each_layer_ignores_the_temperature_and_says_so():
    library = talks.with_a_small_gpt2()
    cool, warm = (talks.regions(library, "real-gpt2", temperature=t)["figure"] for t in (0.5, 1))
    layers = re.compile('data-bar="layer[^>]*')
    assert layers.findall(cool) == layers.findall(warm) != []
    assert "at temperature 1" in cool
