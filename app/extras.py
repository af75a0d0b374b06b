"""Commands to print, which work for this very Python however it was installed.

They hold paths of this machine, so only the lecturer may be shown them.
"""

import os
import shlex
import sys
from importlib.metadata import requires
from importlib.util import find_spec


def install_command(extra: str) -> str:
    """Names the extra's libraries, so that it needs neither the project's folder nor its URL."""
    marked = [line.partition("; ") for line in requires("microgpt-talk") or ()]
    libraries = [library for library, _, marker in marked if marker == f'extra == "{extra}"']
    if find_spec("pip"):
        return python_command("pip", "install", *libraries)
    # uv leaves pip out of its environments, and tells the programs that it starts where it is.
    uv = os.environ.get("UV", "uv")
    return _for_a_shell(uv, "pip", "install", "--python", sys.executable, *libraries)


def python_command(module: str, *arguments: str) -> str:
    return _for_a_shell(sys.executable, "-m", module, *arguments)


def _for_a_shell(*words: str) -> str:
    if os.name == "nt":
        return " ".join(f'"{word}"' if set(word) & set(" <>&^(),;") else word for word in words)
    return shlex.join(words)
