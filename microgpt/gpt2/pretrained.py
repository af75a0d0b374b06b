"""OpenAI's GPT-2 small, loaded into our engine. It needs the `gpt2` extra."""

import hashlib
import io
import json
import os
import re
from bisect import bisect
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from ..arrays.parameters import Parameters, shapes
from ..errors import InputError
from ..phrases import phrase
from ..recipes import Hyperparameters
from ..sampling.reader import Reader
from ..store.files import sweep_drafts
from ..vocabulary import Ids

REPOSITORY = "openai-community/gpt2"
REVISION = "607a30d783dfa663caf39e06633721c8d4cfcd7e"
FILES = {  # with the SHA-256 of each, at that revision
    "config.json": "0daed7749b4f02b8f76240d5444551d7b08712dab4d0adb8239c56ba823bb7b4",
    "tokenizer.json": "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6",
    "model.safetensors": "248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707",
}
DOWNLOAD_MEGABYTES = 550
SMALL = Hyperparameters(n_layer=12, n_embd=768, n_head=12, block_size=1024)
VOCAB_SIZE = 50_257
MOST_PROMPT_TOKENS = 200
ROOM = 256  # for a prompt and what follows it. More would take the process past 1.5 GB.
END_OF_TEXT = "<|endoftext|>"
# Tokens are spelled with a character for each byte. Unprintable bytes borrow those from 256 on.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BORROWERS = dict(enumerate(sorted(set(range(256)) - set(_PRINTABLE)), start=256))
THEIR_NAMES = {
    "attn_wqkv": "attn.c_attn",
    "attn_wo": "attn.c_proj",
    "mlp_fc1": "mlp.c_fc",
    "mlp_fc2": "mlp.c_proj",
    "attn_norm": "ln_1",
    "mlp_norm": "ln_2",
    "last_norm": "ln_f",
}

# The hub reads these on import. Xet has telemetry of its own, and reports each byte twice.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")


def their_name(ours: str) -> str:
    """`layer0.attn_wo.bias` is their `h.0.attn.c_proj.bias`."""
    parts = [THEIR_NAMES.get(part, re.sub("^layer", "h.", part)) for part in ours.split(".")]
    return ".".join(parts if parts[-1] == "bias" else [*parts, "weight"])


def is_installed() -> bool:
    return bool(find_spec("tokenizers") and find_spec("huggingface_hub"))


def cached_folder() -> Path | None:
    """Looks only on the disk."""
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in FILES]
    found = [Path(path) for path in paths if isinstance(path, str)]
    return found[0].parent if len(found) == len(FILES) else None


def is_intact(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == FILES[path.name]
    except OSError:
        return False


def check_contents(folder: Path) -> None:
    """A changed byte among the weights would load without complaint, and give wrong numbers."""
    for name in FILES:
        if not is_intact(folder / name):
            raise InputError(phrase("GPT-2’s %(name)s is damaged.", name=name))


def download(
    on_bytes: Callable[[float], object], on_damage: Callable[[str], object] = lambda name: None
) -> Path:
    """Fetches the files that are missing or damaged."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Report(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), file=io.StringIO())
            on_bytes(options.get("initial", 0))

        def update(self, n: float | None = 1) -> None:
            on_bytes(n or 0)

    def fetch(name: str, again: bool) -> Path:
        try:
            # The files are public, so the user's token has no reason to travel.
            path = hf_hub_download(
                REPOSITORY,
                name,
                revision=REVISION,
                force_download=again,
                token=False,
                tqdm_class=Report,
            )
        except Exception as error:  # the hub's errors and its HTTP client's have no common base
            reason = str(error.__cause__ or error).partition("\n")[0]
            raise InputError(
                phrase("The download of %(name)s failed: %(reason)s", name=name, reason=reason)
            ) from error
        return Path(path)

    for name in FILES:
        if not is_intact(path := fetch(name, again=False)):
            on_damage(name)
            if not is_intact(fetch(name, again=True)):
                raise InputError(
                    phrase(
                        "%(name)s arrived damaged. Try again, perhaps on another network.",
                        name=name,
                    )
                )
    # The hub neither resumes nor removes a download that was killed.
    sweep_drafts(path.parents[2] / "blobs", "*.incomplete", seconds=10)
    return path.parent


class BytePairs:
    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(path).compile()

    def encode(self, text: str) -> Ids:
        ids = tuple(self._tokenizer.encode(text or END_OF_TEXT).ids)
        if len(ids) > MOST_PROMPT_TOKENS:
            raise InputError(
                phrase(
                    "That is %(count)s tokens, and the limit is %(most)s.",
                    count=format(len(ids), ","),
                    most=MOST_PROMPT_TOKENS,
                )
            )
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        return self.utf8(ids).decode(errors="replace")

    def utf8(self, ids: Sequence[int]) -> bytes:
        spelled = "".join([self._tokenizer.id_to_token(i) or "" for i in ids])
        return spelled.translate(_BORROWERS).encode("latin-1")

    def readable_start(self, text: str) -> str:
        """It ends with a whole word, unless the text has no space near the limit."""

        def tokens_up_to(end: int) -> int:
            return len(self._tokenizer.encode(text[:end]).ids)

        too_far = bisect(range(len(text) + 1), MOST_PROMPT_TOKENS, key=tokens_up_to)
        if too_far > len(text):
            return text
        last_word = re.search(r"(?<=\S)\s+\S{0,40}\Z", text[:too_far])
        return text[: last_word.start() if last_word else too_far - 1]


def check_folder(folder: Path) -> None:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise InputError(f"{folder} is not a GPT-2 folder: it has no {', '.join(missing)}.")


def load(folder: Path) -> Reader:
    check_folder(folder)
    parameters = Parameters.zeros(shapes(SMALL, VOCAB_SIZE, is_gpt2=True), np.float32)
    try:
        if json.loads((folder / "config.json").read_bytes())["n_layer"] != SMALL.n_layer:
            raise ValueError("it has another number of layers")
        # A mapped file would double the memory in use.
        with safetensors.safe_open(folder / "model.safetensors", "numpy", backend="pread") as file:
            prefix = "" if "wte.weight" in set(file.keys()) else "transformer."
            for name in parameters.names:
                tensor = file.get_tensor(prefix + their_name(name))
                # Their layers hold (in, out), and ours (out, in).
                parameters[name].data[...] = tensor.T if name.startswith("layer") else tensor
        vocabulary = BytePairs(folder / "tokenizer.json")
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise InputError(
            phrase(
                "The files in %(folder)s are not GPT-2 small's: %(error)s",
                folder=folder,
                error=str(error),
            )
        ) from error
    return Reader(SMALL, parameters, vocabulary, ROOM)
