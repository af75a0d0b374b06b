"""Compiled templates are kept between starts, and never trusted blindly."""

import os
import subprocess
import sys

import pytest

from microgpt_talk.store.template_cache import TemplateCache

START = """
import sys
from jinja2 import Environment
from microgpt_talk.cli import serve
if sys.argv[1] == "again":
    Environment.compile = lambda self, source, name, *_: sys.exit(f"{name} was compiled.")
serve.keep_compiled_templates()
sys.stdout.buffer.write(serve.shipped.talk(serve.Library()).respond("/").body)
unused = {"segno", "ifaddr", "pygments.lexers", "microgpt_talk.rendering.inspector"}
sys.exit(", ".join(unused & set(sys.modules)) or 0)
"""


@pytest.mark.slow
def test_a_second_start_compiles_nothing_and_draws_the_same(tmp_path):
    environment = os.environ | {"MICROGPT_TALK_CACHE": str(tmp_path)}
    first, again = (
        subprocess.run([sys.executable, "-c", START, which], capture_output=True, env=environment)
        for which in ("first", "again")
    )
    assert (first.stderr, again.stderr) == (b"", b"")
    assert b"</html>" in first.stdout
    assert again.stdout == first.stdout


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:-1] + b"?"])
def test_a_damaged_file_reads_as_empty(tmp_path, damage):
    cache = TemplateCache(tmp_path, "1")
    cache.write("key", b"code")
    assert cache.read("key") == b"code"
    (tmp_path / "key").write_bytes(damage((tmp_path / "key").read_bytes()))
    assert cache.read("key") == b""


def test_so_does_one_of_another_edition(tmp_path):
    TemplateCache(tmp_path, "1").write("key", b"code")
    assert TemplateCache(tmp_path, "2").read("key") == b""


def test_a_folder_that_cannot_be_made_keeps_nothing(tmp_path):
    (tmp_path / "file").touch()
    cache = TemplateCache(tmp_path / "file" / "templates", "1")
    cache.sweep()
    cache.write("key", b"code")
    assert cache.read("key") == b""


def test_only_old_files_are_swept(tmp_path):
    cache = TemplateCache(tmp_path, "1")
    for key in ("old", "new"):
        cache.write(key, b"code")
    os.utime(tmp_path / "old", (0, 0))
    cache.sweep()
    assert [path.name for path in tmp_path.iterdir()] == ["new"]
