"""The one reader of a program's file. Nothing in it is run here."""

from importlib.resources import files
from importlib.util import decode_source
from pathlib import Path

from ..errors import InputError
from ..phrases import phrase
from ..tracing.program import Program

MOST_BYTES = 200_000
OWN_FILE = Path(str(files("microgpt") / "gpt.py"))


def program_in(content: bytes) -> Program:
    """Decoded as Python itself would."""
    if len(content) > MOST_BYTES:
        raise InputError(phrase("A program may have at most %(size)s kB.", size=MOST_BYTES // 1000))
    try:
        return Program(decode_source(content).removesuffix("\n") + "\n")
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise InputError(phrase("A program must be text, saved as UTF-8.")) from error


def program_at(path: Path) -> Program:
    try:
        if not path.exists():
            raise InputError(phrase("There is no file %(path)s.", path=path))
        if not path.is_file():  # a pipe might never end
            raise InputError(phrase("%(path)s is not a file.", path=path))
        with path.open("rb") as file:
            return program_in(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InputError(
            phrase("Cannot read %(path)s: %(reason)s.", path=path, reason=error.strerror)
        ) from error
