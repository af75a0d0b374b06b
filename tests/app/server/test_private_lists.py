"""Nothing drawn from a user's own list reaches a phone, a handout or an export."""

import io
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.store.model import Ancestor, ListInfo
from microgpt.training.run import train
from microgpt_talk.cli import main
from microgpt_talk.server.classroom import Classroom
from microgpt_talk.store.library import Library
from microgpt_talk.store.recital import recital

import talks

ROOM = "192.0.2.1"  # reserved for examples; the test client opens no socket
ROSTER = tuple(name for name in bundled_names()[20_000:] if len(name) >= 7)[::200][:30]
FILE_NAME = "year-9-remedial.csv"


@pytest.fixture(scope="module")
def models():
    def after(steps):
        return train(ROSTER, RECIPES["talk"].changed(num_steps=steps), FILE_NAME).model

    return {"fresh": after(5), "parrot": after(400)}


@pytest.fixture
def folder(models, tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path / "data"))
    for name, model in models.items():
        Library().add(model, name, ROSTER)
    return tmp_path / "data"


def remove_the_list(folder):
    [path] = (folder / "lists").iterdir()
    path.unlink()


@contextmanager
def sharing():
    classroom = Classroom([ROOM], 80)
    app = talks.app_for(Library(), classroom)
    lecturer = TestClient(app, "http://localhost", client=("127.0.0.1", 1))
    student = TestClient(app, f"http://{ROOM}", client=("192.0.2.7", 1))
    student.get("/api/slides", params={"code": classroom.code})

    def present(query, allow=""):
        place = {"slug": "mlp", "query": query}
        return lecturer.put("/api/class", params={"allow": allow}, json=place).json()

    try:
        yield SimpleNamespace(lecturer=lecturer, student=student, present=present, room=classroom)
    finally:
        app.state.pool.close()


def everything_that_leaves(name, out):
    paths = ["/", "/read", "/code", "/print", "/handout", "/api/trace", "/parts/code/listing"]
    paths += [f"{base}/{slug}" for slug in talks.SLUGS for base in ("/parts/slides", "/slides")]
    paths += [f"/parts/read/{slug}" for slug in talks.SLUGS]
    paths += [f"{base}/{slug}" for slug in talks.BENCHES for base in ("/parts/lab", "/lab")]
    paths += [f"/parts/questions/{chapter}" for chapter in talks.CHAPTERS]
    state = {"model": name, "other": name, "prefix": ROSTER[0][:2], "allow": name}
    with sharing() as talk:
        talk.present(f"model={name}", allow=name)
        # First, so that any cache that the two share is filled from the list.
        private = talk.lecturer.get("/read", params=state).text
        replies = {path: talk.student.get(path, params=state) for path in paths}
        for path in ("/print", "/handout"):
            replies[f"the lecturer's {path}"] = talk.lecturer.get(path, params=state)
    assert {reply.status_code for reply in replies.values()} == {200}
    assert main(["export", "html", str(out), "--model", name, "--notes", "--allow-names"]) == 0
    sent = {path: reply.text for path, reply in replies.items()}
    return private, sent | {"export": out.read_text("utf-8")}


@pytest.mark.slow
def test_what_leaves_is_the_same_with_the_list_and_without_it(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "microgpt.gpt2.pretrained.is_installed", lambda: False
    )  # it would take seconds
    private, sent = everything_that_leaves("parrot", tmp_path / "with.html")
    remove_the_list(folder)
    private_without, sent_without = everything_that_leaves("parrot", tmp_path / "without.html")
    assert [path for path in sent if sent[path] != sent_without[path]] == []
    assert [path for path in sent if FILE_NAME in sent[path]] == []
    assert private != private_without


def test_a_lists_file_name_is_hidden_for_every_ancestor_and_for_a_text(folder, models, tmp_path):
    earlier = Ancestor("first", 1, ListInfo("earlier.csv", "0" * 64, 9), False)
    Library().add(replace(models["fresh"], ancestors=(earlier,)), "tuned")
    text = replace(model_file.shipped("tiny-gpt"), trained_on=ListInfo("diary.txt", "1" * 64, 99))
    model_file.save(text, tmp_path / "text.safetensors")
    library = Library(str(tmp_path / "text.safetensors"))
    for shown, names in (
        (library, {"earlier.csv", FILE_NAME, "diary.txt"}),
        (library.without_lists(), {"a private file"}),
    ):
        lists = [*shown.get("tuned").learned_from, shown.text_model.trained_on]
        assert {info.name for info in lists} == names


def test_a_recital_is_measured_if_the_list_is_here_and_feared_if_not(folder):
    def reasons():
        library = Library()
        return [recital(library.get(name), library) for name in ("talk", "fresh", "parrot")]

    talk, fresh, parrot = reasons()
    assert (talk, fresh) == ("", "")
    assert parrot.startswith("recites its list")
    remove_the_list(folder)
    talk, fresh, parrot = reasons()
    assert talk == ""
    assert "up to 5 times" in fresh  # a class list can be learned by heart in a few passes
    assert "up to 400 times" in parrot


def test_a_model_answers_for_the_lists_of_its_ancestors(folder, models):
    parrot, library = models["parrot"], Library()
    tuned = replace(
        parrot,
        trained_on=model_file.shipped("talk").trained_on,
        ancestors=(Ancestor("parrot", parrot.step, parrot.trained_on, True),),
    )
    assert recital(tuned, library).startswith("recites an earlier list")
    library.add(tuned, "tuned")
    library.delete("fresh")
    library.delete("parrot")
    assert recital(tuned, Library()).startswith("recites an earlier list")
    library.delete("tuned")
    assert recital(tuned, Library()).startswith("may recite an earlier list")


def test_the_class_gets_a_reciting_model_only_once_the_lecturer_agrees(folder):
    with sharing() as talk:
        for allow in ("", "fresh"):
            told = talk.present(f"model=parrot&prefix={ROSTER[0]}", allow)
            assert (told["shared"], told["reason"][:16]) == ("talk", "“parrot” recites")
            assert (talk.room.place.slug, talk.room.place.query) == ("mlp", "model=talk")
            assert talk.student.get("/api/trace?model=parrot").status_code == 404
        assert talk.present("model=parrot", allow="parrot")["reason"] == ""
        assert talk.present("model=fresh")["shared"] == "fresh"
        assert talk.present("model=parrot")["shared"] == "parrot"
        assert talk.student.get("/api/trace?model=parrot").status_code == 200


def test_a_model_that_takes_a_shared_ones_name_is_not_shared(folder):
    with sharing() as talk:
        talk.present("model=fresh")
        (folder / "models/parrot.safetensors").replace(folder / "models/fresh.safetensors")
        assert talk.student.get("/parts/slides/sampling?model=fresh").status_code == 404
        assert talk.student.get("/").status_code == 200


def test_a_reciting_model_named_at_the_start_is_withheld(folder, monkeypatch, capsys):
    served = []
    monkeypatch.setattr("microgpt_talk.cli.serve.local_addresses", lambda: [ROOM])
    monkeypatch.setattr("microgpt_talk.cli.serve.EVERY_INTERFACE", "127.0.0.1")
    monkeypatch.setattr("microgpt_talk.cli.serve.serve", lambda app, _: served.append(app))
    for name in ("fresh", "parrot"):
        main(["--share", "--no-browser", "--port", "0", "--model", name])
    shown = [app.state.classroom.for_students(app.state.talk.library).default for app in served]
    assert shown == ["fresh", "talk"]
    assert "“parrot” recites" in capsys.readouterr().out


def test_a_reciting_text_model_is_withheld_unless_allowed(folder, tmp_path, monkeypatch):
    served, text, model = [], tmp_path / "diary.txt", str(tmp_path / "diary.safetensors")
    text.write_text("my own secret words\n" * 20)
    small = ["--steps", "60", "--layers", "1", "--width", "8", "--block", "8", "--out", model]
    assert main(["train", str(text), "--recipe", "tiny-gpt", *small]) == 0
    monkeypatch.setattr("microgpt_talk.cli.serve.local_addresses", lambda: [ROOM])
    monkeypatch.setattr("microgpt_talk.cli.serve.EVERY_INTERFACE", "127.0.0.1")
    monkeypatch.setattr("microgpt_talk.cli.serve.serve", lambda app, _: served.append(app.state))
    for consent in ([], ["--allow-names"]):
        main(["--share", "--no-browser", "--port", "0", "--model", model, *consent])
    shown = [state.classroom.for_students(state.talk.library).text_model for state in served]
    assert [text_model.config.n_embd for text_model in shown] == [128, 8]
    assert [state.pool._opened for state in served] == ["talk", model]


@pytest.mark.parametrize("path", ["/print", "/handout"])
def test_a_reciting_models_handout_asks_first(folder, path):
    with sharing() as talk:
        page = talk.lecturer.get(f"{path}?model=parrot&prefix=a").text
    assert "“parrot” recites" in page
    assert f'href="{path[1:]}?model=parrot&amp;prefix=a&amp;allow=parrot"' in page
    assert not any(name in page for name in ROSTER)


def test_a_reciting_models_export_stops_where_it_cannot_ask(folder, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    assert main(["export", "pdf", str(tmp_path / "talk.pdf"), "--model", "parrot"]) == 2
    assert "--allow-names" in capsys.readouterr().err
    assert not (tmp_path / "talk.pdf").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "status"), [(b"\n", 2), (b"y\n", 0)])
def test_on_a_terminal_the_export_asks(folder, tmp_path, answer, status):
    out, (ours, theirs) = tmp_path / "talk.html", os.openpty()
    os.write(ours, answer)
    command = [sys.executable, "-m", "microgpt_talk", "export", "html", out, "--model", "parrot"]
    command += ["--lecture", "short"]
    assert subprocess.run(command, stdin=theirs, stderr=theirs, check=False).returncode == status
    assert b"[y/N]" in os.read(ours, 4000)
    assert out.exists() == (status == 0)
    os.close(ours)
    os.close(theirs)


def test_a_tiny_list_that_is_not_at_hand_is_asked_about_after_a_few_passes(folder):
    model = train(["zoë", "finn", "bo"], RECIPES["gist"].changed(num_steps=17), "three").model
    assert "may recite" in recital(model, Library())
