"""An exported site, and a plain file server that holds it under a sub-path."""

import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from microgpt_talk.cli import main

SUB_PATH = "course/talk"


def export(folder, *options):
    assert main(["export", "site", str(folder), *map(str, options)]) == 0
    return folder


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def handle(self):
        with suppress(ConnectionError):  # a page was closed
            super().handle()


@contextmanager
def hosting(folder):
    handler = partial(Files, directory=folder.parents[SUB_PATH.count("/")])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{SUB_PATH}/"
        finally:
            server.shutdown()
