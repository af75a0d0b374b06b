"""Gzip, wherever it saves more time than it costs."""

from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from .guard import is_lecturer


class Compression:
    def __init__(self, app: ASGIApp) -> None:
        self.plain = app
        self.quick, self.thorough = (GZipMiddleware(app, compresslevel=level) for level in (1, 6))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The lecturer's keystrokes and model files cross no network.
        is_local = scope["type"] == "http" and is_lecturer(scope)
        skip = is_local and scope["path"].startswith(("/parts/", "/api/", "/fonts/"))
        # Scripts and styles are fetched once, so their size counts for more than their time.
        compressed = self.thorough if scope.get("path", "").startswith("/static/") else self.quick
        await (self.plain if skip else compressed)(scope, receive, send)
