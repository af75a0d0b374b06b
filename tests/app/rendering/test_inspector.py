"""On every slide and lab page, the number clicked is the number explained."""

import random
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import parse_qsl

import pytest

from microgpt.recipes import RECIPES
from microgpt.training.run import train
from microgpt_talk import shipped
from microgpt_talk.drawing import marks
from microgpt_talk.rendering import formats
from microgpt_talk.rendering.explaining import explain
from microgpt_talk.rendering.inspector import Listing
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.store.library import Library

import talks

SLIDES = [*talks.SLUGS, *talks.BENCHES]
# These draw no number of gpt(). Any other slide fails if it has none to check.
NOTHING_TO_CLICK = {
    *("watch-it-learn", "memorising", "chunks", "bigram", "causal-mask"),
    *("gpt2-block", "first-loss", "deep-stacks", "tiny-gpt", "scaling-up", "real-gpt2", "say-it"),
    "expression",
}
SHADES = {"signed": marks.shade, "share": marks.share_shade, "gradient": marks.gradient_shade}
STATES = [
    {},
    {"prefix": "", "temperature": 0.5, "seed": 1, "loudness": 1},
    {"from_nothing": 1, "overflows": 1, "operation": "sum", "use": 0}
    | {"stage": 2, "seed": 2, "position": 1, "top_k": 3, "temperature": 1.7},
    {
        "prefix": "christopherjamesxyz",
        "head": 1,
        "row": 3,
        "cell": 3,
        "token": 3,
        "top_p": 0.6,
        "step": 0,
    },
    {"model": "deep", "prefix": "anna", "layer": 1, "head": 2, "stage": 40, "temperature": 0},
    {"prefix": "zo", "off": "mlp0,head0.1", "edits": "wte:230:3,lm_head:7:-2", "step": 600},
    {"model": "jin-yong", "layer": 1, "matrix": "mlp_fc1", "detector": 5, "seed": 3},
    {"model": "gist-early", "prefix": "mia", "position": 0, "matrix": "attn_wq", "stage": 1},
    # It draws “e” and an accent side by side, which typed text would merge into “é”.
    {"model": "marks", "prefix": "", "seed": 4},
]


@pytest.fixture(scope="module")
def library(deep_model_file):
    library = Library(str(deep_model_file))
    library.default = "talk"
    recipe = RECIPES["gist"].changed(num_steps=60, n_embd=4, n_head=1)
    library.hold(train(["e\u0301e\u0301e"], recipe, "marks").model, "marks")
    return library


@dataclass
class Element:
    attributes: dict
    text: str = ""
    cells: list = field(default_factory=list)


class Clickables(HTMLParser):
    """Each element that opens the inspector, with the cells that a click inside it could hit."""

    def __init__(self, html):
        super().__init__()
        self.found, self.open = [], []
        self.feed(html)
        assert len(self.found) == html.count("data-explain=")

    def handle_starttag(self, tag, attributes):
        self.open.append(element := Element(dict(attributes)))
        owners = [e for e in self.open if "data-explain" in e.attributes]
        if "data-explain" in element.attributes:
            self.found.append(element)
        if owners and "data-cell" in element.attributes:
            owners[-1].cells.append(element)
        if tag in ("br", "input"):
            self.open.pop()

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, text):
        for element in self.open:
            element.text += text


def assert_prints(text, value, is_share):
    if "once in a billion" in text:
        assert value < 1e-9
        return
    if "<0.1%" in text or "off" in text:
        assert value < 0.0005
        return
    [(digits, exponent)] = re.findall(
        r"(-?[\d.]+)(e[-+]?\d+)?", text.replace(",", "").replace("−", "-")
    )
    last_place = float(f"1{exponent}") / 10 ** len(digits.partition(".")[2])
    if "once in" in text:  # to two figures
        assert float(digits) == pytest.approx(1 / value, rel=0.05)
    elif is_share or "%" in text:
        assert float(digits) == pytest.approx(value * 100, abs=last_place * 0.501)
    else:
        assert float(digits + exponent) == pytest.approx(value, abs=last_place * 0.501)


def check(html, library, rng):
    """Returns how many numbers it compared. Nothing but their markup goes to the inspector."""

    def ask(attributes, **more):
        asked = dict(parse_qsl(attributes["data-explain"], keep_blank_values=True))
        assert "model" in asked
        query = asked | talks.as_query(more) | {"var": attributes["data-var"]}
        return explain(shipped.talk(library), query)[1]

    compared = []
    for element in Clickables(html).found:
        attributes = element.attributes
        first = int(element.cells[0].attributes["data-cell"]) if element.cells else None
        alone = {"first": first, "count": 1} if "data-cell" in attributes else {}
        listing = ask(attributes, **alone)
        # A slide's lone working is explained at once.
        is_listing = isinstance(listing, Listing)
        cells = listing.cells if is_listing else Vec([listing.value])
        values = cells.values
        if "data-rows" in attributes:
            assert listing.total == int(attributes["data-rows"]) * int(attributes["data-columns"])
        elif " row" in attributes.get("data-value", ""):
            rows, columns = re.findall(r"\d+", attributes["data-value"].replace(",", ""))
            assert listing.total == int(rows) * int(columns)
        elif "data-value" in attributes:
            assert attributes["data-value"] == formats.summary(values[0] if alone else values)
        elif element.cells:
            assert first == cells.first
            for cell, value in zip(element.cells, values, strict=True):
                is_share = attributes.get("data-scale") == "share"
                if cell.text:
                    assert_prints(cell.text, value, is_share)
                elif "data-scale" in attributes:
                    shade = SHADES[attributes["data-scale"]](value)
                    assert shade in cell.attributes["class"].split()
        compared += [(attributes, *cell) for cell in enumerate(values, cells.first)]
    # An explanation runs the model again, so only a few are asked for.
    for attributes, cell, value in rng.sample(compared, min(len(compared), 2)):
        explanation = ask(attributes, cell=cell)
        assert explanation.value == pytest.approx(value, abs=1e-9)
        if attributes["data-var"].startswith("grad:"):
            products = explanation.derivation.products
            assert sum(product.value for product in products) == pytest.approx(value, abs=1e-9)
            continue
        is_a_count = attributes["data-var"].startswith("working") and explanation.place
        assert explanation.formula or explanation.history or is_a_count
    return len(compared)


@pytest.mark.slow
@pytest.mark.parametrize("slug", SLIDES)
def test_the_number_clicked_is_the_number_explained(library, slug):
    rng = random.Random(slug)
    for state in STATES[:1] if slug in NOTHING_TO_CLICK else STATES:
        regions = talks.regions(library, slug, **state)
        compared = check("".join(regions.values()), library, rng)
        assert (compared == 0) == (slug in NOTHING_TO_CLICK), state


@pytest.mark.slow
@pytest.mark.parametrize("path", ["/read", "/code"])
def test_so_it_is_in_the_article_and_the_listing(client, library, path):
    state = {"model": "gist", "prefix": "", "temperature": 0.5}
    assert check(client.get(path, params=state).text, library, random.Random(0)) > 1000


def test_variables_that_share_an_address_keep_their_own_values(client):
    code = client.get("/parts/slides/backprop?w=2&x=3&c=1").json()["regions"]["code"]
    assert set(re.findall(r'data-var="a" data-value="(.*?)"', code)) == {"2", "6"}


def test_an_edit_is_not_put_down_to_training(client):
    asked = {"var": "wte", "cell": 5}
    trained, edited = (
        client.get("/parts/inspector", params=asked | {"edits": edits}).text
        for edits in ("", "wte:5:7")
    )
    assert "wte[0][5] = 7" in edited
    assert ("replaced it" in trained, "replaced it" in edited) == (False, True)
    assert edited.partition("<table>")[2] == trained.partition("<table>")[2] != ""
