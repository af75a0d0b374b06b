"""Answers the requests that a page would send to the server."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote

from microgpt.errors import InputError
from microgpt.tracing.faults import ProgramError

from ..rendering.routing import JSON, Reply
from ..rendering.talk import Talk

if TYPE_CHECKING:
    from .training_routes import TrainingRoutes

PROGRAM_REFUSED = 424  # the page then sets its program aside, and asks again
KEPT_PROGRAM_NAME = "my_gpt.py"


class Host:
    def __init__(self, talk: Talk) -> None:
        self.talk = self._as_exported = talk
        self._program_text = ""

    def use(self, text: str) -> None:
        """Runs the slides on the program that the browser keeps. If it is empty, on the site's."""
        if text == self._program_text:
            return
        talk = self._as_exported
        if text:
            from microgpt.edited.reading import program_in

            from ..exercises.checking import try_out

            program = program_in(text.encode())
            # It passed in the editor, but perhaps that of an older export.
            if fault := try_out(program, talk.library.get(None)).fault:
                raise ProgramError(fault)
            talk = replace(talk, program=program, program_name=KEPT_PROGRAM_NAME)
        self.talk, self._program_text = talk, text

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
            if method == "POST" and path.startswith("/api/program/"):
                from . import editor

                asked, verb = dict(fields), path.removeprefix("/api/program/")
                return Reply.of(editor.answer(self.talk.as_asked(asked), verb, asked, body))
            self.training.talk = self.talk
            return Reply.of(self.training.answer(method, path, fields, body))
        except InputError as error:
            return self.talk.speaking(dict(fields)).refusal(path, error)

    def exchange(self, method: str, url: str, body: Any, program: str) -> tuple[int, str, bytes]:
        """`use` and `respond`, in values that cross to JavaScript and back."""
        try:
            self.use(program)
        except InputError:
            return PROGRAM_REFUSED, JSON, b"{}"
        reply = self.respond(method, url, body.to_bytes() if body else b"")
        return reply.status, reply.media_type, reply.body
