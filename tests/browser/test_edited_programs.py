"""A saved program reaches the open deck."""

from playwright.sync_api import expect

from microgpt_talk.cli import main


def test_the_deck_follows_a_save_and_outlasts_a_mistake(visit, serve, tmp_path):
    path = tmp_path / "mine.py"
    assert [main(["new", "program", str(path)]) for _ in range(2)] == [0, 2]  # it never overwrites
    unscaled = path.read_text("utf-8").replace(" / head_dim**0.5", "")
    with serve("--program", path) as url:
        page = visit("one-head", at=url)
        figure, mark = page.locator("main figure"), page.locator("main .program-mark")
        expect(figure).to_contain_text("4.60")
        embedded = page.context.new_page()
        embedded.goto(f"{url.rstrip('/')}/embed/one-head")
        path.write_text(unscaled, "utf-8")
        expect(figure).to_contain_text("9.20")
        expect(embedded.locator("h1")).to_contain_text("Before the edit:")
        expect(mark).to_contain_text("Edited: mine.py")

        path.write_text(unscaled.replace("q[cut]", "q[cat]"), "utf-8")
        expect(page.locator("#faults")).to_contain_text("mine.py:258: NameError")
        page.reload()
        expect(figure).to_contain_text("9.20")
        path.write_text(unscaled, "utf-8")
        expect(page.locator("#faults")).to_be_hidden()

        mark.get_by_role("button", name="Original").click()
        expect(figure).to_contain_text("4.60")
        page.keyboard.press("ArrowDown")
        expect(page.locator("main")).not_to_have_attribute("data-slug", "one-head")
        expect(mark).to_contain_text("The original gpt.py")
