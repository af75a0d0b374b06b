"""Many frames in one request."""

import json
import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from microgpt_talk.rendering.state import State
from microgpt_talk.server.routes import guesses

AS_JSON = {"Content-Type": "application/json"}


@pytest.fixture
def unhurried(monkeypatch):
    monkeypatch.setattr(guesses, "SECONDS_A_REQUEST", math.inf)


@pytest.mark.parametrize("path", ["/parts/slides/sampling", "/parts/lab/step"])
def test_a_guess_is_the_frame_that_its_key_would_get(client, unhurried, path):
    queries = ["", "prefix=", "prefix=zo&temperature=0.5", "prefix=%3Cb%3E+%C3%A9", "model=deep"]
    frames = [client.get(f"{path}?{query}").json() for query in queries]
    assert client.post(path, json=queries).json() == frames


def test_a_refused_guess_does_not_cost_the_others(client, unhurried):
    queries = ["temperature=-1", "model=nobody", "stage=last", "prefix=a"]
    *refused, frame = client.post("/parts/slides/mlp", json=queries).json()
    assert refused == [None] * 3
    assert frame["bar"]["prefix"] == "a"


def test_guessing_stops_when_its_time_is_up(client, monkeypatch):
    monkeypatch.setattr(guesses, "SECONDS_A_REQUEST", -1)
    [frame] = client.post("/parts/slides/mlp", json=["prefix=a", "prefix=b"]).json()
    assert frame["bar"]["prefix"] == "a"


def test_too_many_guesses_are_refused(client):
    reply = client.post("/parts/slides/mlp", json=[""] * (guesses.MOST_GUESSES + 1))
    assert reply.status_code == 422
    assert f"at most {guesses.MOST_GUESSES}" in reply.json()["detail"]


@given(fields=st.lists(st.tuples(st.sampled_from(list(State.model_fields)), st.text()), max_size=3))
@example(fields=[("prefix", "\ud800")])
@example(fields=[("model", "\ud800")])
def test_no_guess_breaks_the_server(client, fields):
    body = json.dumps(["&".join(map("=".join, fields))])
    reply = client.post("/parts/slides/one-job", content=body, headers=AS_JSON)
    assert reply.status_code in (200, 422)
