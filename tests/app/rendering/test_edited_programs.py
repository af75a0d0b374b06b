"""Students' edits against every slide. The file, run alone, is the judge of each number."""

import json
import re
import sys
from dataclasses import replace
from functools import cache
from html.parser import HTMLParser
from types import ModuleType
from urllib.parse import parse_qsl

import numpy as np
import pytest

import microgpt
from microgpt.analysis.scores import tested_loss as loss_on_a_list
from microgpt.arrays.network import Network
from microgpt.edited import model as edited_model
from microgpt.edited.vetting import vet
from microgpt.sampling.sampler import Sampler, write_names
from microgpt.store import model_file
from microgpt.tracing import program as programs
from microgpt.tracing.gradients import backward_pass
from microgpt_talk import shipped
from microgpt_talk.store.library import Library

import student_edits
import talks

MODEL = model_file.shipped("talk")
# The others run the shipped edits, or text models, and say so.
SLUGS = [s for s in talks.SLUGS if talks.slide(s).chapter.name != "gpt2" or s == "bigram"]
SLUGS.remove("change-the-code")
TESTED_BELOW = ("new-matrix", "new-variables", "renamed", "leaky-relu")
PRINTED = re.compile(r"[+−-]?\d+\.?(\d*)(%?)")


@pytest.fixture(autouse=True)
def few_names(monkeypatch):
    monkeypatch.setattr(edited_model, "NAMES_MEASURED", 4)


def talk_on(program):
    return replace(shipped.talk(Library()), program=program, program_name="mine.py")


def regions(talk, slug, **query):
    reply = talk.respond(f"/parts/{'lab' if slug in talks.BENCHES else 'slides'}/{slug}", query)
    assert reply.status == 200, (slug, reply.text)
    return json.loads(reply.body)["regions"]


def words(html):
    return " ".join(re.sub("<.*?>", "", html, flags=re.DOTALL).split())


class Alone:
    """The file, with none of our tracing."""

    def __init__(self, text):
        self.module = ModuleType(__name__)
        exec(text, vars(self.module))
        self.gpt = self.holding(float)
        self.variables = cache(self._variables)

    def holding(self, kind):
        weights = {name: [[*map(kind, row)] for row in w] for name, w in MODEL.weights.items()}
        return self.module.GPT(self.module.Config(), MODEL.uchars, weights)

    def _variables(self, after, temperature):
        """By address, as the last head of the only layer left them."""
        keys, values, found = [[]], [[]], {}

        def on_return(frame, event, _):
            if event == "return" and frame.f_code.co_name == "gpt":
                found.update(frame.f_locals)

        *earlier, last = enumerate(self.gpt.encode(after)[:-1])
        for pos_id, token_id in earlier:
            self.gpt.gpt(token_id, pos_id, keys, values)
        sys.setprofile(on_return)
        logits = self.gpt.gpt(last[1], last[0], keys, values)
        sys.setprofile(None)
        known = {name + place: found[name] for name in found for place in ("", ".0", ".0.3")}
        losses = [*map(self.module.surprise, self.module.softmax(logits))]
        return known | {"probs": self.module.chances(logits, temperature), "loss": losses}


class Cells(HTMLParser):
    """(address, query, cell, text) of each number that a figure prints or shows on pointing."""

    def __init__(self, html):
        super().__init__()
        self.found, self._open = [], [{}]
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self._open.append(self._open[-1] | dict(attributes))
        self.handle_data(dict(attributes).get("data-value", ""))

    def handle_endtag(self, tag):
        self._open.pop()

    def handle_data(self, text):
        at = self._open[-1]
        if {"data-explain", "data-cell"} <= at.keys() and PRINTED.fullmatch(text):
            query = dict(parse_qsl(at["data-explain"], keep_blank_values=True))
            self.found.append((at["data-var"], query, int(at["data-cell"]), text))


def check_numbers(html, alone):
    """Returns how many it could check."""
    checked = 0
    for address, query, cell, text in Cells(html).found:
        if query.keys() - {"model", "after", "temperature", "first", "count"}:
            continue
        if query["model"] != "talk" or "after" not in query:
            continue
        known = alone.variables(query["after"], float(query.get("temperature", 1)))
        if address in known:
            value = np.ravel(known[address])[cell]
            decimals, percent = PRINTED.fullmatch(text).groups()
            shown = float(text.rstrip("%").replace("−", "-"))
            either = [value * 100] if percent else [value, value * 100]
            assert min(abs(shown - v) for v in either) <= 0.51 * 10 ** -len(decimals), address
            checked += 1
    return checked


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in student_edits.EDITS if name not in TESTED_BELOW])
def test_no_slide_fails_or_shows_another_programs_number(name, monkeypatch):
    program = student_edits.program(name)
    vet(program)
    talk, alone, checked, stand_ins = talk_on(program), Alone(program.text), 0, []
    monkeypatch.setattr(Network, "__init__", lambda *_: stand_ins.append(slug))
    for slug in [*SLUGS, *talks.BENCHES]:
        drawn = regions(talk, slug)
        assert "Edited: mine.py" in words(drawn["heading"])
        checked += check_numbers(drawn["figure"] + drawn["takeaway"], alone)
    assert stand_ins == []
    assert checked > 500

    view = talk.view(talks.slide("loss"), {})
    sampler, names = Sampler(seed=3), view.examples.scored
    written = [alone.gpt.sample("a", 1, sampler.rng(i)) for i in range(3)]
    assert write_names(view.model, ["a"] * 3, sampler) == written
    losses = [loss for doc in names for loss in alone.gpt.losses_of(doc)]
    assert loss_on_a_list(view.model, view.examples).value == pytest.approx(np.mean(losses))


@pytest.mark.parametrize("name", ["tied", "window", "leaky-relu"])
def test_gradients_are_those_of_the_files_own_backward(name):
    program = student_edits.program(name)
    alone = Alone(program.text)
    gpt = alone.holding(lambda z: alone.module.Value(float(z)))
    losses = gpt.losses_of("ann")
    (sum(losses) / len(losses)).backward()
    found = backward_pass(talk_on(program).view(talks.slide("loss"), {}).model, "ann")
    for matrix, rows in gpt.state_dict.items():
        assert found.weights[matrix] == pytest.approx(np.array([[p.grad for p in r] for r in rows]))


@pytest.mark.parametrize(
    ("slug", "program", "untrue", "live"),
    [
        ("one-head", "no-scale", "√", "Share"),
        ("residual", "no-residual", "in all", "x after each step"),
        ("relu", "gelu", "set to zero", "gelu"),
        ("mlp", "gelu", "relu", "gelu"),
        ("block", "no-residual", "adds", "The variables of this program"),
        ("training", "tied", "real run", "Train one with yours"),
    ],
)
def test_words_about_a_changed_line_give_way_to_the_diff(slug, program, untrue, live):
    talk = shipped.talk(Library())
    before, after = regions(talk, slug), regions(talk, slug, program=program)
    assert untrue in words(before["figure"])
    assert untrue not in words(after["figure"] + after["takeaway"])
    assert live in words(after["figure"])
    assert "line removed" in after["code"]
    assert 'class="note"' not in after["code"]


def test_a_slide_about_other_lines_keeps_its_words():
    talk = shipped.talk(Library())
    before, after = regions(talk, "qkv"), regions(talk, "qkv", program="gelu")
    assert words(before["takeaway"]) == words(after["takeaway"])


@pytest.mark.parametrize("slug", ["scaling-up", "change-the-code"])
def test_a_slide_that_runs_other_code_says_so(slug):
    assert "does not act here" in regions(talk_on(student_edits.program("greedy")), slug)["heading"]


def test_a_figure_whose_variable_is_gone_shows_those_that_there_are():
    drawn = regions(talk_on(student_edits.program("renamed")), "relu")
    assert "This program has no mlp_act." in drawn["takeaway"]
    assert 'data-var="hidden.0"' in drawn["figure"]


def test_a_step_that_gains_a_matrix_is_not_drawn_as_a_plain_function():
    gate = '[relu(z) * g for z, g in zip(mlp_pre, linear(mlp_in, w["layer0.mlp_fc1"]))]'
    talk = talk_on(student_edits.edited((student_edits.ACTIVATION, gate)))
    for slug in ("relu", "mlp", "whole-model"):
        assert "The variables of this program" in regions(talk, slug)["figure"], slug


def test_a_new_variable_is_explained():
    talk = talk_on(student_edits.program("new-variables"))
    code = regions(talk, "lm-head")["code"]
    assert {"size", "halved"} <= set(re.findall(r'data-var="(\w+)"[^>]* data-explain', code))
    for variable, sign in (("halved", "÷"), ("size", "^")):
        explained = talk.respond("/parts/inspector", {"var": variable, "cell": "0"})
        assert sign in explained.text


def test_a_program_that_needs_a_new_matrix_says_to_train_it():
    talk = talk_on(student_edits.program("new-matrix"))
    for slug in SLUGS:
        assert not re.search('data-var="(logits|probs|loss)', regions(talk, slug)["figure"]), slug
    assert "needs a matrix bias of 1 × 27" in regions(talk, "one-job")["figure"]


def test_slides_with_a_second_model_do_not_ask_to_train_what_is_trained(tmp_path):
    (file := tmp_path / "mine.py").write_text(student_edits.program("new-matrix").text, "utf-8")
    microgpt.train(["emma", "ava", "mia"], program=file, steps=2).save(tmp_path / "m.safetensors")
    talk = talk_on(student_edits.program("new-matrix"))
    talk = replace(talk, library=Library(str(tmp_path / "m.safetensors")))
    assert "The loss over many names" in regions(talk, "switch-off")["figure"]
    assert not regions(talk, "compare")["outdated"]
    assert "a model that another program trained" in regions(talk, "chinese")["takeaway"]


def test_an_edit_stands_where_a_models_setting_would_go():
    early = model_file.shipped("gist-early").config
    text = student_edits.program("gelu").for_config(early).text
    assert ("[gelu(z) for" in text, "math.cos" in text) == (True, True)
    drawn = regions(shipped.talk(Library()), "relu", program="gelu", model="gist-early")
    assert "relu(z) ** 2" in words(drawn["code"])


@pytest.mark.parametrize("path", ["/slides/one-head", "/embed/one-head", "/parts/read/one-head"])
def test_a_title_about_a_changed_line_is_marked(path):
    talk = shipped.talk(Library())
    assert "Before the edit:" in talk.respond(path, {"program": "no-scale"}).text
    assert "Before the edit:" not in talk.respond(path, {"program": "gelu"}).text


def test_a_fault_that_only_one_prefix_meets_is_shown_there(monkeypatch):
    trap = "        while (token_id, pos_id) == (16, 2):\n            pass\n"
    program = student_edits.edited((student_edits.LAST_LINE, trap + student_edits.LAST_LINE))
    vet(program)
    monkeypatch.setattr(programs, "SECONDS_A_CALL", 0.3)
    talk = talk_on(program)
    drawn = regions(talk, "one-job", prefix="aq")
    assert "Does the loop ever end?" in drawn["figure"]
    assert "while (token_id" in words(re.search('line faulty">.*?</div>', drawn["code"])[0])
    assert "Does the loop" not in regions(talk, "one-job", prefix="qa")["figure"]


def test_a_link_names_only_what_ships_or_was_given():
    talk = talk_on(student_edits.program("greedy"))
    asked = ["mine.py", "original", "gelu", "gpt.py", "../microgpt/gpt.py", "print(1)"]
    statuses = [talk.respond("/slides/one-job", {"program": name}).status for name in asked]
    assert statuses == [200, 200, 200, 404, 404, 404]
    figure = regions(talk, "one-head", program="no-scale")["figure"]
    assert all("program=no-scale" in query for query in re.findall('data-explain="(.*?)"', figure))


def test_shares_that_no_longer_go_by_position_are_not_drawn_beside_letters():
    latest = [(f"in {cache}[li]]", f"in {cache}[li][-2:]]") for cache in ("keys", "values")]
    talk = talk_on(student_edits.edited(*latest))
    for slug in ("one-head", "split-heads", "four-heads", "real-heads", "qkv"):
        assert "The variables of this program" in regions(talk, slug)["figure"], slug


def test_a_size_that_the_model_overrules_is_remarked_on():
    talk = talk_on(student_edits.edited(("n_head: int = 4", "n_head: int = 2")))
    assert "keeps n_head = 4" in regions(talk, "one-head")["problem"]
