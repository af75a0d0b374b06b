"""An exported site in Chromium, served over loopback by a plain file server."""

import gzip
import random
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

from playwright.sync_api import Browser

from microgpt_talk import shipped
from microgpt_talk.export.site.downloads import downloads

from .stopwatch import STOPWATCH, echo_times, launched, names_typed_and_erased, press, projector
from .timing import COMMAND, Row

ROUNDS = 3
EVERY_NTH_SLIDE = 8
BARE_PAGE = """<script>new Worker("worker.js", { type: "module" }).onmessage =
  () => { window.ready = performance.now(); };</script>"""
BARE_WORKER = """import { loadPyodide } from "./package/pyodide.mjs";
const wheel = fetch("numpy.whl").then((response) => response.arrayBuffer());
const python = await loadPyodide();
python.unpackArchive(await wheel, "wheel");
python.runPython("import numpy");
postMessage(0);"""
FIRST_ANSWER = """new MutationObserver(() => {
  if (document.querySelector("figcaption")?.textContent.includes("“ann”"))
    window.ready ??= performance.now();
}).observe(document, { childList: true, characterData: true, subtree: true });"""
# What the browser calls a long task holds the page for 50 ms or more.
LONG_TASKS = """window.longTasks = [];
addEventListener("load", () => new PerformanceObserver((found) => {
  longTasks.push(...found.getEntries().map((task) => task.duration));
}).observe({ type: "longtask" }));"""
TRAIN = """async () => {
  const { request, subscribe } = await import(new URL("static/js/transport.js", document.baseURI));
  await request("api/lists/names");  // as the dialog does when it opens
  const start = performance.now();
  await request("api/run", { method: "POST", json: { recipe: "gist", steps: 1000 } });
  return new Promise((resolve) => {
    const stop = subscribe("api/run/events", ({ status, html }) => {
      if (status === "running") return;
      stop();
      resolve([Number(html.match(/Finished in ([\\d.]+)/)[1]), (performance.now() - start) / 1000]);
    });
  });
}"""


@contextmanager
def hosting(folder: Path) -> Iterator[tuple[str, list[Path]]]:
    """Gives the address, and the files that have been asked for."""
    asked: list[Path] = []

    class Files(SimpleHTTPRequestHandler):
        def log_message(self, *arguments: Any) -> None:
            path = folder / unquote(urlsplit(self.path).path).lstrip("/")
            asked.append(path / "index.html" if path.is_dir() else path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", asked
        server.shutdown()


def gzipped(paths: list[Path]) -> int:
    return sum(len(gzip.compress(path.read_bytes(), 6)) for path in set(paths) if path.is_file())


def write_bare_pyodide(folder: Path) -> None:
    fetched = downloads(print)
    folder.mkdir()
    subprocess.run(["tar", "xzf", fetched.pyodide], cwd=folder, check=True)
    for wheel in fetched.wheels:
        with ZipFile(wheel) as archive:
            if "numpy/__init__.py" in archive.namelist():
                (folder / "numpy.whl").write_bytes(wheel.read_bytes())
    (folder / "index.html").write_text(BARE_PAGE)
    (folder / "worker.js").write_text(BARE_WORKER)


def seconds_until_ready(browser: Browser, url: str) -> float:
    with browser.new_context(service_workers="block") as context:
        page = context.new_page()
        page.add_init_script(FIRST_ANSWER)
        page.goto(url)
        milliseconds: float = page.wait_for_function("() => window.ready").json_value()
        return milliseconds / 1000


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch, launched() as browser:
        folder = Path(scratch)
        subprocess.run(
            [*COMMAND, "export", "site", folder / "talk"], check=True, capture_output=True
        )
        write_bare_pyodide(folder / "bare")
        with hosting(folder) as (url, asked):
            yield from starting(browser, url, asked)
            yield from once_live(browser, f"{url}talk/")


def starting(browser: Browser, url: str, asked: list[Path]) -> Iterator[Row]:
    seconds_until_ready(browser, f"{url}talk/slides/one-job/?prefix=ann")
    # What is guessed after the first answer is fetched late, and is not waited for.
    until_live = [path for path in asked if path.parent.name != "late" or ".jinjac" in path.name]
    page = [path for path in asked if not {"runtime", "fonts", "parts"}.intersection(path.parts)]
    yield Row(f"Site, a slide readable, fonts aside: {gzipped(page) / 1e3:.0f} kB gzipped", 0)
    yield Row(f"Site, until the first live answer: {gzipped(until_live) / 1e6:.2f} MB gzipped", 0)
    addresses = f"{url}talk/slides/one-job/?prefix=ann", f"{url}bare/"
    rounds = [[seconds_until_ready(browser, each) for each in addresses] for _ in range(ROUNDS)]
    ours, bare = map(median, zip(*rounds, strict=True))
    yield Row("Site, first live answer, cold", ours, "Pyodide imports NumPy", bare)


def once_live(browser: Browser, url: str) -> Iterator[Row]:
    rng, medians = random.Random(), []
    page, blocks = projector(browser), []
    page.add_init_script(LONG_TASKS)
    entries = [e for e in shipped.lecture().entries[1:] if "prefix" in e.slide.facts.inputs]
    for entry in entries[::EVERY_NTH_SLIDE]:
        page.goto(f"{url}slides/{entry.slug}/?prefix=")
        page.wait_for_selector("html[data-python=live]:not(.unanswered)")
        page.evaluate(STOPWATCH)
        page.focus("#prefix")
        page.wait_for_timeout(1500)  # its neighbours are drawn for the first time
        medians.append(median(press(page, names_typed_and_erased(rng))))
        blocks += page.evaluate("longTasks")
    runs = [page.evaluate(TRAIN) for _ in range(ROUNDS)]
    blocks += page.evaluate("longTasks")
    echo = median(echo_times(page, rng))
    yield Row("Site, a key: typical slide", median(medians), "echo page", echo)
    longest = max(blocks, default=0) / 1000
    yield Row(f"Site, tasks that block the page, starting and training: {len(blocks)}", longest)
    yield Row("Site, `gist`, 1,000 steps, the first time", runs[0][0])
    yield Row("Site, `gist`, 1,000 steps", median(steps for steps, _ in runs))
    yield Row("Site, `gist`, from the click to the saved model", median(whole for _, whole in runs))
