"""What the worker calls first. It readies Python for the rest of the talk to be imported."""

import gc
import json
import marshal
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from . import tensor_files
from .late import Download, LateFiles

if TYPE_CHECKING:
    from .host import Host

LATE_INDEX, COMPILED_TEMPLATES = "late.json", "templates.marshal"


def start(folder: str, download: Download) -> "Host":
    gc.disable()  # imports make many objects, and no garbage
    root = Path(folder)
    index = root / LATE_INDEX
    late = LateFiles(root, json.loads(index.read_bytes()) if index.exists() else {}, download)
    late.install()
    _stand_in_for_safetensors(late)

    from ..rendering import templates
    from .contents import open_talk
    from .host import Host

    if (root / COMPILED_TEMPLATES).exists():
        templates.compiled.code |= marshal.loads((root / COMPILED_TEMPLATES).read_bytes())
    host = Host(open_talk(root, fetch=late.fetch))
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
