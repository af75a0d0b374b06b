"""Getting GPT-2: its libraries, and its files from a stand-in for the hub on loopback."""

import html
import os
import re
import shlex
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest
from starlette.testclient import TestClient

from microgpt.gpt2 import pretrained
from microgpt_talk import extras, shipped
from microgpt_talk.export.html import as_html
from microgpt_talk.server.classroom import Classroom
from microgpt_talk.store.library import Library

import small_gpt2
import talks

DOWNLOAD = [sys.executable, small_gpt2.__file__, "download", "gpt2"]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with small_gpt2.hub_on_loopback(monkeypatch, tmp_path) as hub:
        yield hub


def run(command, **options):
    return subprocess.run(
        command, capture_output=True, text=True, timeout=talks.PATIENCE, **options
    )


def test_a_download_asks_for_the_files_alone_and_clears_an_interrupted_one(hub):
    leftover = hub.cache / "blobs" / "a.incomplete"
    leftover.parent.mkdir(parents=True)
    leftover.touch()
    os.utime(leftover, (0, 0))
    run(DOWNLOAD, check=True)
    assert {(name, token) for _, name, token in hub.heard} == {
        (name, None) for name in pretrained.FILES
    }
    assert not leftover.exists()


def test_damaged_files_alone_are_fetched_again(hub):
    run(DOWNLOAD, check=True)
    hub.heard.clear()
    weights = hub.folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes().upper())
    (hub.folder / "config.json").write_bytes(b"")
    assert "model.safetensors is damaged" in run(DOWNLOAD, check=True).stderr
    assert {path.name: path.read_bytes() for path in hub.folder.iterdir()} == small_gpt2.CONTENTS
    assert {name for _, name, _ in hub.heard} == {"config.json", "model.safetensors"}


def test_a_file_that_arrives_damaged_is_not_called_well(hub):
    hub.contents["tokenizer.json"] = hub.contents["tokenizer.json"].upper()
    result = run(DOWNLOAD)
    assert (result.returncode, result.stdout) == (2, "")
    assert "tokenizer.json arrived damaged" in result.stderr


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_hung_download_and_leaves_no_half_file(hub):
    hub.hangs = True
    with subprocess.Popen(DOWNLOAD, stderr=subprocess.DEVNULL) as process:
        try:
            assert hub.has_hung.wait(talks.PATIENCE)
            process.send_signal(signal.SIGINT)
            assert process.wait(talks.PATIENCE) == 130
        finally:
            process.kill()
    assert not list(hub.cache.glob("blobs/*"))


@pytest.mark.slow
@pytest.mark.parametrize("status", ["not installed", "absent", "damaged"])
def test_only_the_lecturer_sees_this_machines_paths(status, monkeypatch, tmp_path):
    monkeypatch.setattr(pretrained, "cached_folder", lambda: None)
    monkeypatch.setattr(pretrained, "is_installed", lambda: status != "not installed")
    for name in pretrained.FILES:
        (tmp_path / name).touch()
    library = Library(gpt2_folder=tmp_path if status == "damaged" else None)
    app = talks.app_for(library, Classroom(["localhost"], 80, "talk"))
    app.state.gpt2.settle()
    lecturer, student = (
        TestClient(app, base_url="http://localhost", client=(address, 1))
        for address in ("127.0.0.1", "a phone")
    )
    student.get("/api/slides", params={"code": app.state.classroom.code}).raise_for_status()
    path = str(tmp_path) if status == "damaged" else sys.prefix
    for url in ("/slides/real-gpt2", "/parts/read/real-gpt2", "/api/gpt2"):
        assert path in lecturer.get(url).text
        assert "GPT-2" in student.get(url).text
        assert path not in student.get(url).text
    assert student.post("/api/gpt2/cancel").status_code == 403
    assert path not in as_html(shipped.talk(library), {}, with_notes=True)


@pytest.mark.slow
def test_the_slides_install_command_works_when_run(tmp_path):
    """In a new environment that has everything but the extra, beside empty wheels of that."""
    home, wheels = tmp_path / "Ana’s talk & notes", tmp_path / "wheels"
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.startswith(("tokenizers", "huggingface_hub", "__pycache__")):
            (Path(paths["purelib"]) / entry.name).symlink_to(entry)
    wheels.mkdir()
    for name in ("tokenizers", "huggingface_hub"):
        with ZipFile(wheels / f"{name}-1.9-py3-none-any.whl", "w") as wheel:
            info = f"{name}-1.9.dist-info"
            wheel.writestr(f"{name}.py", "")
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.9")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{info}/RECORD", "")
    python = Path(paths["scripts"]) / "python"
    show_slide = """
from microgpt_talk import shipped
from microgpt_talk.store.library import Library
print(shipped.talk(Library()).respond("/slides/real-gpt2").text)
"""
    tools = run([python, "-c", show_slide], check=True).stdout
    command = html.unescape(re.search('value="([^"]*pip install[^"]*)"', tools)[1])
    offline = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
    run(command, shell=True, check=True, cwd=wheels, env=offline)
    ask = "from microgpt.gpt2 import pretrained; print(pretrained.is_installed())"
    assert run([python, "-c", ask]).stdout == "True\n"


def test_without_pip_the_command_is_uvs(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    monkeypatch.delenv("UV", raising=False)
    *start, library = shlex.split(extras.install_command("pdf"))
    assert start == ["uv", "pip", "install", "--python", sys.executable]
    assert library.startswith("playwright>=")
