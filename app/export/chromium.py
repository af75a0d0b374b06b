"""Finds a Chrome or Chromium for Playwright to drive."""

import shutil
from pathlib import Path

COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
USUAL_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find(playwrights_own: str) -> str | None:
    candidates = [*map(shutil.which, COMMANDS), *USUAL_PLACES, playwrights_own]
    return next((path for path in candidates if path and Path(path).is_file()), None)
