"""Compiled templates, kept between starts: compiling them was a third of the first slide's wait."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from microgpt.store.files import sweep_drafts

DIGEST_BYTES = 32
KEPT_SECONDS = 30 * 24 * 3600


class TemplateCache:
    """A file that is missing, damaged or of another `edition` reads as empty."""

    def __init__(self, folder: Path, edition: str) -> None:
        self._folder, self._edition = folder, edition.encode()

    def read(self, key: str) -> bytes:
        with suppress(OSError):
            content = (self._folder / key).read_bytes()
            digest, code = content[:DIGEST_BYTES], content[DIGEST_BYTES:]
            if digest == self._digest(code):
                return code
        return b""

    def write(self, key: str, code: bytes) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._folder / key).write_bytes(self._digest(code) + code)

    def sweep(self) -> None:
        """Or those of other installations, and of lectures long gone, would pile up."""
        sweep_drafts(self._folder, "*", KEPT_SECONDS)

    def _digest(self, code: bytes) -> bytes:
        return sha256(self._edition + code).digest()
