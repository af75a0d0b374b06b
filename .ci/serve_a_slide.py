"""Starts the installed command, and fetches every slide and the files that a page needs."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

command = [str(Path(sys.executable).with_name("microgpt-talk")), "--no-browser", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        site = re.search(r"http://[\d.:]+", server.stdout.readline())[0]

        def get(path):
            with build_opener(ProxyHandler({})).open(site + path, timeout=30) as reply:
                return reply.read().decode(errors="replace")

        pages = [get(f"/slides/{slide['slug']}") for slide in json.loads(get("/api/slides"))]
        assert "4,192" in pages[0]
        # The page names styles and scripts, and they name fonts and further scripts.
        files = [f"/{path}" for path in re.findall(r'"(static/[^"]+)"', pages[0])]
        for file in files:
            named = re.findall(r'"(\.\.?/[^"]+\.(?:js|ttf))"', get(file))
            files += {urljoin(file, path) for path in named} - set(files)
        assert {Path(file).suffix for file in files} == {".css", ".js", ".svg", ".ttf"}
        print(f"The installed copy served {len(pages)} slides and {len(files)} files.")
    finally:
        server.kill()
