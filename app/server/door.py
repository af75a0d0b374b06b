"""With --share, only those who have the class's code get in."""

import secrets
import time

from starlette.datastructures import URL
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from microgpt.phrases import phrase

from ..rendering.routing import Visit, is_for_a_script
from .classroom import Classroom
from .guard import is_lecturer
from .routes.dependencies import VARY, in_its_language

OPEN_TO_ALL = ("/static/", "/fonts/")  # the same in every copy, and the code's page needs them
MOST_WRONG_GUESSES = 10  # from one address, in each period
PERIOD_SECONDS = 60
MOST_WITHOUT_COOKIES = 2000


class Door:
    """The code buys a cookie. A browser that keeps none is known by its address and its make."""

    def __init__(self, app: ASGIApp, classroom: Classroom) -> None:
        self.app, self.code = app, classroom.code
        self.cookie = f"class-{classroom.port}"  # a host's ports share their cookies
        self.ticket = secrets.token_urlsafe()  # unlike the code, too long to guess at any speed
        self.without_cookies: set[tuple[str, str]] = set()
        self.wrong_guesses: dict[str, int] = {}
        self.period_ends = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_free = (
            scope["type"] != "http" or is_lecturer(scope) or scope["path"].startswith(OPEN_TO_ALL)
        )
        reply = None if is_free else self._reply(Request(scope))
        await (reply or self.app)(scope, receive, send)

    def _reply(self, request: Request) -> Response | None:
        address = request.client.host if request.client else ""
        device = (address, request.headers.get("user-agent", "")[:300])
        is_in = _same(request.cookies.get(self.cookie, ""), self.ticket)
        is_in = is_in or device in self.without_cookies
        guess = request.query_params.get("code")
        if guess is None:
            return None if is_in else _ask(request)
        if not is_in:
            if refusal := self._check(request, address, guess):
                return refusal
            if "cookie" not in request.query_params:
                reply = _redirect(request.url.include_query_params(cookie="sent"))
                reply.set_cookie(self.cookie, self.ticket, httponly=True)
                return reply
            if len(self.without_cookies) < MOST_WITHOUT_COOKIES:
                self.without_cookies.add(device)
        return _redirect(request.url.remove_query_params(["code", "cookie"]))

    def _check(self, request: Request, address: str, guess: str) -> Response | None:
        if (now := time.monotonic()) > self.period_ends:
            self.wrong_guesses, self.period_ends = {}, now + PERIOD_SECONDS
        wrong = self.wrong_guesses.get(address, 0)
        if wrong >= MOST_WRONG_GUESSES:
            return _ask(request, phrase("Too many wrong codes. Try again in a minute."), 429)
        if _same("".join(guess.split()).upper(), self.code):
            return None
        self.wrong_guesses[address] = wrong + 1
        return _ask(request, phrase("That is not this talk’s code."))


def _redirect(url: URL) -> Response:
    """To the same page with another query. It is relative, since a proxy may add to the path."""
    page = url.path.rpartition("/")[2]
    return RedirectResponse(f"./{page}?{url.query}".removesuffix("?"), 303)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _ask(request: Request, problem: str = "", status: int = 403) -> Response:
    talk = in_its_language(request)
    if is_for_a_script(request.scope["path"]):
        detail = problem or phrase("This talk needs its code. Reload the page to enter it.")
        return JSONResponse({"detail": talk.language.said(detail), "needs_code": True}, status)
    state = {k: v for k, v in request.query_params.items() if k not in ("code", "cookie")}
    visit = Visit(talk, request.scope["path"], state, "")
    return HTMLResponse(visit.page("door.html", problem=problem, state=state), status, VARY)
