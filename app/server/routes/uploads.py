"""A file sent as the body of a request."""

import sys
from typing import Annotated

from fastapi import Query, Request
from starlette.requests import ClientDisconnect

from microgpt.errors import InputError
from microgpt.phrases import phrase

from ...errors import TooLargeError

LEFT_TO_BODY = sys.maxsize  # `Body` names its limit when it refuses, and FastAPI does not

Label = Annotated[str, Query(max_length=255)]


class Body:
    """A request's bytes. One that is too large is refused before it is read."""

    def __init__(self, most: int) -> None:
        self.most = most

    async def __call__(self, request: Request) -> bytes:
        content = bytearray()
        if int(request.headers.get("content-length", 0)) <= self.most:
            try:
                async for chunk in request.stream():
                    content += chunk
                    if len(content) > self.most:
                        break
                else:
                    return bytes(content)
            except ClientDisconnect as error:
                raise InputError(phrase("The upload was cut short.")) from error
        raise TooLargeError(self.most)
