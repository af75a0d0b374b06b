"""Tries an installed copy: every slide, the files that a page needs, and each kind of data file."""

import json
import re
import subprocess
import sys
import tempfile
from importlib.resources import files as files_of
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import microgpt_talk

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = str(Path(sys.executable).with_name("microgpt-talk"))
PACKAGES = {
    "microgpt": "microgpt",
    "app": "microgpt_talk",
    **{folder: f"microgpt_talk.{folder}" for folder in ("slides", "static", "templates")},
}


def output_of(*command, folder):
    return subprocess.check_output(command, cwd=folder, text=True)


# pyproject.toml lists packages and data files by hand, so a new one is easily left out.
missing = [
    f"{folder}/{path}"
    for folder, package in PACKAGES.items()
    for path in output_of("git", "ls-files", folder=CHECKOUT / folder).splitlines()
    if not (files_of(package) / path).is_file()
]
assert not missing, f"pyproject.toml leaves out {missing}"

with tempfile.TemporaryDirectory() as scratch:
    output_of(COMMAND, "exercise", "start", "softmax", "mine.py", folder=scratch)
    assert "NotImplementedError" in Path(scratch, "mine.py").read_text("utf-8")
    output_of(COMMAND, "new", "lecture", "week9", folder=scratch)
    output_of(COMMAND, "check", "week9/lecture.toml", folder=scratch)
assert "<svg" in microgpt_talk.figure("one-head").page

serve = [COMMAND, "--no-browser", "--port", "0"]
with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
    try:
        site = re.search(r"http://[\d.:]+", server.stdout.readline())[0]

        def get(path):
            with build_opener(ProxyHandler({})).open(site + path, timeout=30) as reply:
                return reply.read().decode(errors="replace")

        pages = [get(f"/slides/{slide['slug']}") for slide in json.loads(get("/api/slides"))]
        assert "4,192" in pages[0]
        assert "注意力" in get("/slides/one-head?lang=zh-Hant")
        assert "gelu" in get("/slides/mlp?program=gelu")
        # The page names styles and scripts, and they name fonts and further scripts.
        files = [f"/{path}" for path in re.findall(r'"(static/[^"]+)"', pages[0])]
        for file in files:
            named = re.findall(r'"(\.\.?/[^"]+\.(?:js|ttf))"', get(file))
            files += {urljoin(file, path) for path in named} - set(files)
        assert {Path(file).suffix for file in files} == {".css", ".js", ".svg", ".ttf"}
        print(f"The installed copy served {len(pages)} slides and {len(files)} files.")
    finally:
        server.kill()
