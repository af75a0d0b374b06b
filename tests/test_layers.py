"""Imports run one way, and the core needs nothing that only a server has."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from microgpt.tracing.parsing import parse

import talks

ROOT = talks.TESTS.parent
TREES = {"microgpt": "microgpt", "app": "microgpt_talk", "slides": "microgpt_talk.slides"}


def part_of(module):
    """(tree, the folder or file in it)"""
    tree = max((t for t in TREES.values() if f"{module}.".startswith(f"{t}.")), key=len, default="")
    return tree, module.removeprefix(tree).lstrip(".").partition(".")[0]


def imports():
    for folder, tree in TREES.items():
        for path in (ROOT / folder).rglob("*.py"):
            *packages, name = path.relative_to(ROOT / folder).with_suffix("").parts
            package = ".".join([tree, *packages])
            for node in ast.walk(parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import):
                    targets = [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom):
                    base = resolve_name("." * node.level + (node.module or ""), package)
                    targets = [f"{base}.{alias.name}" for alias in node.names]
                else:
                    continue
                for target in targets:
                    yield part_of(f"{package}.{name}"), part_of(target)


@pytest.fixture(scope="module")
def edges():
    found = {(source, target) for source, target in imports() if target[0] and source != target}
    assert (("microgpt_talk", "rendering"), ("microgpt", "tracing")) in found
    return found


def test_imports_run_from_slides_to_app_to_microgpt(edges):
    rank = list(TREES.values()).index
    assert [edge for edge in edges if rank(edge[0][0]) < rank(edge[1][0])] == []


def test_no_packages_form_a_cycle(edges):
    order = TopologicalSorter()
    for source, target in edges:
        order.add(source, target)
    order.prepare()  # raises, and names the cycle


@pytest.mark.slow
def test_rendering_needs_no_server_no_list_reader_and_no_thread():
    program = """
import sys, threading
threading.Thread.start = lambda self: sys.exit("A thread was started.")
from microgpt_talk import shipped
from microgpt_talk.store.library import Library
talk = shipped.talk(Library())
for path in ("/", "/lab", "/read", "/code", "/parts/inspector"):
    assert talk.respond(path, {"var": "logits", "cell": "0"}).status == 200, path
unwanted = {"fastapi", "starlette", "uvicorn", "chardet", "openpyxl", "microgpt_talk.server"}
sys.exit(", ".join(unwanted & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
