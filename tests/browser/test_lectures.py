"""What a lecturer does with a lecture of their own."""

import random
import sys
import tomllib

import pytest
from playwright.sync_api import expect

from microgpt_talk import shipped
from microgpt_talk.lectures.folder import Folder
from microgpt_talk.lectures.lecture_file import LectureFile

import talks
from lectures import copy_of_saved, opened, write


def test_a_lecture_is_chosen_on_the_title_slide_and_kept(visit):
    page, short = visit("title", prefix="anna"), shipped.lecture("short").entries
    page.locator("main").get_by_role("button", name="short · 15 min").click()
    expect(page.locator("main .page")).to_have_text(f"1 / {len(short)}")
    expect(page.get_by_label("Prefix")).to_have_value("anna")
    page.wait_for_load_state()
    page.keyboard.press("End")
    expect(page.locator("main h1")).to_have_text(short[-1].title)
    page.keyboard.press("r")
    expect(page.get_by_label("Prefix")).not_to_have_value("anna")
    expect(page.locator("main .page")).to_have_text(f"{len(short)} / {len(short)}")


def test_ticked_slides_download_as_a_lecture(visit, tmp_path):
    page = visit("context-limit", lecture="short")
    expect(page.locator("main .label")).to_contain_text("Side trip")
    page.keyboard.press("o")
    page.locator("[data-slug=mlp][type=checkbox]").uncheck()
    page.locator("[data-slug=context-limit][type=checkbox]").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as a lecture file").click()
    download.value.save_as(path := tmp_path / "lecture.toml")

    lecture = opened(path).lecture
    wanted = [entry.slug for entry in shipped.lecture("short").entries if entry.slug != "mlp"]
    wanted.insert(wanted.index("embedding") + 1, "context-limit")
    assert [entry.slug for entry in lecture.entries] == wanted
    expect(page.get_by_label("Ticked")).to_have_text(
        f"{len(wanted)} slides, {lecture.minutes:g} min"
    )
    assert tomllib.loads(path.read_text("utf-8"))["format"] == 1


def test_a_save_reaches_the_open_deck(visit, serve, tmp_path):
    path = copy_of_saved(tmp_path)
    homework = path.with_name("homework.md")
    with serve("--lecture", path) as url:
        page = visit("homework", at=url)
        assert page.locator("main img").evaluate("picture => picture.naturalWidth") == 400
        homework.write_text("# Homework\n\nNew words")
        expect(page.locator("main figure")).to_have_text("New words")

        homework.write_text("# Homework\n\n![](gone.png)")
        expect(page.locator("#faults")).to_contain_text("homework.md:3")
        expect(page.locator("main figure")).to_have_text("New words")

        homework.write_text("# Homework\n\nMended")
        expect(page.locator("#faults")).to_be_hidden()
        path.write_text('slides = ["homework.md", "mlp"]')
        expect(page.locator("main .page")).to_have_text("1 / 2")
        expect(page.locator("#overview li")).to_have_count(2)
        path.write_text('slides = ["relu"]')
        expect(page.locator("main h1")).to_have_text(shipped.lecture()["relu"].title)


def test_a_slide_opens_as_the_lecture_says_and_its_controls_still_work(visit, serve, tmp_path):
    with serve("--lecture", copy_of_saved(tmp_path)) as url:
        page = visit("switch-off", at=url)
        expect(page.get_by_label("Temperature")).to_have_value("0.5")
        back_on = page.locator('main [data-set="off=none"]')
        back_on.first.click()
        expect(page.locator('main [data-set="off=wpe"]').first).to_be_visible()

        page = visit("beside", at=url)
        page.locator("main figure [data-explain]").first.click(position={"x": 9, "y": 9})
        expect(page.locator("main .inspector h2")).to_be_visible()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no 127.0.0.2")
def test_a_class_and_the_speaker_view_follow_a_save_and_a_choice(visit, serve, tmp_path):
    path = copy_of_saved(tmp_path)
    with serve("--lecture", path, program=[talks.SUPPORT / "share_on_loopback.py"]) as url:
        lecturer = visit("homework", at=url)
        student = visit("/", at=url.replace("127.0.0.1", "127.0.0.2"), code="ABC234")
        expect(student.locator("main h1")).to_have_text("Homework")
        with lecturer.expect_popup() as popup:
            lecturer.keyboard.press("s")
        speaker = popup.value
        expect(speaker.locator(".script")).to_contain_text("Collect last week")

        path.with_name("homework.md").write_text("# Homework\n\nNew words")
        for page in (student, speaker):
            expect(page.locator("main figure")).to_have_text("New words")

        lecturer.keyboard.press("o")
        lecturer.locator("#overview [data-lecture=short]").click()
        count = len(shipped.lecture("short").entries)
        for page in (lecturer, student, speaker):
            expect(page.locator("main .page")).to_have_text(f"1 / {count}")


def test_markdown_that_is_said_to_fit_does(visit, serve, tmp_path):
    rng, words = random.Random(0), ["a", "model", "of", "Weights", "probability", "`x`", "$x_i$"]

    def sentence(most):
        return " ".join(rng.choices(words, k=rng.randint(1, most)))

    blocks = [
        lambda: sentence(50),
        lambda: f"## {sentence(6)}",
        lambda: f"> {sentence(20)}",
        lambda: "\n".join(f"{'  ' * (i % 2)}- {sentence(16)}" for i in range(4)),
        lambda: "```python\n" + "total = sum(scores)\n" * rng.randint(1, 6) + "```",
        lambda: "| a | b |\n|---|---|\n" + f"| {sentence(3)} | {sentence(12)} |\n" * 2,
        lambda: r"$$\sum_{i=1}^n \frac{e^{z_i}}{\sqrt{d}}$$",
    ]
    (tmp_path / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>')
    starts = ["# A", "# A\n\n![](a.svg)", "+++\nfigure = 'relu'\n+++\n# A"]
    files = {
        f"s{i}.md": "\n\n".join([starts[i % 3], *(b() for b in rng.sample(blocks, 1 + i % 4))])
        for i in range(48)
    }
    folder = Folder(path := write(tmp_path, ", ".join(f'"{name}"' for name in files), files))
    LectureFile(shipped.catalogue(), folder).read()
    warned_of = {remark.file.stem for remark in folder.remarks}
    assert len(warned_of) < 12
    with serve("--lecture", path) as url:
        page = visit("/print", at=url)
        page.evaluate("document.fonts.ready")
        overflowing = page.locator(".written").evaluate_all(
            """all => all.filter((box) => box.scrollHeight > box.clientHeight + 1)
                         .map((box) => box.closest(".sheet").id)"""
        )
    assert set(overflowing) <= warned_of
