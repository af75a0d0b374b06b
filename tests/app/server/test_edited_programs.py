"""The server, its helpers and the exports run the file that the command line gave."""

import gzip

import pytest
from starlette.testclient import TestClient

from microgpt_talk import shipped
from microgpt_talk.cli import main
from microgpt_talk.program_file import ProgramFile
from microgpt_talk.server import render_pool
from microgpt_talk.server.application import create_app
from microgpt_talk.store.library import Library

import student_edits

UNSCALED = student_edits.program("no-scale").text


def first_score(client, **query):
    return client.get("/api/trace", params=query).json()["steps"][0]["layers"][0]["attn_logits"][0]


def test_a_file_that_starts_broken_is_run_once_it_is_mended(tmp_path):
    (path := tmp_path / "mine.py").write_text(UNSCALED + "def (", "utf-8")
    app = create_app(shipped.talk(Library()), program=ProgramFile(path))
    client = TestClient(app, base_url="http://localhost", client=("127.0.0.1", 1))
    broken, [scaled] = client.get("/parts/lecture").json(), first_score(client)
    assert "mine.py:364: SyntaxError" in broken["faults"][0]

    path.write_bytes(UNSCALED.replace("\n", "\r\n").encode("utf-8-sig"))  # as Notepad might
    app.state.watcher.read_again()
    mended = client.get("/parts/lecture").json()
    assert (mended["faults"], mended["edition"] == broken["edition"]) == ([], False)
    assert first_score(client) == pytest.approx([2 * scaled])
    assert first_score(client, program="original") == [scaled]


def test_a_helper_draws_with_the_servers_program():
    wanted = render_pool.Edition("full", None, "", ("mine.py", UNSCALED))
    reply = render_pool._respond("talk", wanted, "talk", "/parts/slides/one-head", {})
    assert "9.20" in gzip.decompress(reply.body).decode()


def test_an_export_refuses_a_broken_program(tmp_path, capsys):
    (path := tmp_path / "mine.py").write_text(UNSCALED.replace("q[cut]", "q[cat]"), "utf-8")
    assert main(["export", "html", str(tmp_path / "out.html"), "--program", str(path)]) == 2
    assert "mine.py:258: NameError" in capsys.readouterr().err
