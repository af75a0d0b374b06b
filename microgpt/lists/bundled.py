"""The bundled lists, and the fingerprint by which a model knows its list."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from ..phrases import phrase

BUNDLED_LISTS: dict[str, str] = {
    "names": phrase("US baby names, 2018"),
    "jin-yong": phrase("Jin Yong’s characters"),
    "jin-yong-hant": phrase("Jin Yong’s characters, in Traditional Chinese"),
}


@cache
def bundled_names(list_id: str = "names") -> tuple[str, ...]:
    return tuple((files("microgpt.lists") / "data" / f"{list_id}.txt").read_text("utf-8").split())


@cache
def bundled_fingerprints() -> dict[str, str]:
    """sha256: list id"""
    return {fingerprint(bundled_names(list_id)): list_id for list_id in BUNDLED_LISTS}


def fingerprint(names: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(names).encode()).hexdigest()
