"""Source text as a tree, from any thread."""

import ast
import gc
import threading

_lock = threading.Lock()


def parse(text: str) -> ast.Module:
    """In Python 3.11, a collection in mid-parse can let another thread in, and both fail."""
    with _lock:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return ast.parse(text)
        finally:
            if was_collecting:
                gc.enable()
