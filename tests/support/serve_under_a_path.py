"""The real command, as behind a proxy that takes /course/gpt off each path and refuses the rest."""

import sys

from starlette.responses import Response

from microgpt_talk.cli import main
from microgpt_talk.server.guard import Guard

PREFIX = "/course/gpt"
guard = Guard.__call__


async def proxy(self, scope, receive, send):
    if scope["type"] == "http":
        if not scope["path"].startswith(f"{PREFIX}/"):
            return await Response(status_code=404)(scope, receive, send)
        scope = scope | {"path": scope["path"].removeprefix(PREFIX)}
    return await guard(self, scope, receive, send)


if __name__ == "__main__":
    Guard.__call__ = proxy
    sys.exit(main())
