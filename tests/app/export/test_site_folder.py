"""An export replaces an earlier export, and nothing else."""

import hashlib

import pytest

from microgpt.errors import InputError
from microgpt_talk.cli import main
from microgpt_talk.export.site import downloads
from microgpt_talk.export.site.folder import files_in, replacing, write


def export(folder, *names):
    with replacing(folder) as draft:
        for name in names:
            write(draft, name, b"new")


def visible(folder):
    return [name for name in files_in(folder) if not name.startswith(".microgpt")]


def test_it_replaces_an_earlier_export_and_keeps_what_was_put_beside_it(tmp_path):
    export(tmp_path / "site", "index.html", "slides/old/index.html")
    write(tmp_path / "site", ".git/HEAD", b"main")
    export(tmp_path / "site", "index.html")
    assert visible(tmp_path / "site") == [".git/HEAD", "index.html"]
    assert [path.name for path in tmp_path.iterdir()] == ["site"]


def test_a_file_among_an_exports_own_stops_it(tmp_path):
    export(tmp_path / "site", "slides/a/index.html")
    write(tmp_path / "site", "slides/mine.pdf", b"mine")
    with pytest.raises(InputError, match=r"mine\.pdf is not from an export"):
        export(tmp_path / "site", "index.html")
    assert visible(tmp_path / "site") == ["slides/a/index.html", "slides/mine.pdf"]


def test_any_other_folder_is_refused(tmp_path, capsys):
    write(tmp_path, "thesis.tex", b"mine")
    assert main(["export", "site", str(tmp_path)]) == 2
    assert "is not an earlier export" in capsys.readouterr().err
    assert files_in(tmp_path) == ["thesis.tex"]


@pytest.mark.parametrize(("programs", "reason"), [((), "needs node"), (("node",), "needs npm")])
def test_a_failed_export_names_what_is_missing_and_leaves_the_earlier_one(
    tmp_path, monkeypatch, capsys, programs, reason
):
    export(tmp_path / "site", "index.html")
    monkeypatch.setenv("MICROGPT_TALK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads.shutil, "which", lambda name: name in programs and name)
    assert main(["export", "site", str(tmp_path / "site")]) == 2
    assert reason in capsys.readouterr().err
    assert visible(tmp_path) == ["site/.microgpt-talk-site", "site/index.html"]


def test_a_download_with_another_hash_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_CACHE", str(tmp_path))
    monkeypatch.setattr(downloads, "program", str)
    monkeypatch.setattr(downloads, "run", lambda _, __, folder: write(folder, "a.tgz", b"other"))
    write(tmp_path, downloads.PYODIDE_SHA256, b"damaged")
    with pytest.raises(InputError, match=r"pyodide@.* does not have the pinned hash"):
        downloads.downloads(print)
    assert not (tmp_path / hashlib.sha256(b"other").hexdigest()).exists()


def test_a_model_that_recites_its_list_needs_consent(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path / "data"))
    write(tmp_path, "class.txt", b"quillon\nzed\nbo")
    model = str(tmp_path / "class.safetensors")
    assert main(["train", str(tmp_path / "class.txt"), "--steps", "200", "--out", model]) == 0
    assert main(["export", "site", str(tmp_path / "site"), "--model", model]) == 2
    assert "--allow-names" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()
