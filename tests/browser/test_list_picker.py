"""Choosing and checking a list in the training dialog."""

import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import talks

NOT_UNICODE = talks.DATA / "libreoffice/windows-1252.csv"


@pytest.fixture
def open_dialog(visit):
    def open_dialog(source, **where):
        page = visit("/lab", options={"viewport": {"width": 1024, "height": 768}}, **where)
        page.get_by_role("button", name="Train", exact=True).click()
        dialog = page.get_by_role("dialog", name="Train a model")
        dialog.locator("[name=source]").select_option(source)
        return dialog

    return open_dialog


def names(dialog):
    return dialog.get_by_role("group", name="As read").locator("bdi")


def test_a_spelling_and_a_column_are_chosen_from_menus(open_dialog):
    dialog = open_dialog("file")
    dialog.get_by_label("File of names").set_input_files(NOT_UNICODE)
    dialog.get_by_label("Spelling").select_option("Windows-1252")
    dialog.get_by_label("Column").select_option("First name")
    expect(names(dialog).first).to_have_text("iñigo")
    dialog.get_by_label("Column").select_option("Surname")
    expect(names(dialog).first).to_have_text("peña")


def test_a_row_put_back_is_trained_on_even_after_a_restart(
    open_dialog, serve, tmp_path, monkeypatch
):
    monkeypatch.setenv("MICROGPT_TALK_DATA", str(tmp_path))
    with serve() as url:
        dialog = open_dialog("paste", at=url)
        dialog.get_by_label("Pasted names").fill("Nome\n<b>Ana\nTotal")
        for button in ("Put back row 3", "Put back row 1", "Leave out row 3"):
            dialog.get_by_role("button", name=button).click()
        expect(names(dialog)).to_have_text(["nome", "<b>ana"])
    with serve(port=urlsplit(url).port):
        dialog.get_by_role("button", name="Train", exact=True).click()
        expect(dialog).to_contain_text("The slides now use")
    assert [path.read_text() for path in tmp_path.glob("lists/*")] == ["nome\n<b>ana"]


def test_a_file_that_has_changed_is_asked_for_again(open_dialog, tmp_path):
    (roster := tmp_path / "class.txt").write_text("Ana\nEva")
    dialog = open_dialog("file")
    dialog.get_by_label("File of names").set_input_files(roster)
    expect(names(dialog)).to_have_text(["ana", "eva"])
    roster.write_text("Ida\nUte")
    os.utime(roster, (1e9, 1e9))
    dialog.get_by_role("button", name="Train", exact=True).click()
    expect(dialog.locator(".preview")).to_contain_text("class.txt has changed")
    dialog.get_by_label("File of names").set_input_files(roster)
    expect(names(dialog)).to_have_text(["ida", "ute"])


def test_a_list_taller_than_a_browser_allows_scrolls_to_its_end(open_dialog, tmp_path):
    (roster := tmp_path / "long.txt").write_text("Al\n" * 400_000 + "Zed")
    dialog = open_dialog("file")
    dialog.get_by_label("File of names").set_input_files(roster)
    expect(names(dialog).first).to_have_text("al")
    dialog.get_by_role("group", name="As read").press("End")
    expect(names(dialog).last).to_have_text("zed")
    expect(names(dialog).last).to_be_in_viewport(ratio=0.9)
    assert names(dialog).count() < 40
