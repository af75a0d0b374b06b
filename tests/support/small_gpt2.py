"""The real command line, expecting three tiny files in GPT-2's place, and a hub that has them."""

import os
import sys
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from microgpt.gpt2 import pretrained

CONTENTS = {name: f"all of {name}".encode() for name in pretrained.FILES}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.name = self.path.rpartition("/")[2]
        self.server.heard.append((self.command, self.name, self.headers["Authorization"]))
        self.send_response(200)
        self.send_header("X-Repo-Commit", pretrained.REVISION)
        self.send_header("ETag", sha256(CONTENTS[self.name]).hexdigest())
        self.send_header("Content-Length", str(len(CONTENTS[self.name])))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if self.server.hangs:
            self.server.has_hung.set()
            self.rfile.read()
            self.server.was_dropped.set()
        else:
            self.wfile.write(self.server.contents[self.name])


@contextmanager
def hub_on_loopback(monkeypatch, home):
    """Every process that the test starts uses it, with `home` for a cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.heard, hub.contents, hub.hangs = [], dict(CONTENTS), False
        hub.has_hung, hub.was_dropped = Event(), Event()
        hub.cache = home / "hub" / "models--openai-community--gpt2"
        hub.folder = hub.cache / "snapshots" / pretrained.REVISION
        for name in [name for name in os.environ if name.startswith(("HF_", "HUGGINGFACE_"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(home))
        monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "600")
        monkeypatch.setenv("HF_TOKEN", "made-up")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=hub.serve_forever, args=(0.01,)).start()
        try:
            yield hub
        finally:
            hub.shutdown()


if __name__ in ("__main__", "__mp_main__"):  # the second is the server's download process
    from microgpt.sampling.reader import reader_of
    from microgpt.store import model_file

    pretrained.FILES.update(
        {name: sha256(content).hexdigest() for name, content in CONTENTS.items()}
    )
    pretrained.load = lambda folder: reader_of(model_file.shipped("tiny-gpt"))

if __name__ == "__main__":
    from microgpt_talk.cli import main

    sys.exit(main())
