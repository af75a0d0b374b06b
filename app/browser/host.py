"""Answers the requests that a page would send to the server."""

from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote

from microgpt.errors import InputError

from ..rendering.routing import Reply
from ..rendering.talk import Talk

if TYPE_CHECKING:
    from .training_routes import TrainingRoutes


class Host:
    def __init__(self, talk: Talk) -> None:
        self.talk = talk

    @cached_property
    def training(self) -> "TrainingRoutes":
        from .training_routes import TrainingRoutes

        return TrainingRoutes(self.talk)

    def respond(self, method: str, url: str, body: bytes = b"") -> Reply:
        """`url` is from the talk's root, with no leading slash."""
        path, _, query = f"/{url}".partition("?")
        path, fields = unquote(path), parse_qsl(query, keep_blank_values=True)
        if not path.startswith(("/api/", "/parts/trainer")):
            # A site has one lecture, and a page one language, whichever a link names.
            return self.talk.respond(path, dict(fields) | {"lecture": "", "lang": ""})
        try:
            return Reply.of(self.training.answer(method, path, fields, body))
        except InputError as error:
            return self.talk.speaking(dict(fields)).refusal(path, error)

    def exchange(self, method: str, url: str, body: Any = None) -> tuple[int, str, bytes]:
        """`respond`, in values that cross to JavaScript and back."""
        reply = self.respond(method, url, body.to_bytes() if body else b"")
        return reply.status, reply.media_type, reply.body
