import gc
import json
import os
import signal
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, find, settings
from hypothesis import strategies as st
from starlette.testclient import TestClient
from threadpoolctl import threadpool_limits

from microgpt.gpt2 import pretrained
from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.training.run import train
from microgpt_talk.store.library import Library

import talks

LONGEST = ("test_site.py", "test_site_editor.py", "test_layout.py")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    # In a fresh clone the first text that is drawn builds a table of all Unicode.
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def hypothesis_has_started():
    """Its first run looks for who holds its generator. Python 3.14 finds nobody, and so it warns,
    once a test has called `main`, which freezes the collector's objects."""
    find(st.none(), lambda _: True)


def pytest_configure():
    """For this process, and for every one that a test starts."""
    # Each core has tests of its own to run, and BLAS's threads spin while they wait for it.
    threadpool_limits(1, "blas")
    for library in ("OPENBLAS_NUM", "MKL_NUM", "OMP_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    # Many containers set this, and each new Python would then compile the project again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(100_000)  # sweeping graphs of `Value`s took a quarter of some tests


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    """Every test in a browser is slow. They go first, so that no core is left alone at the end."""

    def is_in_a_browser(item):
        return item.path.parent == talks.TESTS / "browser"

    for item in filter(is_in_a_browser, items):
        item.add_marker("slow")
    items.sort(key=lambda item: (not is_in_a_browser(item), item.path.name not in LONGEST))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def empty_data_folder(tmp_path_factory):
    """No test may see, or change, the user's own models."""
    os.environ["MICROGPT_TALK_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session", autouse=True)
def one_gpt2():
    """Each `Library` would hash and load the same 550 MB. Any other folder is read every time."""
    downloaded = cache(pretrained.cached_folder)

    def once(work):
        remembered = cache(work)
        return lambda folder: (remembered if folder == downloaded() else work)(folder)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pretrained, "check_contents", once(pretrained.check_contents))
        patch.setattr(pretrained, "load", once(pretrained.load))
        yield


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference numbers and data in ../shared")
    return folder


@pytest.fixture(scope="session")
def reference(shared):
    return lambda name: json.loads((shared / "reference" / f"{name}.json").read_text())


@pytest.fixture(scope="session")
def gist_names(shared):
    return (shared / "data" / "names.txt").read_text().split()


@pytest.fixture(scope="session")
def deep_model_file(tmp_path_factory):
    """Two layers, another width and another head count."""
    recipe = RECIPES["talk"].changed(n_layer=2, n_embd=24, n_head=3, num_steps=300, batch_size=16)
    path = tmp_path_factory.mktemp("models") / "deep.safetensors"
    model_file.save(train(bundled_names(), recipe, "names").model, path)
    return path


@pytest.fixture(scope="session")
def chinese_model_file(tmp_path_factory, shared):
    names = (shared / "data" / "three-kingdoms.txt").read_text("utf-8").split()
    recipe = RECIPES["talk"].changed(num_steps=200, batch_size=16)
    path = tmp_path_factory.mktemp("models") / "kingdoms.safetensors"
    model_file.save(train(names, recipe, "three-kingdoms.txt").model, path)
    return path


@pytest.fixture(scope="session")
def client(deep_model_file):
    library = Library(str(deep_model_file))
    library.default = "talk"
    with TestClient(
        talks.app_for(library), base_url="http://localhost", client=("127.0.0.1", 1)
    ) as client:
        yield client
