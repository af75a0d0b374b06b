"""Lists, runs and saved models, through the API, with the real worker process."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import httpx2
import pytest
from starlette.testclient import TestClient

from microgpt.store import model_file
from microgpt.store.model import ProgramInfo
from microgpt_talk.store.library import Library

import talks

CLASS = "Anna\nBen\nChloé\nDavid\nElif\nFinn\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def site(folder):
    app = talks.app_for(Library())
    yield TestClient(app, base_url="http://localhost", client=("127.0.0.1", 1))
    app.state.trainer.stop_worker()


def reports(site):
    lines = site.get("/api/run/events").text.splitlines()
    return [json.loads(line[5:]) for line in lines if line.startswith("data:")]


def train(site, **settings):
    list_id = site.post("/api/lists?name=class.txt", content=CLASS).json()["id"]
    reply = site.post("/api/run", json={"list": list_id, "steps": 100} | settings)
    assert reply.status_code == 202, reply.text
    return reports(site)[-1]


def test_a_list_is_shown_as_read(site):
    content = "Our class\n\nname;age\nZOË;9\nBo;8\n".encode()
    preview = site.post("/api/lists", content=content).json()
    assert (preview["count"], preview["first"], preview["column"]) == (2, ["zoë", "bo"], "name")
    assert preview["alphabet"] == "bozë"
    assert [row["reason"] for row in preview["left_out"]] == ["title", "header"]


def test_an_ambiguous_column_is_asked_about(site):
    content = "first name,last name\nAda,Byron\nBo,Lee\n"
    assert site.post("/api/lists", content=content).json()["columns"] == ["first name", "last name"]
    chosen = site.post("/api/lists?column=last name", content=content)
    assert chosen.json()["first"] == ["byron", "lee"]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"a\n" * 11_000_000, "20 MB")], ids=["empty", "huge"]
)
def test_a_list_past_the_limits_is_refused(site, content, cause):
    assert cause in site.post("/api/lists", content=content).json()["detail"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"heads": 5}, "5 heads"),
        ({"steps": 10**9}, "steps"),
        ({"width": 256, "layers": 8}, "parameters"),
        ({"width": 128, "layers": 8, "batch": 1024}, "memory"),
        ({"recipe": "soup"}, "soup"),
        ({"list": "gone"}, "Choose it again"),
    ],
)
def test_impossible_runs_are_refused_before_they_start(site, settings, cause):
    assert cause in site.post("/api/run", json=settings).json()["detail"]
    assert site.get("/api/run/events").status_code == 404


def test_a_model_is_kept_with_its_list_until_it_is_deleted(site, folder):
    first = train(site, steps=300)
    assert (first["status"], first["model"], first["step"]) == ("finished", "my-class", 300)
    assert all(copied == (name in CLASS.lower().split()) for name, copied in first["samples"])
    saved = (folder / "models" / "my-class.safetensors").read_bytes()
    assert train(site, seed=1)["model"] == "my-class-2"
    assert site.get("/api/models/my-class").content == saved

    restarted = Library()
    assert restarted.examples(restarted.get("my-class")).names[2] == "chloé"
    for name, lists_left in (("my-class", 1), ("my-class-2", 0)):
        assert site.delete(f"/api/models/{name}").status_code == 204
        assert len(list((folder / "lists").iterdir())) == lists_left
    assert site.delete("/api/models/talk").status_code == 404


def test_a_run_can_be_cancelled_and_another_started(site):
    site.post("/api/run", json={"steps": 1_000_000})
    assert site.post("/api/run", json={}).status_code == 409
    assert site.get("/slides/mlp").status_code == 200
    site.delete("/api/run")
    assert reports(site)[-1]["status"] == "cancelled"
    assert site.get("/api/models").json() == list(model_file.SHIPPED)
    assert train(site)["status"] == "finished"


def test_a_cancelled_run_can_be_kept_and_continued_on_its_own_list(site):
    assert site.post("/api/run/keep").status_code == 422
    list_id = site.post("/api/lists?name=class.txt", content=CLASS).json()["id"]
    site.post("/api/run", json={"list": list_id, "steps": 1_000_000})
    site.delete("/api/run")
    kept = site.post("/api/run/keep").json()
    assert kept["model"] == site.post("/api/run/keep").json()["model"] == "my-class"
    model = Library().get("my-class")
    assert (model.step, model.config.num_steps) == (kept["step"], 1_000_000)
    assert site.get("/slides/watch-it-learn?model=my-class").status_code == 200

    site.post("/api/run", json={"from": "my-class", "steps": 5})
    continued = Library().get(reports(site)[-1]["model"])
    assert (continued.trained_on, continued.started_from.steps) == (model.trained_on, model.step)


def test_a_server_that_ends_saves_its_run(site, capsys):
    site.post("/api/run", json={"steps": 1_000_000})
    while not site.app.state.trainer.run.so_far:
        time.sleep(0.01)
    site.app.state.trainer.stop_worker()
    assert "my-talk.safetensors" in capsys.readouterr().out
    assert Library().get("my-talk").was_stopped


def test_steps_that_are_left_out_are_fitted_to_the_list(site):
    assert train(site, steps=None)["steps"] < 30


@pytest.mark.parametrize("field", ["list", "recipe", "name", "from", "steps"])
def test_a_lone_surrogate_is_refused(site, field):
    body, headers = json.dumps({field: "\ud800"}), {"Content-Type": "application/json"}
    assert "surrogate" in site.post("/api/run", content=body, headers=headers).json()["detail"]


def test_a_diverging_run_stops_and_says_why(site):
    last = train(site, learning_rate=10)
    assert (last["status"], last["model"]) == ("failed", None)
    assert "diverged" in last["message"]


def test_a_full_disk_loses_neither_the_old_model_nor_the_new(site, folder, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    train(site)
    before = {path: path.read_bytes() for path in folder.glob("*/*")}
    monkeypatch.setattr(os, "fsync", no_space)
    last = train(site, seed=1)
    assert "No space left" in last["message"]
    assert site.get(f"/slides/mlp?model={last['model']}").status_code == 200
    assert {path: path.read_bytes() for path in folder.glob("*/*")} == before


@pytest.mark.slow
@pytest.mark.parametrize("moment", range(1, 6))
def test_a_kill_at_any_moment_of_a_save_loses_no_earlier_model(site, folder, moment):
    train(site)
    before = {path: path.read_bytes() for path in folder.glob("*/*")}
    command = [sys.executable, talks.SUPPORT / "die_in_mid_save.py", str(moment)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[4]
            with httpx2.Client(base_url=url, trust_env=False) as client:
                list_id = client.post("/api/lists?name=class.txt", content=CLASS).json()["id"]
                with suppress(httpx2.TransportError):  # it may die before it answers
                    client.post("/api/run", json={"list": list_id, "steps": 50})
            assert server.wait(timeout=talks.PATIENCE) == -signal.SIGKILL
        finally:
            server.kill()
    assert {path: path.read_bytes() for path in before} == before
    assert site.get("/api/models").json() == [*model_file.SHIPPED, "my-class"]

    [draft] = folder.glob("*/.*.part")
    os.utime(draft, (0, 0))
    assert Library().get(train(site, steps=70)["model"]).step == 70
    assert not draft.exists()


def test_a_loaded_file_gets_a_safe_and_unused_name(site, folder):
    content = site.get("/api/models/gist").content
    for wanted, given in (("../../<b>李 x.safetensors", "b-李-x"), ("talk", "talk-2")):
        reply = site.post("/api/models", params={"name": wanted}, content=content)
        assert reply.json()["name"] == given
        assert site.get(f"/api/models/{given}").content == content
    assert len(list(folder.parent.rglob("*.safetensors"))) == 2
    refusal = site.post("/api/models?name=cat.png", content=b"\x89PNG" * 9).json()["detail"]
    assert refusal.startswith("cat.png cannot be opened")


@pytest.mark.parametrize(
    "header", [{"Origin": "http://example.test"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_another_site_cannot_write(site, header):
    assert site.post("/api/lists", content=CLASS, headers=header).status_code == 403
    assert site.delete("/api/run", headers=header).status_code == 403


def test_two_servers_saving_at_once_lose_nothing(folder):
    model = model_file.shipped("gist-early")
    with ThreadPoolExecutor(2) as pool:
        saved = list(pool.map(lambda _: Library().add(model, "same")[0], range(12)))
    assert len(set(saved)) == 12
    assert all(Library().get(name).step == 500 for name in saved)


def test_a_data_folder_that_cannot_be_made_still_lets_one_train(site, folder):
    folder.write_text("a file is in the way")
    last = train(site)
    assert last["status"] == "finished"
    assert "Download it" in last["message"]
    assert site.get(f"/api/models/{last['model']}").status_code == 200


@pytest.mark.slow
def test_a_killed_server_takes_its_worker_along_and_keeps_earlier_models(site, folder):
    train(site)
    command = [sys.executable, "-m", "microgpt_talk", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        url = server.stdout.readline().split()[4]
        with httpx2.Client(base_url=url, trust_env=False) as client:
            client.post("/api/run", json={"steps": 999_999, "name": "my-class"})
            for _ in range(2):  # closing the page in mid-stream does not end the run
                with client.stream("GET", "/api/run/events") as events:
                    assert '"running"' in next(events.iter_lines())
        server.kill()
        server.communicate(
            timeout=talks.PATIENCE
        )  # returns once the worker, too, has let go of the pipe
    assert Library().get("my-class").step == 100
    assert len(list((folder / "models").iterdir())) == 1


@pytest.mark.slow
def test_an_edit_trains_beside_gpt_py_and_its_model_opens_with_it(site):
    assert "no-wpe" in site.get("/parts/trainer?program=no-wpe").text
    site.post("/api/run", json={"program": "no-wpe", "steps": 3})
    last = reports(site)[-1]
    assert (last["status"], last["model"]) == ("finished", "no-wpe")
    assert "unedited" in last["html"]
    implied, named, original = (
        site.get(f"/api/trace?model=no-wpe&prefix=a&program={name}").json()["steps"]
        for name in ("", "no-wpe", "original")
    )
    assert implied == named != original
    assert "Edited: no-wpe" in site.get("/slides/one-job?model=no-wpe").text


def test_a_model_without_its_program_says_so_and_can_still_be_managed(site):
    model = replace(model_file.shipped("gist"), trained_with=ProgramInfo("mine.py", "0" * 64))
    site.post("/api/models?name=lost", content=model_file.to_bytes(model))
    refusal = site.get("/parts/slides/one-job?model=lost")
    assert (refusal.is_client_error, "mine.py" in refusal.text) == (True, True)
    assert "mine.py" in site.post("/api/run", json={"from": "lost", "list": "names"}).text
    assert site.get("/parts/trainer?model=lost").is_success
    assert site.get("/api/models/lost").is_success
    assert site.delete("/api/models/lost").is_success


def test_a_run_takes_no_path_for_its_program(site):
    assert site.post("/api/run", json={"program": model_file.__file__}).status_code == 404
