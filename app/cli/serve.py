"""`microgpt-talk serve`"""

import os
import socket
import sys
import threading
import webbrowser
from argparse import Namespace

import uvicorn
from fastapi import FastAPI

from microgpt.errors import InputError

from .. import shipped
from ..program_file import ProgramFile
from ..rendering.state import Question
from ..server.apart import keep_compiled_templates
from ..server.application import create_app
from ..server.classroom import STAND_IN, Classroom
from ..server.network import EVERY_INTERFACE, LOOPBACK, listen, local_addresses
from ..server.worker import calm_the_collector
from ..store.library import Library
from ..store.recital import recital
from .lectures import with_lecture


class Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn would wait for open event streams, and a classroom's never end."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


def run(options: Namespace) -> None:
    if options.program and not os.path.isfile(options.program):  # noqa: PTH113 (pathlib raises)
        raise InputError(
            f"There is no file {options.program}. To make one: microgpt-talk new program FILE"
        )
    keep_compiled_templates().sweep()
    addresses = local_addresses() if options.share else []
    if options.share and not addresses:
        raise InputError("There is no network to share on. Join the room's Wi-Fi, and try again.")
    with listen(EVERY_INTERFACE if options.share else LOOPBACK, options.port) as listener:
        library, port = Library(options.model, options.gpt2), listener.getsockname()[1]
        classroom = Classroom(addresses, port) if options.share else None
        talk, folder = with_lecture(shipped.talk(library), options.lecture, options.lang)
        if library.get(None).trained_with:  # without its program, say so now and not on each slide
            from .models import program_in

            if not program_in(options):
                talk.with_its_program(Question())
        if classroom and not options.allow_names:
            withhold_a_reciting_text_model(library)
        app = create_app(talk, classroom, folder, ProgramFile(options.program))
        url = f"http://{LOOPBACK}:{port}/"
        print(f"The talk is at {url} (Ctrl-C stops it)", flush=True)
        if classroom:
            import segno

            where = " or ".join(classroom.urls)
            print(f"Students join at {where} with the code {classroom.code} (q shows both)")
            segno.make_qr(classroom.invitation).terminal(compact=True)
            share_unless_it_recites(library, classroom)
            sys.stdout.flush()
        if not options.no_browser:
            # The socket already listens, so the browser's request waits for the server.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        serve(app, [listener])


def withhold_a_reciting_text_model(library: Library) -> None:
    if library.own_text_model and (reason := recital(library.own_text_model, library)):
        library.shares_text_model = False
        print(f"The text model {reason} Students get tiny-gpt, unless you add --allow-names.")


def share_unless_it_recites(library: Library, classroom: Classroom) -> None:
    model = library.get(None)
    if reason := recital(model, library):
        print(
            f"“{library.default}” {reason} Students get “{STAND_IN}” until you agree on the page."
        )
    else:
        classroom.clear(model)
        classroom.model = library.default


def serve(app: FastAPI, listeners: list[socket.socket]) -> None:
    calm_the_collector()
    # Threads pass work to the render pool, which would idle while they wait 5 ms for a turn.
    sys.setswitchinterval(0.0005)
    config = uvicorn.Config(
        app, log_level="warning", ws="none", proxy_headers=False, timeout_keep_alive=120
    )
    Server(config).run(listeners)
