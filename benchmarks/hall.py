"""200 students, each typing two keys a second for a minute, while a model trains. On loopback."""

import asyncio
import json
import random
import re
import time
from collections.abc import Callable, Iterator
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from microgpt.lists.bundled import bundled_names
from microgpt_talk import shipped

from .timing import Row, megabytes, p95, post, process_and_port

STUDENTS, KEYS_A_SECOND, SECONDS = 200, 2, 60
MAIN_TALK, SECONDS_A_SLIDE = 41, 10
LECTURER, STUDENT = "127.0.0.1", "127.0.0.2"
WARM_UP_SECONDS = 8  # of the server and its helpers, which is over before a class has joined
SHARE = Path(__file__).resolve().parents[1] / "tests" / "support" / "share_on_loopback.py"


def join(port: int) -> str:
    """The cookie that a student gets for the code on the lecturer's screen."""
    lecturer, student = HTTPConnection(LECTURER, port), HTTPConnection(STUDENT, port)
    lecturer.request("GET", "/parts/join")
    student.request("GET", re.findall(r"/\?code=\w+", lecturer.getresponse().read().decode())[0])
    return student.getresponse().headers["Set-Cookie"].partition(";")[0]


async def type_names(
    host: str, port: int, cookie: str, slug_now: Callable[[], str], times: list[float]
) -> None:
    """Like the page, it keeps one request in flight. Time counts from when the key was due."""
    reader, writer = await asyncio.open_connection(host, port)

    async def ask(request: str, body: str = "") -> None:
        writer.write(
            f"{request} HTTP/1.1\r\nHost: {host}\r\nAccept-Encoding: gzip\r\nCookie: {cookie}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{request}: {head[:20]!r}")
        await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))

    due = time.perf_counter() + random.random() / KEYS_A_SECOND
    end = due + SECONDS
    while due < end:
        name, slug = random.choice(bundled_names()), slug_now()
        for length in range(1, len(name) + 1):
            await asyncio.sleep(due - time.perf_counter())
            await ask(f"GET /parts/slides/{slug}?prefix={name[:length]}")
            times.append(time.perf_counter() - due)
            if host == LECTURER:  # whose page also asks for what the next key may need
                for letters in ("aeinl", "rsyhmto", "dkcbjvuzgfwpxq"):
                    guesses = [f"prefix={name[:length]}{letter}" for letter in letters]
                    await ask(f"POST /parts/slides/{slug}", json.dumps(guesses))
            due = max(due + 1 / KEYS_A_SECOND, time.perf_counter())
    writer.close()


async def lecture(port: int, pid: int, together: bool) -> list[Row]:
    slugs: list[str] = [entry.slug for entry in shipped.lecture().entries[:MAIN_TALK]]
    random.shuffle(slugs)
    hall = "Hall on the lecturer's slide" if together else "Hall scattered over the talk"

    def slug_now() -> str:
        return (
            slugs[int(time.time() / SECONDS_A_SLIDE) % len(slugs)]
            if together
            else random.choice(slugs)
        )

    students: list[float] = []
    lecturer: list[float] = []
    cookie = join(port)
    followers = [await asyncio.open_connection(STUDENT, port) for _ in range(STUDENTS)]
    for _, writer in followers:
        headers = f"Host: {STUDENT}\r\nCookie: {cookie}"
        writer.write(f"GET /api/class/events HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    typing = asyncio.gather(
        type_names(LECTURER, port, "", slug_now, lecturer),
        *(type_names(STUDENT, port, cookie, slug_now, students) for _ in range(STUDENTS)),
    )
    await asyncio.sleep(SECONDS / 2)
    halfway = megabytes(pid)
    await typing
    return [
        Row(f"{hall}, a student's key: median of {len(students):,}, no error", median(students)),
        Row(f"{hall}, a student's key: p95", p95(students)),
        Row(f"{hall}, the lecturer's key: p95", p95(lecturer)),
        Row(f"{hall}, memory: {halfway:.0f} MB halfway, {megabytes(pid):.0f} MB at the end", 0),
    ]


def run() -> Iterator[Row]:
    for together in (True, False):
        with process_and_port(str(SHARE)) as (pid, port):
            post(HTTPConnection(LECTURER, port), "/api/run", {"steps": 1_000_000})
            time.sleep(WARM_UP_SECONDS)
            yield from asyncio.run(lecture(port, pid, together))
