"""`microgpt-talk --share`, with 127.0.0.2 standing in for the room's network."""

import socket
import sys
from functools import partial

from microgpt_talk.cli import main, serve

ROOM, CODE = "127.0.0.2", "ABC234"


def serve_the_room_too(app, listeners, serve_on=serve.serve):
    room = socket.create_server((ROOM, listeners[0].getsockname()[1]))
    room.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    serve_on(app, [*listeners, room])


if __name__ == "__main__":
    serve.Classroom = partial(serve.Classroom, code=CODE)
    serve.local_addresses = lambda: [ROOM]
    serve.EVERY_INTERFACE, serve.serve = serve.LOOPBACK, serve_the_room_too
    sys.exit(main(["--share", "--no-browser", "--port", "0", *sys.argv[1:]]))
