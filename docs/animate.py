"""Makes the README's animation from the running deck: `make animation`."""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.timing import server
from microgpt_talk.export import chromium

OUT = Path(__file__).with_name("whole-model.webp")
# Forward and back, and then a name typed letter by letter. Each with its milliseconds.
FRAMES = [
    *((f"stage={stage}", 1800 if stage in (3, 7) else 750) for stage in range(8)),
    *((f"prefix={'quinn'[:length]}", 650) for length in range(1, 6)),
]

with server() as port, sync_playwright() as playwright:
    path = chromium.find(playwright.chromium.executable_path)
    browser = playwright.chromium.launch(executable_path=path, args=chromium.OFFLINE)
    page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    pictures = []
    for query, _ in FRAMES:
        page.goto(f"http://127.0.0.1:{port}/slides/whole-model?{query}")
        page.evaluate("document.fonts.ready")
        pictures.append(Image.open(io.BytesIO(page.screenshot())))

first, *others = pictures
durations = [milliseconds for _, milliseconds in FRAMES]
first.save(OUT, save_all=True, append_images=others, duration=durations, loop=0, quality=80)
