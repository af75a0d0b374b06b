"""Gzip, wherever it saves more time than it costs."""

from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from .guard import is_lecturer


class Compression:
    def __init__(self, app: ASGIApp) -> None:
        self.plain, self.compressed = app, GZipMiddleware(app, compresslevel=1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The lecturer's keystrokes and model files cross no network.
        is_local = scope["type"] == "http" and is_lecturer(scope)
        skip = is_local and scope["path"].startswith(("/parts/", "/api/", "/fonts/"))
        await (self.plain if skip else self.compressed)(scope, receive, send)
