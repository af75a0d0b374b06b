"""Any running order works on every page, in the exports and in a classroom."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.testclient import TestClient

from microgpt.recipes import RECIPES
from microgpt.training.run import train
from microgpt_talk import shipped
from microgpt_talk.cli import main
from microgpt_talk.export.html import as_html
from microgpt_talk.lectures.folder import Folder
from microgpt_talk.lectures.rehearsal import rehearsed
from microgpt_talk.server import apart, render_pool
from microgpt_talk.server.application import create_app
from microgpt_talk.server.classroom import Classroom
from microgpt_talk.store.library import Library

import talks
from lectures import copy_of_saved, opened, write

QUICK = [entry.slug for entry in talks.ENTRIES if not entry.slide.facts.is_slow]
ROOM = "192.0.2.1"  # only named: the test client opens no socket


def in_class(path, library=None):
    """(app, lecturer, student), with no helper process started."""
    folder, classroom = Folder(path), Classroom([ROOM], 80)
    app = create_app(rehearsed(shipped.talk(library or Library()), folder), classroom, folder)
    lecturer = TestClient(app, base_url="http://localhost", client=("127.0.0.1", 1))
    student = TestClient(app, base_url=f"http://{ROOM}", client=("192.0.2.2", 1))
    student.headers["accept-encoding"] = "identity"
    student.get("/", params={"code": classroom.code})
    return app, lecturer, student


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.sampled_from([*QUICK, "own.md"]), min_size=1, max_size=6, unique=True))
def test_any_slides_in_any_order_work_everywhere(tmp_path_factory, names):
    files = {"own.md": "# Own\n\nSee [the MLP](mlp)."}
    path = write(tmp_path_factory.mktemp("lecture"), ", ".join(f'"{n}"' for n in names), files)
    talk, slugs = opened(path), [name.removesuffix(".md") for name in names]

    def page(path, talk=talk):
        reply = talk.respond(path)
        assert reply.status == 200, (path, reply.text)
        return reply.text

    for number, slug in enumerate(slugs, 1):
        assert f">{number} / {len(slugs)}<" in page(f"/slides/{slug}")
    for path in ("/", "/presenter"):
        assert re.findall(r'<li><a [^>]*data-slide="([^"]+)"', page(path)) == slugs
    page("/", replace(talk, role="student"))

    article = page("/read")
    assert re.findall(r'<section id="([^"]+)" class="part"', article) == slugs
    ids = re.findall(r'<(?:section|h2) id="([^"]+)"', article)
    assert len(set(ids)) == len(ids)
    assert set(re.findall(r'href="#([^"]+)"', article)) <= set(ids)
    linked = set(re.findall(r'href="slides/([^"?]+)', article + page("/code")))
    assert linked <= {*talks.SLUGS, *slugs}
    side_trip = page(f"/slides/{min(linked - {'title', *slugs})}")
    assert "Side trip" in side_trip
    assert "None /" not in side_trip

    for paper in (page("/print"), page("/handout"), as_html(talk, {}, with_notes=True)):
        assert re.findall(r'class="sheet screen" id="([^"]+)"', paper) == slugs
        assert set(re.findall(r'<a href="([^"]+)"', paper)) <= {f"#{slug}" for slug in slugs}


def test_a_url_names_a_lecture_but_never_a_file(client, tmp_path):
    slides = client.get("/api/slides?lecture=short").json()
    assert sum(slide["minutes"] for slide in slides) == 15
    assert f">2 / {len(slides)}<" in client.get(f"/slides/{slides[1]['slug']}?lecture=short").text
    for page in ("/", "/api/slides"):
        reply = client.get(page, params={"lecture": str(write(tmp_path, '"mlp"'))})
        assert reply.status_code == 404
        assert "The lectures are" in reply.text


def test_no_address_ends_in_raw_json(client):
    assert str(client.get("/slides/?prefix=a").url) == "http://localhost/?prefix=a"
    for path in ("/nope", "/slides/mlp/more"):
        reply = client.get(path)
        assert reply.status_code == 404
        assert "That link does not work" in reply.text
    assert client.get("/api/nope").json() == {"detail": "There is no page at /api/nope."}


def test_a_bad_save_is_shown_to_the_lecturer_and_the_last_good_version_stays(tmp_path):
    app, lecturer, student = in_class(path := copy_of_saved(tmp_path))
    before = student.get("/handout").text
    path.with_name("own-query.html").write_text("+++\ntitle = 'A'\n+++\n{% if %}")
    path.with_name("square.png").unlink()
    app.state.watcher.read_again()
    faults = lecturer.get("/parts/lecture").json()["faults"]
    assert [re.search(r"([\w.-]+:\d+):", f)[1] for f in faults] == [
        "homework.md:11",
        "own-query.html:4",
    ]
    assert student.get("/parts/lecture").json()["faults"] == []
    assert student.get("/handout").text == before

    path.write_text('slides = ["mlp", "beside.md"]')
    app.state.watcher.read_again()
    assert lecturer.get("/parts/lecture").json()["faults"] == []
    assert [slide["slug"] for slide in student.get("/api/slides").json()] == ["mlp", "beside"]


def test_a_helper_draws_only_the_edition_that_the_server_has(tmp_path):
    lecture = opened(path := write(tmp_path, '"a.md"', {"a.md": "First"})).lecture
    wanted = render_pool.Edition(lecture.name, path, lecture.edition)
    assert render_pool._respond("talk", wanted, "talk", "/parts/slides/a", {}).status == 200
    apart._lecture.cache_clear()
    (tmp_path / "a.md").write_text("Second")
    assert render_pool._respond("talk", wanted, "talk", "/parts/slides/a", {}) is None


@pytest.fixture
def reciting(tmp_path, monkeypatch):
    """A lecture with a slide that opens on a model that recites a private list."""
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path / "data"))
    names = [f"{a}{b}ra" for a in ("zo", "qui", "xa", "wy") for b in "bdgkt"]
    recipe = RECIPES["talk"].changed(num_steps=300, batch_size=8)
    Library().add(train(names, recipe, "pupils.txt").model, "pupils", names)
    return write(tmp_path, '"mlp", { slide = "one-job", model = "pupils", prefix = "zobra" }')


def test_a_model_that_a_slide_opens_on_needs_consent_to_leave(reciting, capsys):
    _, lecturer, student = in_class(reciting)
    place = {"slug": "one-job", "query": ""}
    sharing = lecturer.put("/api/class", json=place).json()
    assert (sharing["presented"], sharing["shared"]) == ("pupils", "talk")
    assert student.get("/parts/slides/one-job").json()["bar"]["model"] == "talk"
    assert not re.search("pupils|zobra", student.get("/slides/one-job").text)
    assert "could give names away" in lecturer.get("/handout").text
    assert "model pupils" in lecturer.get("/handout?allow=pupils").text
    out = str(reciting.with_name("out.html"))
    assert main(["export", "html", out, "--lecture", str(reciting)]) == 2
    assert "--allow-names" in capsys.readouterr().err

    lecturer.put("/api/class?allow=pupils", json=place)
    assert student.get("/parts/slides/one-job").json()["bar"]["model"] == "pupils"
