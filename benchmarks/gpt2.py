"""Real GPT-2, through the API."""

import time
from collections.abc import Iterator
from http.client import HTTPConnection
from statistics import median

from microgpt.gpt2 import pretrained

from .timing import Row, get, peer, server, timed


def run() -> Iterator[Row]:
    if not (pretrained.is_installed() and pretrained.cached_folder()):
        yield Row("GPT-2 is not downloaded: `make gpt2`", 0)
        return
    with server() as port:
        connection = HTTPConnection("127.0.0.1", port)
        yield Row("GPT-2, loading and a first answer", timed(get, connection, "/api/gpt2"))
        time.sleep(4)  # the server's own warm-up ends
        times = [timed(get, connection, f"/api/gpt2?prompt={'+a' * n}") for n in range(1, 41)]
    yield Row("GPT-2, one more token", median(times), "transformers", peer("gpt2-token"))
