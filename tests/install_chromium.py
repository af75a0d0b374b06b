"""Installs a browser for the tests, if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from microgpt_talk.export import chromium

PACKAGES = ("chromium", "chromium-headless-shell")  # each is also the name of its command


def may_use_apt():
    release = Path("/etc/os-release")
    return release.is_file() and "ID=debian" in release.read_text().split() and os.geteuid() == 0


if may_use_apt() and not all(map(shutil.which, PACKAGES)):
    subprocess.run(["apt-get", "update", "-qq"], check=False)
    for package in PACKAGES:
        subprocess.run(["apt-get", "install", "-y", "-qq", package], check=False)

with sync_playwright() as playwright:
    if not chromium.find(playwright.chromium.executable_path):
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
    if not chromium.find(playwright.chromium.executable_path):
        print("No Chrome or Chromium could be had: the tests in tests/browser will be skipped.")
