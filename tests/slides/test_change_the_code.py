from dataclasses import replace
from itertools import islice

import pytest

import microgpt
from microgpt.lists.bundled import bundled_names, fingerprint
from microgpt.store.model import Snapshot
from microgpt.tracing.edits import EDITS, shipped_edit
from microgpt.tracing.program import shipped_program
from microgpt.training.edited.edit import Edit
from microgpt.training.planning import choose_recipe
from microgpt.training.run import stepwise
from microgpt_talk import shipped
from microgpt_talk.store.library import Library

import talks

SLUG = "change-the-code"
own = talks.python_of(SLUG)


def test_the_runs_belong_to_the_present_programs_and_list():
    """If not, run `make models`."""
    programs = {"original": shipped_program()} | {name: shipped_edit(name) for name in EDITS}
    assert {name: runs.fingerprint for name, runs in own.trained().items()} == {
        name: program.fingerprint for name, program in programs.items()
    }
    [(names, *_)] = {
        (r.names, r.batch_size, *r.steps, len(r.curves)) for r in own.trained().values()
    }
    assert names == fingerprint(bundled_names())


def test_pressing_train_repeats_the_first_run():
    names, edit, trained = bundled_names(), Edit("tied", shipped_edit("tied")), own.trained()
    events = stepwise(names, choose_recipe(None, {}, names, None, edit), "", None, edit)
    [snapshot] = islice((event for event in events if isinstance(event, Snapshot)), 1, 2)
    assert snapshot.step == trained["tied"].steps[1]
    assert snapshot.held_out_loss == pytest.approx(trained["tied"].curves[0][1], abs=1e-4)
    assert snapshot.unedited_loss == pytest.approx(trained["original"].curves[0][1], abs=1e-4)


@pytest.mark.parametrize("name", EDITS)
def test_the_guess_is_the_edited_programs(name):
    library, asked = Library(), {"prefix": "ann"}
    guess = own.trial(talks.view(library, SLUG, **asked), name).guess
    edited, unedited = (talks.view(library, program=p, **asked).read("probs") for p in (name, None))
    assert [choice.value for choice in guess.now] == [edited[choice.id] for choice in guess.now]
    assert guess.before == [unedited[choice.id] for choice in guess.now]
    assert guess.before != [choice.value for choice in guess.now]
    assert f"?program={name}" in talks.regions(library, SLUG, edit=name)["code"]


def test_only_runs_that_do_not_overlap_get_a_verdict():
    unedited = own.trained()["original"]
    spread = max(unedited.last) - min(unedited.last)
    moved = (
        unedited._replace(curves=[[loss + times * spread] for loss in unedited.last])
        for times in (-1.1, -0.9, 0.9, 1.1)
    )
    assert [runs.verdict for runs in moved] == ["better", "unclear", "unclear", "worse"]


def test_an_edit_that_does_not_fit_the_model_says_so(tmp_path):
    program = shipped_edit("tied").edited((('w["lm_head"] = matrix(vocab_size, n)', "pass"),))
    (file := tmp_path / "mine.py").write_text(program.text, "utf-8")
    talk = replace(shipped.talk(Library()), program=program, program_name=file.name)
    talk.library.offer("headless", microgpt.train(["ava", "bo"], program=file, steps=1).stored)
    for model, fits in [("headless", False), ("gist-early", True)]:
        reply = talk.respond(f"/parts/slides/{SLUG}", {"model": model, "edit": "gelu"})
        assert (reply.status, "does not fit" in reply.text) == (200, not fits)
