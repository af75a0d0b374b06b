"""With --share, only those who have the code are served."""

import re
import time

import pytest
from starlette.testclient import TestClient

from microgpt_talk.server import door
from microgpt_talk.server.classroom import Classroom
from microgpt_talk.store.library import Library

import talks

ROOM, CODE = "192.0.2.1", "ABC234"  # reserved for examples; the test client opens no socket


@pytest.fixture
def app():
    app = talks.app_for(Library(), Classroom([ROOM], 80, code=CODE))
    yield app
    app.state.pool.close()


def phone(app, address="192.0.2.7", host=ROOM):
    return TestClient(app, f"http://{host}", client=(address, 1))


def test_every_route_refuses_whoever_has_no_code(app):
    routes = app.openapi()["paths"] | {"/openapi.json": ["get"]}
    assert "/api/class/events" in routes
    for stranger in (phone(app), phone(app, host="localhost")):
        stranger.cookies.set("class-80", CODE)
        for path, methods in routes.items():
            for method in methods:
                reply = stranger.request(method, re.sub(r"\{\w+\}", "mlp", path))
                assert reply.status_code == 403, path
                assert "needs_code" in reply.text or "Join the talk" in reply.text
                assert CODE not in reply.text


def test_the_code_lets_in_one_browser_and_leaves_the_address_bar(app):
    student = phone(app)
    reply = student.get("/slides/mlp?prefix=zo&code=+abc+234")
    assert (reply.status_code, reply.url) == (200, f"http://{ROOM}/slides/mlp?prefix=zo")
    assert student.get("/api/slides").status_code == 200
    assert phone(app).get("/api/slides").status_code == 403  # behind the same router


def test_a_browser_that_keeps_no_cookie_gets_in_too(app):
    url = f"/?code={CODE}"
    while (reply := phone(app).get(url, follow_redirects=False)).is_redirect:
        url = str(reply.url.join(reply.headers["location"]))
    assert (reply.status_code, url) == (200, f"http://{ROOM}/")
    assert phone(app).get("/", headers={"User-Agent": "another"}).status_code == 403
    assert phone(app, "192.0.2.8").get("/?cookie=sent").status_code == 403
    assert phone(app, "192.0.2.8").get("/?cookie=sent&code=é").status_code == 403


def test_wrong_guesses_shut_out_their_address_for_a_while(app, monkeypatch):
    seated, guesser = phone(app), phone(app)
    seated.get(f"/?code={CODE}")
    for guess in range(door.MOST_WRONG_GUESSES):
        assert "not this talk’s code" in guesser.get(f"/?code={guess}").text
    assert guesser.get(f"/?code={CODE}").status_code == 429
    assert seated.get("/").status_code == 200
    assert phone(app, "192.0.2.8").get(f"/?code={CODE}").status_code == 200
    now = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: now() + door.PERIOD_SECONDS)
    assert guesser.get(f"/?code={CODE}").status_code == 200


def test_each_talk_has_a_code_of_its_own():
    assert Classroom([ROOM], 80).code != Classroom([ROOM], 80).code
