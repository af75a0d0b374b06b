"""Two programs in one process, and the edits that a model's settings make."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from microgpt.errors import InputError
from microgpt.recipes import RECIPES
from microgpt.tracing.loops import trace_training
from microgpt.tracing.program import Program, shipped_program
from microgpt.tracing.trace import trace
from microgpt_talk import shipped
from microgpt_talk.store.library import Library

import talks

SCALE = " / head_dim**0.5"
EARLY = RECIPES["gist-early"].config


def words(html):
    return re.sub("<.*?>", "", html)


def regions(talk, slug, **query):
    return json.loads(talk.respond(f"/parts/slides/{slug}", query).body)["regions"]


def test_a_trace_equals_the_file_run_as_written_to_the_bit():
    model, program = Library().get("talk"), shipped_program()
    written = program.on(model)
    keys, values = written.new_cache(), written.new_cache()
    for step in trace(model, "christopher"):
        assert step.recorded["logits"] == written.gpt(step.tokens[-1], step.position, keys, values)


def test_figures_code_and_inspector_follow_each_program():
    ours = shipped.talk(Library())
    theirs = replace(ours, program=Program(ours.program.text.replace(SCALE, "")))
    before, edited, after = (regions(talk, "one-head") for talk in (ours, theirs, ours))
    assert before == after
    assert before["figure"] != edited["figure"]
    running = re.sub('<div class="line removed">.*?</div>', "", edited["code"])
    assert (SCALE in words(before["code"]), SCALE in words(running)) == (True, False)

    views = [talk.view(talks.slide("one-head"), {"head": "0"}) for talk in (ours, theirs)]
    scaled, plain = (view.vec("attn_logits").values for view in views)
    assert plain == pytest.approx([2 * score for score in scaled])

    asked = {"var": "attn_logits.0.0", "cell": "0"}
    explained = [talk.respond("/parts/inspector", asked).text for talk in (ours, theirs)]
    assert ["÷" in text for text in explained] == [True, False]


def test_the_values_beside_train_are_those_lines_own():
    ours = shipped.talk(Library())
    text = ours.program.text.replace("m[i] / (1 - beta1**steps_so_far)", "0.125")
    [step] = trace_training(Program(text), [(ours.library.get("gist"), ["a"])], "lm_head", 0)
    assert step.variables["m_hat"] == 0.125


def test_gist_early_shows_the_text_that_it_runs():
    talk = shipped.talk(Library())
    shown = [words(regions(talk, "mlp", model=name)["code"]) for name in ("gist", "gist-early")]
    assert ["relu(z) ** 2" in code for code in shown] == [False, True]
    assert talk.program.for_config(RECIPES["gist"].config) is talk.program


def test_a_program_that_cannot_take_a_models_settings_says_so():
    program = Program(shipped_program().text.replace("[relu(z) for", "[relu( z ) for"))  # same code
    with pytest.raises(InputError, match="relu"):
        program.for_config(EARLY)


def test_nothing_is_made_at_import():
    script = """
from microgpt_talk import shipped
from microgpt.tracing.program import shipped_program
assert list(vars(shipped_program())) == ["text", "settings"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
