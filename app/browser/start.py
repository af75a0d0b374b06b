"""What the worker calls first. It readies Python for the rest of the talk to be imported."""

import encodings
import gc
import json
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from . import tensor_files
from .late import Download, LateFiles

if TYPE_CHECKING:
    from .host import Host

LATE_INDEX, LATE_STANDARD_LIBRARY = "late.json", "stdlib"
TEMPLATE_SUFFIX = ".jinjac"


def compiled_template(root: Path, key: str) -> Path:
    return root / "compiled" / f"{key}{TEMPLATE_SUFFIX}"


def start(folder: str, download: Download, lang: str = "") -> "Host":
    gc.disable()  # imports make many objects, and no garbage
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # or it would search every library for some
    root = Path(folder)
    index = root / LATE_INDEX
    late = LateFiles(root, json.loads(index.read_bytes()) if index.exists() else {}, download)
    late.install()
    sys.path.append(str(root / LATE_STANDARD_LIBRARY))
    encodings.__path__.append(str(root / LATE_STANDARD_LIBRARY / "encodings"))
    _stand_in_for_safetensors(late)

    from .. import shipped
    from ..rendering import templates
    from .contents import open_talk
    from .host import Host

    def precompiled(key: str) -> bytes:
        path = late.fetch(compiled_template(root, key))
        return path.read_bytes() if path.exists() else b""

    templates.compiled.elsewhere = precompiled
    shipped.catalogue().languages.fetch = late.fetch
    host = Host(open_talk(root, fetch=late.fetch, lang=lang))
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    return host


def _stand_in_for_safetensors(late: LateFiles) -> None:
    library = ModuleType("safetensors")
    vars(library).update(
        SafetensorError=tensor_files.SafetensorError,
        safe_open=lambda path, framework: tensor_files.safe_open(late.fetch(path), framework),
        numpy=tensor_files,
    )
    sys.modules |= {"safetensors": library, "safetensors.numpy": tensor_files}
