"""Training in front of the room, and taking the model apart."""

import re
import shutil

import pytest
from playwright.sync_api import expect


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path / "data"))


def test_train_on_an_uploaded_table_then_keep_download_delete_and_load_it(
    visit, serve, own_folder, tmp_path
):
    table = tmp_path / "<i>class.csv"
    table.write_text("First name,Surname\nZoë,Adams\nBo,Lee\nKim,Roy\n", "utf-8")
    with serve() as url:
        page = visit("watch-it-learn", at=url)
        page.get_by_role("button", name="Train a new one").click()
        dialog = page.get_by_role("dialog", name="Train a model")
        dialog.locator("[name=source]").select_option("file")
        dialog.get_by_label("File of names").set_input_files(table)
        dialog.get_by_label("Column").select_option("First name")
        expect(dialog.get_by_role("status")).to_contain_text("3 names: zoë, bo, kim")
        dialog.get_by_label("Recipe").select_option("gist")
        dialog.get_by_label("Steps", exact=True).fill("1000")
        dialog.get_by_role("button", name="Train", exact=True).click()
        expect(dialog).to_contain_text("The slides now use my-i-class")
        expect(dialog.locator("figure")).to_contain_text("copied")
        expect(page.locator("#model")).to_have_value("my-i-class")
        expect(page.locator("#problem")).to_be_empty()

    with serve() as url:
        page = visit("one-job", at=url, model="my-i-class", prefix="zo")
        expect(page.locator(".takeaway")).to_contain_text("“ë”")
        page.keyboard.press("m")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download my-i-class").click()
        download.value.save_as(saved := tmp_path / download.value.suggested_filename)
        page.on("dialog", lambda question: question.accept())
        page.get_by_role("button", name="Delete my-i-class").click()
        expect(page.locator("#model")).to_have_value("talk")
        page.get_by_label("Load a model file").set_input_files(saved)
        expect(page.locator("#model")).to_have_value("my-i-class")


def test_a_deleted_model_traps_neither_back_nor_a_comparison(
    visit, serve, own_folder, deep_model_file, tmp_path
):
    (folder := tmp_path / "data" / "models").mkdir(parents=True)
    shutil.copy(deep_model_file, folder)
    with serve() as url:
        lab = visit("/lab/compare", at=url, other="deep")
        page = visit("mlp", at=url, model="deep")
        page.keyboard.press("PageDown")
        expect(page).to_have_url(re.compile("/residual"))
        page.keyboard.press("m")
        page.on("dialog", lambda question: question.accept())
        page.get_by_role("button", name="Delete deep").click()
        expect(page).to_have_url(re.compile("/residual$"))
        page.go_back()
        expect(page).to_have_url(re.compile("/mlp$"))
        expect(page.locator("#connection")).to_contain_text("“deep” is no longer here")
        lab.locator("#prefix").fill("zq")
        expect(lab.locator("[name=other]")).to_have_value("gist")


def test_a_long_run_shows_time_left_and_can_be_cancelled(visit, serve, own_folder):
    with serve() as url:
        page = visit("/lab", at=url)
        page.get_by_role("button", name="Train", exact=True).click()
        dialog = page.get_by_role("dialog", name="Train a model")
        dialog.locator("[name=source]").select_option("paste")
        dialog.get_by_label("Pasted names").press_sequentially("ann marie\nfinn")
        dialog.get_by_label("Steps", exact=True).fill("900000")
        dialog.get_by_role("button", name="Train", exact=True).click()
        expect(dialog).to_contain_text(re.compile(r"\d+ (s|min) left"))
        dialog.get_by_role("button", name="Cancel").click()
        expect(dialog).to_contain_text("Nothing was saved")
        dialog.get_by_role("button", name="Keep what it learned").click()
        expect(page.locator("#model")).to_have_value("my-pasted-names")


def test_a_double_click_fine_tunes_once_and_a_deleted_model_is_not_in_use(visit, serve, own_folder):
    with serve() as url:
        page = visit("mlp", at=url)
        page.keyboard.press("m")
        dialog = page.get_by_role("dialog", name="Train a model")
        dialog.locator("[name=source]").select_option("paste")
        dialog.get_by_label("Pasted names").fill("zoë\nfinn\nbo")
        dialog.get_by_label("Start from").select_option("talk")
        dialog.get_by_role("button", name="Train", exact=True).dblclick(delay=100)
        expect(dialog).to_contain_text(re.compile(r"after \d steps.\s+The slides now use\s+my-"))
        expect(dialog.get_by_role("alert")).to_be_empty()
        page.on("dialog", lambda question: question.accept())
        dialog.get_by_role("button", name="Delete").click()
        expect(dialog.get_by_role("button", name="Delete")).to_have_count(0)
        expect(dialog).not_to_contain_text("The slides now use")


def test_a_second_tab_sees_its_error_and_can_cancel_the_run(visit, serve, own_folder):
    with serve() as url:
        first, second = visit("mlp", at=url), visit("mlp", at=url)
        second.set_viewport_size({"width": 1024, "height": 768})
        for page in first, second:
            page.keyboard.press("m")
            page.get_by_label("Steps", exact=True).fill("900000")
        second.locator("[name=source]").select_option("paste")
        second.get_by_label("Pasted names").fill("zoë\nfinn\nbo")
        second.get_by_label("Pasted names").evaluate("field => field.rows = 40")
        first.get_by_role("button", name="Train", exact=True).click()
        expect(first.get_by_role("button", name="Cancel")).to_be_enabled()
        second.get_by_role("button", name="Train", exact=True).click()
        expect(second.get_by_text("already training")).to_be_in_viewport(ratio=1)
        second.get_by_role("button", name="Cancel").click()
        expect(first.get_by_role("dialog")).to_contain_text("Cancelled")


def test_an_input_method_can_compose_a_chinese_prefix(visit):
    page = visit("one-job", prefix="anna")
    page.get_by_label("Model", exact=True).select_option("jin-yong")
    expect(page.locator("#prefix")).to_have_value("令狐冲")
    page.locator("#prefix").fill("")
    ime = page.context.new_cdp_session(page)
    for text in ("z", "zh", "zhang"):
        ime.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})
        expect(page).to_have_url(re.compile(f"prefix={text}(&|$)"))
    expect(page.locator("#problem")).to_be_hidden()
    ime.send("Input.insertText", {"text": "张"})
    expect(page.locator(".chips button")).to_have_text(["BOS", "张"])


def test_an_edit_is_in_the_url_can_be_undone_and_reaches_nobody_else(visit):
    page = visit("/lab/weights", column=2)
    before = page.locator("figure text[data-var=probs]").all_text_contents()
    page.get_by_label("Value", exact=True).fill("-30")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("edits=lm_head%3A2%3A-30"))
    assert page.locator("figure text[data-var=probs]").all_text_contents() != before
    expect(visit("/lab/weights").locator("figure text[data-var=probs]")).to_have_text(before)
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.locator("figure text[data-var=probs]")).to_have_text(before)


def test_switches_carry_through_the_lab_but_not_along_the_talk(visit):
    page = visit("/lab")
    page.get_by_role("button", name="MLP", exact=True).click()
    page.get_by_role("link", name="Compare").click()
    expect(page).to_have_url(re.compile(r"/lab/compare\?off=mlp0"))
    page = visit("switch-off")
    expect(page.locator(".takeaway b")).to_have_text(re.compile(r"\+0\.[3-9]"))
    page.get_by_role("button", name="all heads").click()
    expect(page.locator(".takeaway")).to_contain_text("Switch one off")
    page.keyboard.press("PageUp")
    expect(page).to_have_url(re.compile(r"/slides/real-heads$"))
