"""Installs a browser for the tests, if there is none."""

import os
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from microgpt_talk.export import chromium


def install():
    release = Path("/etc/os-release")
    is_debian = release.is_file() and "ID=debian" in release.read_text().split()
    if is_debian and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        subprocess.run(["apt-get", "install", "-y", "-qq", "chromium"], check=False)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)


with sync_playwright() as playwright:
    if not chromium.find(playwright.chromium.executable_path):
        install()
    if not chromium.find(playwright.chromium.executable_path):
        print("No Chrome or Chromium could be had: the tests in tests/browser will be skipped.")
