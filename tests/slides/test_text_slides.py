"""The last chapter agrees with its field, and tells the truth about any text model."""

import html
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt.gpt2 import pretrained
from microgpt.recipes import TINY_GPT
from microgpt.store import model_file
from microgpt.training.text import train_on_text
from microgpt_talk.drawing.marks import share_shade
from microgpt_talk.slides import common
from microgpt_talk.store.library import Library

import talks

WITH_A_FIELD = ("chunks", "causal-mask", "gpt2-block", "tiny-gpt")
PROSE = "the rain had stopped, and we walked down to the quay.\nnobody was about but six gulls.\n"
PROSE += "by then my vexed uncle fumbled for his pipe"
CHINESE = "天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏闰余成岁律吕调阳"
SMALL = {"n_layer": 1, "n_embd": 16, "block_size": 8}
RUNS = {
    "untrained": (PROSE * 9, SMALL | {"num_steps": 20}),
    "overtrained": (PROSE, SMALL | {"num_steps": 300, "learning_rate": 0.01}),
    "chinese": (CHINESE * 9, SMALL | {"num_steps": 150, "learning_rate": 0.01}),
    "least": ("a" * 40, {"n_layer": 1, "n_embd": 1, "n_head": 1, "block_size": 1, "num_steps": 1}),
}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder, libraries = tmp_path_factory.mktemp("texts"), {"shipped": Library()}
    for name, (text, settings) in RUNS.items():
        model = train_on_text(text, TINY_GPT.changed(**settings), "a.txt").model
        model_file.save(model, folder / name)
        libraries[name] = Library(str(folder / name))
    return libraries


def regions(library, slug, **state):
    return talks.regions(library, slug, **state)


def words(library, slug, **state):
    markup = " ".join(regions(library, slug, **state).values())
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


@pytest.mark.parametrize("name", ["shipped", *RUNS])
def test_every_model_opens_on_a_line_that_it_reads_whole(libraries, name):
    library = libraries[name]
    for slug in WITH_A_FIELD:
        shown = regions(library, slug)
        typed = html.unescape(re.search(">\n(.*?)</textarea>", shown["tools"])[1])
        assert len(typed) > 1
        assert set(typed) <= set(library.text_model.uchars) - {"\n"}
        assert shown == regions(library, slug, prompt=typed)
    for slug in (*WITH_A_FIELD, "first-loss", "deep-stacks"):
        assert not re.search(r"\b(nan|1 (heads|layers|tokens|steps))\b", words(library, slug))


@pytest.mark.parametrize("slug", WITH_A_FIELD)
def test_a_figure_that_differs_from_its_field_says_how(libraries, slug):
    library = libraries["untrained"]
    assert "The field is empty, so “¶" in words(library, slug, prompt="")
    assert ">\n</textarea>" in regions(library, slug, prompt="")["tools"]
    assert "leaves nothing to read, so “¶" in words(library, slug, prompt="Good morrow")
    assert "reads only as far as “the ”" in words(library, slug, prompt="the Queen")
    assert ("put in front" in words(library, slug, prompt="a")) == (slug == "chunks")


@given(typed=st.text("abc d\n", min_size=2, max_size=90))
def test_a_line_shows_its_start_or_says_that_it_shows_its_end(libraries, typed):
    library, field = libraries["untrained"], "ab" + typed.replace("\n", "¶").replace(" ", "·")
    view = talks.view(library, prompt="ab" + typed)
    assert "".join(talks.python_of("chunks").chunk(view).labels) == field[:9]
    assert "".join(talks.python_of("causal-mask").masking(view).labels) == field[:6]
    pieces = common.reading.reading(view, common.reading.tiny(view), 0).pieces
    assert "".join(piece.label for piece in pieces) == field[-8:]
    for slug in ("gpt2-block", "tiny-gpt"):
        said = words(library, slug, prompt="ab" + typed).lower()
        assert (f"the last 8 of {len(field)} characters" in said) == (len(field) > 8)


@given(st.lists(st.integers(1, common.reading.LONGEST_CHIP), min_size=2, max_size=200), st.data())
def test_the_token_with_most_attention_is_never_left_out(lengths, data):
    chips, shares = ["a" * n for n in lengths], [0.01 / len(lengths)] * len(lengths)
    at = data.draw(st.integers(0, len(chips) - 2))
    chips[at], shares[at], chips[-1] = "most", 0.99, "last"
    pieces = common.reading._flow(chips, shares, 900, 2)
    assert ("most", share_shade(0.99)) in [(piece.label, piece.shade) for piece in pieces]
    assert (pieces[-1].label, pieces[-1].row < 2) == ("last", True)
    assert len(pieces) == len(chips) or "…" in [piece.label for piece in pieces]


@pytest.mark.parametrize(
    ("name", "verdict", "amount_read"),
    [
        ("shipped", "gives the look of its text", "1,536,000 characters"),
        ("untrained", "After 20 steps it has learned little", "1,920 characters"),
        ("overtrained", "far better than new text", "28,800 characters"),
        ("chinese", "gives the look of its text", "14,400 characters"),
        ("least", "After 1 step it has learned little", "12 characters"),
    ],
)
def test_the_small_models_slide_says_what_training_did(libraries, name, verdict, amount_read):
    model, said = libraries[name].text_model, words(libraries[name], "tiny-gpt")
    assert verdict in said
    assert f"has read {amount_read}, drawn from a text of {model.trained_on.count:,}" in said
    assert f"sees {model.config.block_size} at a time" in said
    assert ("then of layer 3" in said) == (name == "shipped")


def test_only_a_stack_that_swells_is_said_to(libraries):
    assert "x swells with depth" in words(libraries["shipped"], "deep-stacks")
    said = words(libraries["untrained"], "deep-stacks", layers=4)
    assert "already quiet" in said
    assert "too small to suffer" in said


@pytest.mark.parametrize("name", ["shipped", "untrained", "chinese"])
def test_only_a_high_first_loss_is_called_wrong(libraries, name):
    blind = math.log(libraries[name].text_model.vocab_size)
    for row in range(7):
        said = words(libraries[name], "first-loss", size=row)
        loss = float(re.search(r"Here it is (\d+(\.\d+)?)", said)[1])
        assert ("confidently wrong" in said) == (loss > 1.1 * blind)


@pytest.fixture(scope="module")
def with_gpt2(client):
    if not pretrained.cached_folder():
        pytest.skip("needs GPT-2: microgpt-talk download gpt2")
    client.app.state.talk.library.gpt2.settle()
    return client.app.state.talk.library


def test_gpt2_shows_parts_of_characters_as_bytes(with_gpt2):
    assert "a · <E4BD> <A0>→你" in words(with_gpt2, "real-gpt2", prompt="a 你")
    assert "“<end>” stands in" in words(with_gpt2, "real-gpt2", prompt="")


@given(text=st.text(min_size=1, max_size=40))
def test_gpt2s_tokens_hold_exactly_the_bytes_typed(with_gpt2, text):
    vocabulary = with_gpt2.gpt2.reader.vocabulary
    assert vocabulary.utf8(vocabulary.encode(text)) == text.encode()


@pytest.mark.parametrize("unit", [" antidisestablishmentarianism", " Llanfairpwll,", "你", "😀"])
def test_a_long_prompt_is_cut_between_words_or_else_characters(with_gpt2, unit):
    vocabulary = with_gpt2.gpt2.reader.vocabulary
    for first in ("a", "a b", "a b c"):
        start = vocabulary.readable_start(first + unit * 120)
        assert start.replace(unit, "") == first
        assert 190 < len(vocabulary.encode(start)) <= pretrained.MOST_PROMPT_TOKENS
