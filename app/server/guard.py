"""What every request must pass, and the headers that every reply carries."""

from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_HOSTS = ("127.0.0.1", "localhost")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'self'"
)
REPLY_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),  # or an upgrade would run yesterday's scripts
]


def is_lecturer(scope: Scope) -> bool:
    """Whoever sits at this machine. Only they can connect from, and to, its loopback address."""
    peer, _ = scope.get("client") or ("", 0)
    return peer == "127.0.0.1" and _host_name(Headers(scope=scope)) in LOOPBACK_HOSTS


def _host_name(headers: Headers) -> str:
    return headers.get("host", "").partition(":")[0].lower()


class Guard:
    """A page on another site can send requests here, or point its own name at this machine."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self.app, self.hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                framing = "" if scope["path"].startswith("/embed/") else "; frame-ancestors 'none'"
                policy = (b"content-security-policy", (POLICY + framing).encode())
                message["headers"] = [*message["headers"], policy, *REPLY_HEADERS]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if _host_name(headers) not in self.hosts:
            return JSONResponse({"detail": "This server does not answer to that name."}, 400)
        if scope["method"] not in ("GET", "HEAD"):
            is_own_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
            if not is_own_origin or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
                return JSONResponse({"detail": "Another site may not change anything here."}, 403)
        return None
