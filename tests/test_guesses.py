"""Many frames in one request."""

import math

import pytest

from microgpt_talk.routes import guesses


@pytest.fixture
def unhurried(monkeypatch):
    monkeypatch.setattr(guesses, "SECONDS_A_REQUEST", math.inf)


@pytest.mark.parametrize("path", ["/parts/slides/sampling", "/parts/lab/step"])
def test_a_guess_is_the_frame_that_its_key_would_get(client, unhurried, path):
    queries = ["", "prefix=", "prefix=zo&temperature=0.5", "prefix=%3Cb%3E+%C3%A9", "model=deep"]
    frames = [client.get(f"{path}?{query}").json() for query in queries]
    assert client.post(path, json=queries).json() == frames


def test_a_refused_guess_does_not_cost_the_others(client, unhurried):
    queries = ["temperature=-1", "model=nobody", "edits=nonsense", "prefix=a"]
    *refused, frame = client.post("/parts/slides/mlp", json=queries).json()
    assert refused == [None] * 3
    assert frame["controls"]["prefix"] == "a"


def test_guessing_stops_when_its_time_is_up(client, monkeypatch):
    monkeypatch.setattr(guesses, "SECONDS_A_REQUEST", -1)
    [frame] = client.post("/parts/slides/mlp", json=["prefix=a", "prefix=b"]).json()
    assert frame["controls"]["prefix"] == "a"


def test_too_many_guesses_are_refused(client):
    reply = client.post("/parts/slides/mlp", json=[""] * (guesses.MOST_GUESSES + 1))
    assert reply.status_code == 422
    assert f"at most {guesses.MOST_GUESSES}" in reply.json()["detail"]
