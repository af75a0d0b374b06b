"""Reading lists through the API."""

import pytest

import talks

NOT_UNICODE = (talks.DATA / "libreoffice/windows-1252.csv").read_bytes()


def test_a_list_in_full_has_every_name_and_every_row_left_out(client):
    content = "Name,n\n" + "Ana,1\nN/A,2\n" * 150 + "Eva,1"
    short = client.post("/api/lists", content=content).json()
    assert (short["names"], len(short["left_out"]), short["left_out_count"]) == (None, 100, 151)
    full = client.post("/api/lists?full=true", content=content).json()
    assert (full["names"], len(full["left_out"])) == (["ana"] * 150 + ["eva"], 151)
    assert full["columns"] == ["Name", "n", "whole line"]


def test_rows_put_back_are_in_the_list_that_is_held(client):
    reply = client.post("/api/lists?put_back=1&put_back=4", content="Name\nAna\nEva\nTotal").json()
    held = client.get(f"/api/lists/{reply['id']}?full=true").json()
    assert (held["names"], reply["left_out"]) == (["name", "ana", "eva", "total"], [])


def test_each_spelling_on_offer_can_be_chosen(client):
    spellings = client.post("/api/lists", content=NOT_UNICODE).json()["encodings"]
    assert spellings["Windows-1252"].startswith("Iñigo")
    for encoding, words in spellings.items():
        choices = {"encoding": encoding, "column": "First name", "keep_case": True}
        reply = client.post("/api/lists", params=choices, content=NOT_UNICODE).json()
        assert reply["first"][0] == words.split(", ")[0]


@pytest.mark.parametrize("field", ["name", "column", "encoding"])
@pytest.mark.parametrize("text", ["cl%E9.txt", "%ED%A0%80.txt", "%00"])
def test_a_label_that_is_not_utf_8_breaks_nothing(client, field, text):
    reply = client.post(f"/api/lists?{field}={text}", content="Ana\nEva")
    assert reply.status_code == (200 if field == "name" else 422)
    if field == "name":
        name, _ = client.app.state.lists[reply.json()["id"]]
        assert name.encode()  # A lone surrogate would raise, as it would in saving the model.
