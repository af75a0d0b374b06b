"""An exported site, served from a sub-path by a plain file server."""

import gzip
import io
import json
import re
import shutil
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

import microgpt
from microgpt.gpt2 import pretrained
from microgpt.lists import read_names
from microgpt.lists.bundled import bundled_names
from microgpt.recipes import RECIPES
from microgpt.store import model_file
from microgpt.training.run import train
from microgpt_talk.store.library import Library

import sites
import talks
from holding import hold

NAMES = "zoë\nbo\nkim\nquillon"
# The site's GPT-2 has other controls. A slide's numbers are in these regions.
COMPARED = [slug for slug in talks.SLUGS if slug != "real-gpt2"]
REGIONS = ("figure", "code", "takeaway")
# causal-mask prints what float32 leaves of an exact zero, which depends on the order of a sum.
ROUNDING_ERROR = re.compile(r"\b0\.00000\d\d\b|\d(\.\d+)?e−0[6-9]")
ASK = """import(new URL("static/js/transport.js", document.baseURI)).then(({ request }) =>
  Promise.all(%s.map((path) => request(path)))).then(JSON.stringify)"""
READ = """async ([path, bytes]) => {
  const { request } = await import(new URL("static/js/transport.js", document.baseURI));
  return (await request(path, { method: "POST", body: new Uint8Array(bytes) })).names;
}"""
TRAIN = """import(new URL("static/js/transport.js", document.baseURI)).then(async (host) => {
  const list = await host.request("api/lists", { method: "POST", body: %s });
  const json = { list: list.id, recipe: "gist", steps: 50, name: "mine" };
  await host.request("api/run", { method: "POST", json });
  return new Promise((resolve) => {
    const stop = host.subscribe("api/run/events", ({ status, model }) => {
      if (status === "running") return;
      stop();
      resolve(`${status} ${model}`);
    });
  });
})"""


def expect_letters(page, letters):
    expect(page.locator(".chips button")).to_have_text(["BOS", *letters])


def expect_python(page, state):
    expect(page.locator("html")).to_have_attribute("data-python", state)


def words(html):
    return ROUNDING_ERROR.sub("0", re.sub(r"<[^>]*>", " ", html)).split()


@pytest.fixture(scope="module")
def servers_words():
    library = Library()
    return {
        (slug, name): words(html)
        for slug in COMPARED
        for name, html in talks.regions(library, slug, prefix="ann").items()
        if name in REGIONS
    }


def sites_words(evaluate):
    paths = [f"parts/slides/{slug}?prefix=ann" for slug in COMPARED]
    frames = json.loads(evaluate(ASK % json.dumps(paths)))
    return {(f["slug"], name): words(f["regions"][name]) for f in frames for name in REGIONS}


def differences(found, expected):
    assert found.keys() == expected.keys()
    return {
        key: [pair for pair in zip(found[key], expected[key], strict=False) if len(set(pair)) > 1][
            :5
        ]
        for key in expected
        if found[key] != expected[key]
    }


def test_every_slide_has_the_servers_numbers(visit, exported, servers_words):
    page = visit("one-job", at=exported)
    assert differences(sites_words(page.evaluate), servers_words) == {}


def test_firefox_has_the_same_numbers_trains_and_asks_no_other_host(
    firefox, exported, servers_words
):
    tab = firefox(f"{exported}slides/one-job/")
    tab.press("/finn")
    tab.expect("document.querySelector('figure').textContent", "finn")
    assert differences(sites_words(tab.read), servers_words) == {}
    assert tab.read(TRAIN % json.dumps(NAMES)) == "finished mine"
    assert any(url.endswith("first.gzip") for url in tab.requests)  # so the worker's are among them
    assert [url for url in tab.requests if not url.startswith((exported, "data:"))] == []


def test_real_gpt2s_recorded_answer_has_the_servers_numbers(visit, exported):
    if not pretrained.cached_folder():
        pytest.skip("needs GPT-2: microgpt-talk download gpt2")
    page = visit("one-job", at=exported)
    [frame] = json.loads(page.evaluate(ASK % '["parts/slides/real-gpt2?temperature=0.5"]'))
    figures = frame["regions"], talks.regions(Library(), "real-gpt2", temperature=0.5)
    ours, servers = ([word for word in words(f["figure"]) if word.endswith("%")] for f in figures)
    assert ours == servers != []


def test_letters_typed_while_it_starts_are_kept_and_the_old_figure_is_not_passed_off(
    visit, exported
):
    page = visit("/handout/", at=exported)
    held = hold(page, "**/first.gzip", of_the_next_page=True)
    page.goto(f"{exported}slides/title/")
    held()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".slide")).to_have_attribute("data-slug", talks.SLUGS[2])
    page.keyboard.press("/")
    page.keyboard.type("finn")
    expect(page.locator("#runtime")).to_contain_text("still the opening one")
    expect(page.locator("figure")).not_to_have_css("opacity", "1")
    held().continue_()
    expect_letters(page, "finn")
    expect(page.locator("figure")).to_have_css("opacity", "1")
    expect(page.locator("#runtime")).to_be_hidden()


@pytest.mark.parametrize("missing", ["first.gzip", "pyodide.asm.wasm"])
def test_without_its_python_it_says_why_and_still_pages(visit, exported, missing):
    page = visit("/handout/", at=exported)
    page.context.route(f"**/{missing}", lambda route: route.fulfill(status=404))
    page.goto(f"{exported}slides/one-job/?prefix=ann")
    expect(page.locator("#runtime")).to_contain_text(f"{missing} could not be downloaded")
    expect(page.locator("#connection")).to_contain_text("not yours")
    page.keyboard.press("ArrowDown")
    following = talks.SLUGS[talks.SLUGS.index("one-job") + 1]
    expect(page.locator(".slide")).to_have_attribute("data-slug", following)


def test_the_article_the_listing_and_the_lab_open_cold_on_any_state(visit, exported):
    page = visit("/read", at=exported, prefix="ann")
    expect_letters(page, "ann")
    page.evaluate("window.isSameLoad = true")
    page.locator(".contents a[href$='#one-job']").click()
    expect(page.locator("#one-job figcaption")).to_contain_text("after “ann”")
    assert page.evaluate("window.isSameLoad")
    page.get_by_role("link", name="Code", exact=True).click()
    expect(page).to_have_url(re.compile(r"/code/\?prefix=ann"))
    expect_letters(page, "ann")
    page.get_by_role("link", name="Lab", exact=True).click()
    expect(page).to_have_url(re.compile(r"/lab/.*prefix=ann"))
    expect_letters(page, "ann")


def test_a_model_trained_here_outlives_a_reload_and_reaches_the_speaker_view(
    visit, exported, tmp_path
):
    page, methods = visit("one-job", at=exported), set()
    page.context.on("request", lambda request: methods.add(request.method))
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    expect_python(popup.value, "live")
    page.keyboard.press("m")
    dialog = page.get_by_role("dialog", name="Train a model")
    dialog.locator("[name=source]").select_option("paste")
    dialog.get_by_label("Pasted names").fill(NAMES)
    dialog.get_by_label("Recipe").select_option("gist")
    dialog.get_by_label("Steps", exact=True).fill("300")
    dialog.get_by_label("Name", exact=True).fill("mine")
    dialog.get_by_role("button", name="Train", exact=True).click()
    expect(dialog).to_contain_text("The slides now use mine")
    expect(popup.value.locator("#model")).to_have_value("mine")
    popup.value.close()
    page.reload()
    expect(page.locator("#model")).to_have_value("mine")
    page.keyboard.press("m")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download mine").click()
    download.value.save_as(saved := tmp_path / "mine.safetensors")
    assert "ë" in model_file.load(saved).uchars
    assert methods == {"GET"}  # so the list went nowhere


def test_an_edit_trains_here_beside_gpt_py_as_it_does_on_a_server(visit, exported):
    page = visit("one-job", at=exported, program="gelu")
    expect_python(page, "live")
    page.keyboard.press("m")
    dialog = page.get_by_role("dialog", name="Train a model")
    expect(dialog).to_contain_text("This trains gelu")
    dialog.locator("[name=source]").select_option("paste")
    dialog.get_by_label("Pasted names").fill("\n".join(names := bundled_names()[:20]))
    dialog.get_by_label("Steps", exact=True).fill("3")
    dialog.get_by_label("Name", exact=True).fill("gelu")
    dialog.get_by_role("button", name="Train", exact=True).click()
    expect(dialog).to_contain_text("The slides now use gelu")
    expect(dialog).to_contain_text("unedited (dashed)")
    with page.expect_download() as download:
        dialog.get_by_role("link", name="Download gelu").click()
    there = model_file.load(Path(download.value.path()))
    here = microgpt.train(names, program="gelu", steps=3).stored
    assert there.trained_with == here.trained_with
    assert there.losses == pytest.approx(here.losses, abs=1e-9)


def test_lists_in_other_encodings_and_workbooks_are_read_as_on_the_server(visit, exported):
    page = visit("one-job", at=exported)
    for path in sorted((talks.DATA / "libreoffice").iterdir()):
        content = path.read_bytes()
        encoding = "cp1252" if "1252" in path.name else ""
        found = page.evaluate(READ, [f"api/lists?column=1&encoding={encoding}", list(content)])
        assert tuple(found) == read_names(content, column="1", encoding=encoding).names


def test_a_cancelled_run_can_be_kept(visit, exported):
    page = visit("one-job", at=exported)
    page.keyboard.press("m")
    dialog = page.get_by_role("dialog", name="Train a model")
    dialog.get_by_label("Steps", exact=True).fill("20000")
    dialog.get_by_role("button", name="Train", exact=True).click()
    expect(dialog).to_contain_text(re.compile(r"Step [1-9]"))
    dialog.get_by_role("button", name="Cancel").click()
    dialog.get_by_role("button", name="Keep what it learned").click()
    expect(page.locator("#model")).to_have_value("my-talk")


@pytest.mark.both_hosts
@pytest.mark.parametrize("path", ["slides/one-job", "embed/one-job"])
def test_what_is_typed_before_the_scripts_arrive_is_kept(visit, site, path):
    page = visit("/static/icon.svg")
    held = hold(page, "**/controls/bar.js", of_the_next_page=True)
    page.goto(site + path, wait_until="commit")
    page.get_by_label("Prefix", exact=True).fill("zo")
    held().continue_()
    expect_letters(page, "zo")
    expect(page.get_by_label("Prefix", exact=True)).to_have_value("zo")


@pytest.mark.both_hosts
def test_only_a_figure_may_be_framed_and_its_snippet_works(visit, site, tmp_path):
    options = {"permissions": ["clipboard-read", "clipboard-write"]}
    page = visit("one-job", options=options, prefix="ann")
    expect_letters(page, "ann")
    page.keyboard.press("o")
    page.get_by_role("button", name="Copy embed code").click()
    expect(page.locator("#connection")).to_contain_text("Copied")
    snippet = page.evaluate("navigator.clipboard.readText()")
    course = tmp_path / sites.SUB_PATH
    course.mkdir(parents=True)
    whole = f'<iframe id="whole" src="{site}slides/one-job"></iframe>'
    (course / "index.html").write_text(f"<meta charset=utf-8>{snippet * 2}{whole}", "utf-8")
    with sites.hosting(course) as url, page.context.browser.new_context() as context:
        context.set_default_timeout(talks.PATIENCE * 1000)
        host = context.new_page()
        host.goto(url)
        assert host.workers == []
        figure = host.frame_locator("iframe").first
        figure.get_by_label("Prefix", exact=True).fill("zo")
        expect_letters(figure, "zo")
        assert len(host.workers) <= 1
        expect(host.frame_locator("#whole").locator(".slide")).to_have_count(0)


def test_after_one_visit_it_works_offline_until_a_new_export_replaces_it_whole(
    browser, exported_folder, tmp_path
):
    """The new export has a lecture file and a model of the user's."""
    lecture = shutil.copytree(talks.DATA / "lecture-format-1", tmp_path / "lecture")
    (lecture / "marks.csv").write_text("Quillon,3")
    folder = shutil.copytree(exported_folder, tmp_path / sites.SUB_PATH)
    recipe, mine = RECIPES["talk"].changed(num_steps=20), tmp_path / "mine.safetensors"
    model_file.save(train(bundled_names()[:5000], recipe, "class-7b.txt").model, mine)
    with browser.new_context() as context, sites.hosting(folder) as url:
        context.set_default_timeout(talks.PATIENCE * 1000)
        page = context.new_page()

        def open_offline(prefix, model):
            context.set_offline(True)
            page.goto(f"{url}slides/one-job?prefix={prefix}&model={model}")
            expect_letters(page, prefix)
            expect(page.locator("#model")).to_have_value(model)
            context.set_offline(False)

        page.goto(url)
        page.wait_for_function("() => navigator.serviceWorker.controller")
        [old] = page.evaluate("caches.keys()")
        open_offline("ann", "gist")

        sites.export(folder, "--lecture", lecture, "--model", mine, "--allow-names")
        page.evaluate("navigator.serviceWorker.ready.then((found) => found.update())")
        page.evaluate("navigator.serviceWorker.ready.then((found) => { window.found = found })")
        page.wait_for_function("() => found.waiting")
        page.reload(wait_until="commit")
        expect(page.locator("#overview [data-slide=homework]")).to_be_attached()
        expect_letters(page, "ann")
        [new] = page.evaluate("caches.keys()")
        assert new != old
        open_offline("zo", "mine")

    for name, content in everything_in(folder):
        private = (b"Quillon", b"class-7b", bytes(tmp_path))
        assert not [secret for secret in private if secret in content], name


def everything_in(folder):
    for path in filter(Path.is_file, folder.rglob("*")):
        if path.suffix in (".zip", ".gzip"):
            unzip = gzip.decompress if path.suffix == ".gzip" else bytes
            with ZipFile(io.BytesIO(unzip(path.read_bytes()))) as archive:
                yield from ((name, archive.read(name)) for name in archive.namelist())
        else:
            yield path.name, path.read_bytes()


def test_it_holds_licences_and_no_path_of_this_machine(exported_folder):
    paths = [talks.TESTS.parent, Path(sys.prefix), exported_folder.parent, Path.home() / ".cache"]
    for name, content in everything_in(exported_folder):
        assert not [path for path in paths if bytes(path) in content], name
    licensed = {path.stem.partition("-")[0] for path in (exported_folder / "licences").iterdir()}
    assert {"pyodide", "numpy", "jinja2", "pydantic_core", "ibm", "microgpt"} <= licensed


def test_a_number_explains_itself_and_print_has_every_slide(visit, exported):
    page = visit("one-head", at=exported, prefix="ann")
    expect_letters(page, "ann")
    page.locator(".takeaway").get_by_text("%").first.click()
    expect(page.locator(".inspector")).to_contain_text("attn_weights")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".handout .sheet")).to_have_count(len(talks.SLUGS))
