"""As much of the safetensors library as a model file needs. It has no build for the browser.

A file is the length of its JSON header, that header, and the tensors' bytes end to end.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

DTYPES: dict[str, np.dtype[Any]] = {
    "F16": np.dtype("<f2"),
    "F32": np.dtype("<f4"),
    "F64": np.dtype("<f8"),
}
METADATA = "__metadata__"
WORD = 8  # bytes: of the header's length, and what the tensors are aligned to


class SafetensorError(Exception):
    pass


class TensorFile:
    def __init__(self, content: bytes) -> None:
        start = WORD + int.from_bytes(content[:WORD], "little")
        try:
            header = dict(json.loads(content[WORD:start]))
            self._metadata: dict[str, str] | None = header.pop(METADATA, None)
            data = memoryview(content)[start:]
            self._tensors = {name: _tensor(data, **facts) for name, facts in header.items()}
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise SafetensorError("its header does not describe its contents") from error

    def metadata(self) -> dict[str, str] | None:
        return self._metadata

    def keys(self) -> list[str]:
        return sorted(self._tensors)

    def get_tensor(self, name: str) -> np.ndarray:
        return self._tensors[name].copy()


def _tensor(data: memoryview, dtype: str, shape: list[int], data_offsets: list[int]) -> np.ndarray:
    first, end = data_offsets
    return np.frombuffer(data[first:end], DTYPES[dtype]).reshape(shape)


@contextmanager
def safe_open(path: Path, framework: str) -> Iterator[TensorFile]:
    yield TensorFile(path.read_bytes())


def save(tensors: Mapping[str, np.ndarray], metadata: Mapping[str, str]) -> bytes:
    names = {dtype: name for name, dtype in DTYPES.items()}
    header: dict[str, Any] = {METADATA: metadata}
    data = bytearray()
    for name, tensor in sorted(tensors.items(), key=lambda item: (-item[1].itemsize, item[0])):
        offsets = [len(data), len(data) + tensor.nbytes]
        header[name] = {
            "dtype": names[tensor.dtype],
            "shape": tensor.shape,
            "data_offsets": offsets,
        }
        data += tensor.tobytes()
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % WORD)
    return len(text).to_bytes(WORD, "little") + text + data
