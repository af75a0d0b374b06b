"""The server, its helpers and the exports run the file that the command line gave."""

import gzip
import json
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from multiprocessing import active_children

import pytest
from anyio.from_thread import start_blocking_portal
from starlette.testclient import TestClient

from microgpt_talk import program_file, shipped
from microgpt_talk.cli import main
from microgpt_talk.program_file import ProgramFile
from microgpt_talk.server import render_pool
from microgpt_talk.server.application import create_app
from microgpt_talk.server.classroom import Classroom
from microgpt_talk.store.library import Library

import student_edits

UNSCALED = student_edits.program("no-scale").text
LAST_LINE = student_edits.LAST_LINE


def first_score(client, **query):
    return client.get("/api/trace", params=query).json()["steps"][0]["layers"][0]["attn_logits"][0]


def lecturer_of(program):
    app = create_app(shipped.talk(Library()), program=program)
    return TestClient(app, base_url="http://localhost", client=("127.0.0.1", 1))


@pytest.fixture
def mine(tmp_path):
    with closing(ProgramFile(tmp_path / "mine.py")) as file:
        yield file


def test_a_file_that_starts_broken_is_run_once_it_is_mended(mine):
    mine.path.write_text(UNSCALED + "def (", "utf-8")
    client = lecturer_of(mine)
    broken, [scaled] = client.get("/parts/lecture").json(), first_score(client)
    assert "mine.py:364: SyntaxError" in broken["faults"][0]

    mine.path.write_bytes(UNSCALED.replace("\n", "\r\n").encode("utf-8-sig"))  # as Notepad might
    client.app.state.watcher.read_again()
    mended = client.get("/parts/lecture").json()
    assert (mended["faults"], mended["edition"] == broken["edition"]) == ([], False)
    assert first_score(client) == pytest.approx([2 * scaled])
    assert first_score(client, program="original") == [scaled]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="others may not enforce a limit on memory")
def test_a_save_that_would_end_or_hang_the_server_is_shown_with_its_line(mine, monkeypatch):
    mine.path.write_text(UNSCALED, "utf-8")
    client = lecturer_of(mine)
    before = first_score(client)
    for line, seconds, told in [
        ("bytearray(2 * 10**9)", 30, "more memory"),
        ("import os; os._exit(0)", 30, "ended Python"),
        ("sum(range(10**15))", 1, "still running after 1 seconds"),
    ]:
        monkeypatch.setattr(program_file, "SECONDS_A_TRIAL", seconds)
        mine.path.write_text(UNSCALED.replace(LAST_LINE, f"        {line}\n{LAST_LINE}"), "utf-8")
        client.app.state.watcher.read_again()
        [fault] = client.get("/parts/lecture").json()["faults"]
        assert all(part in fault for part in ("mine.py:275: ", told, line)), fault
        assert first_score(client) == before


def on_the_prefix_ab(mine, line):
    """The trial of a save never has “b” second."""
    mine.path.write_text(
        UNSCALED.replace(
            LAST_LINE, f"        if (token_id, pos_id) == (1, 2): {line}\n{LAST_LINE}"
        ),
        "utf-8",
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("sum(range(10**15))", "still running after"),
        ("import os; os._exit(0)", "ended Python"),
        ("sys.exit()", "ends the program"),
        ("raise KeyboardInterrupt", "ends the program"),
    ],
)
def test_what_only_one_prefix_meets_is_shown_with_its_line(mine, line, told):
    on_the_prefix_ab(mine, line)
    client = lecturer_of(mine)
    assert client.get("/parts/lecture").json()["faults"] == []
    regions = client.get("/parts/slides/one-head", params={"prefix": "ab"}).json()["regions"]
    assert "Line 275" in regions["figure"]
    assert told in regions["figure"]
    assert "faulty" in regions["code"]
    assert client.get("/api/trace", params={"prefix": "a"}).status_code == 200
    assert "9.20" in client.get("/parts/slides/one-head").text


@pytest.mark.slow
def test_the_api_and_the_training_dialog_try_the_program_elsewhere_first(mine):
    on_the_prefix_ab(mine, "import os; os._exit(0)")
    client = lecturer_of(mine)
    for reply in (client.get("/api/trace?prefix=ab"), client.post("/api/run", json={})):
        assert (reply.status_code, reply.json()["line"]) == (422, 275)


@pytest.mark.slow
def test_a_students_prefix_cannot_end_the_server(mine):
    on_the_prefix_ab(mine, "import os; os._exit(0)")
    room = "192.0.2.1"  # reserved for examples; the test client opens no socket
    app = create_app(shipped.talk(Library()), Classroom([room], 80), program=mine)
    student = TestClient(app, f"http://{room}", client=("192.0.2.7", 1))
    with closing(app.state.pool):
        student.get("/api/slides", params={"code": app.state.classroom.code}).raise_for_status()
        for path in ("/parts/slides/one-head", "/slides/one-head"):
            assert "Line 275" in student.get(path, params={"prefix": "ab"}).text


@pytest.mark.slow
def test_another_process_draws_what_the_server_would(mine):
    mine.path.write_text(UNSCALED, "utf-8")
    client = lecturer_of(mine)

    def drawn_apart(*request):
        with start_blocking_portal() as portal:
            return portal.call(client.app.state.apart.respond, *request)

    talk = client.app.state.talk
    talk.library.default = talk.library.hold(Library().get("gist"), "unsaved")
    for path in ("/slides/one-head", "/parts/slides/loss"):
        query = {"lang": "zh-Hant"}
        assert drawn_apart(talk, path, query).text == talk.respond(path, query).text
    student = replace(talk, library=talk.library.showing_only("talk"), role="student")
    assert drawn_apart(student, path, {"model": "unsaved"}).status == 404


def test_a_page_follows_the_packages_own_file_and_only_a_page_starts_a_process():
    others = set(active_children())
    with closing(ProgramFile()) as file:
        client = lecturer_of(file)
        client.app.state.is_warm = True
        assert "data-edition" in client.get("/").text
        assert set(active_children()) <= others
        client.get("/parts/lecture")
        assert len(set(active_children()) - others) == 1


def test_the_pane_names_the_file_that_ran_and_the_notes_tell_of_the_edit():
    talk = shipped.talk(Library())
    talk = replace(talk, program=student_edits.program("no-scale"), program_name="mine.py")

    def regions(slug, **query):
        return json.loads(talk.respond(f"/parts/slides/{slug}", query).text)["regions"]

    assert '"file">mine.py<' in regions("one-head")["code"]
    assert '"file">gpt.py<' in regions("one-head", program="original")["code"]
    assert "Gone: <code>attn_logits = [dot(q_h, k_t) / head" in regions("one-head")["notes"]
    assert "New, on line 245: <code>x = tok_emb" in regions("embedding", program="no-wpe")["notes"]


def test_a_student_polls_only_if_the_lecturer_has_files_of_their_own():
    talk = replace(shipped.talk(Library()), is_watched=True, role="student")
    assert "data-edition" not in talk.respond("/code").text
    assert "data-edition" in replace(talk, program_name="mine.py").respond("/code").text


def test_the_packages_own_file_may_be_broken_from_the_start(tmp_path):
    package = shutil.copytree(program_file.OWN_FILE.parent, tmp_path / "microgpt")
    (package / "gpt.py").write_text(UNSCALED + "def (", "utf-8")
    command = [sys.executable, "-m", "microgpt_talk", "export", "html", "out.html"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "gpt.py:364: SyntaxError" in done.stderr
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_a_helper_draws_with_the_servers_program():
    wanted = render_pool.Edition("full", None, "", ("mine.py", UNSCALED))
    reply = render_pool._respond("talk", wanted, "talk", "/parts/slides/one-head", {})
    assert "9.20" in gzip.decompress(reply.body).decode()


def test_an_export_refuses_a_broken_program(tmp_path, capsys):
    (path := tmp_path / "mine.py").write_text(UNSCALED.replace("q[cut]", "q[cat]"), "utf-8")
    assert main(["export", "html", str(tmp_path / "out.html"), "--program", str(path)]) == 2
    assert "mine.py:258: NameError" in capsys.readouterr().err
