"""Who may do what, when the talk is shared."""

import asyncio
import math
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
import uvicorn
from starlette.testclient import TestClient

from microgpt_talk import shipped
from microgpt_talk.cli import main
from microgpt_talk.rendering.routing import Reply
from microgpt_talk.server.classroom import Classroom
from microgpt_talk.server.render_pool import RenderPool
from microgpt_talk.server.routes import guesses, training
from microgpt_talk.store.library import Library

import talks

ROOM = "192.0.2.1"  # reserved for examples; the test client opens no socket


@pytest.fixture
def people(deep_model_file, tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path))
    (tmp_path / "models").mkdir()
    shutil.copy(deep_model_file, tmp_path / "models" / "secret.safetensors")
    app = talks.app_for(Library(), Classroom([ROOM], 80))
    people = SimpleNamespace(
        lecturer=TestClient(app, "http://localhost", client=("127.0.0.1", 1)),
        student=TestClient(app, f"http://{ROOM}", client=("192.0.2.7", 1)),
        impostor=TestClient(app, "http://localhost", client=("192.0.2.7", 1)),
    )
    for visitor in (people.student, people.impostor):
        visitor.get("/api/slides", params={"code": app.state.classroom.code}).raise_for_status()
    yield people
    app.state.pool.close()


def test_only_the_lecturer_can_lead_train_upload_download_or_delete(people):
    asked = [(method, route.path) for route in training.router.routes for method in route.methods]
    asked += [("PUT", "/api/class"), ("GET", "/presenter"), ("GET", "/parts/join")]
    asked += [("POST", "/parts/slides/mlp")]
    for method, path in asked:
        for visitor in (people.student, people.impostor):
            reply = visitor.request(method, path.format(name="secret", list_id="names"))
            assert reply.status_code == 403, path


def test_a_huge_request_is_refused_before_it_is_parsed(people):
    assert people.student.put("/api/class", json={"query": "a" * 200_000}).status_code == 413
    assert people.lecturer.post("/api/lists", content="anna\n" * 40_000).json()["count"] == 40_000


def test_a_student_can_read_a_saved_model_only_while_it_is_presented(people):
    paths = [
        "/api/trace?model=secret",
        "/slides/mlp?model=secret",
        "/lab/compare?other=secret",
        "/parts/slides/mlp?model=secret",
    ]
    for presented, status in (("secret", 200), ("gist", 404)):
        people.lecturer.put("/api/class", json={"slug": "mlp", "query": f"model={presented}"})
        assert [people.student.get(path).status_code for path in paths] == [status] * 4
    for path in ("/", "/read", "/lab/compare", "/api/trace?model=nothing"):
        assert "secret" not in people.student.get(path).text


def test_a_helper_process_draws_what_the_server_would(people):
    ours, theirs = (
        who.get("/parts/slides/sampling?prefix=zo").json()
        for who in (people.lecturer, people.student)
    )
    assert ours["regions"] == theirs["regions"]
    assert "secret" not in theirs["bar"]["models"]


def test_a_frame_that_the_whole_class_wants_at_once_is_drawn_once(monkeypatch):
    library, asked = Library(), []

    async def slow_helper(*arguments):
        asked.append(arguments)
        await asyncio.sleep(0.01)
        return Reply(b"frame")

    async def turn_the_page():
        request = (shipped.talk(library), "/parts/slides/mlp", {}, "talk")
        return await asyncio.gather(*(pool.respond(*request) for _ in range(200)))

    pool = RenderPool(library)
    monkeypatch.setattr(pool, "_from_a_helper", slow_helper)
    with ThreadPoolExecutor(1) as thread:  # Playwright may be running a loop on this one
        assert thread.submit(asyncio.run, turn_the_page()).result() == [Reply(b"frame")] * 200
    assert len(asked) == 1
    pool.close()


def test_pages_carry_a_strict_policy_and_other_hosts_are_refused(people):
    policy = people.student.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert people.student.get("/", headers={"Host": "example.test"}).status_code == 400


def test_share_listens_everywhere_and_prints_the_address(monkeypatch, capsys):
    asked, create_server = [], socket.create_server
    monkeypatch.setattr("microgpt_talk.cli.serve.local_addresses", lambda: [ROOM])
    monkeypatch.setattr(
        socket, "create_server", lambda to: asked.append(to) or create_server(("127.0.0.1", 0))
    )
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: None)
    main(["--share", "--no-browser"])
    assert asked == [("0.0.0.0", 8000)]
    assert f"http://{ROOM}:" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(
    "program",
    [["-m", "microgpt_talk"], [talks.SUPPORT / "share_on_loopback.py"]],
    ids=["alone", "sharing"],
)
def test_ctrl_c_exits_quietly_with_a_stream_open(program):
    command = [sys.executable, *program, "--no-browser", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            connection = HTTPConnection(server.stdout.readline().split("/")[2])
            connection.request(
                "POST", "/api/run", '{"steps": 999999}', {"Content-Type": "application/json"}
            )
            connection.getresponse().read()
            connection.request("GET", "/api/run/events")
            assert connection.getresponse().readline().startswith(b"data:")
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=talks.PATIENCE)[1] == ""
            connection.close()
        finally:
            server.kill()


def test_the_lecturers_guesses_give_way_to_waiting_students(people, monkeypatch):
    monkeypatch.setattr(guesses, "SECONDS_A_REQUEST", math.inf)
    queries = ["prefix=a", "prefix=b", "prefix=c"]
    assert len(people.lecturer.post("/parts/slides/mlp", json=queries).json()) == 3
    monkeypatch.setattr(RenderPool, "is_busy", True)
    assert len(people.lecturer.post("/parts/slides/mlp", json=queries).json()) == 1
