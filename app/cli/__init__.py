"""The command line. Each command imports what it needs when it runs, so `--help` is instant."""

import argparse
import gc
import io
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from microgpt.errors import InputError
from microgpt.recipes import ALL_RECIPES, MAX_SAMPLES, MAX_TEMPERATURE

from .streams import guarded_streams

DEFAULT_PORT = 8000


def between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text)
        if not least <= value <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:,} to {most:,}, not {text}")
        return value

    return number


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="microgpt-talk",
        description="A talk on how a GPT works. With no command, it serves the slides.",
    )
    commands = parser.add_subparsers(dest="command", required=True)

    model = argparse.ArgumentParser(add_help=False)
    model.add_argument(
        "--model", default="talk", metavar="NAME|FILE", help="the model (default: %(default)s)"
    )
    program = argparse.ArgumentParser(add_help=False)
    program.add_argument(
        "--program",
        type=Path,
        metavar="NAME|FILE",
        help="your copy of gpt.py, or an edit that ships",
    )
    lecture = argparse.ArgumentParser(add_help=False)
    lecture.add_argument(
        "--lecture",
        default="full",
        metavar="NAME|FILE",
        help="short, lecture, original, full (the default), or a lecture file",
    )
    lecture.add_argument("--program", type=Path, metavar="FILE", help="your own copy of gpt.py")
    lecture.add_argument(
        "--lang", default="", metavar="TAG", help="en or zh-Hant (default: each browser's own)"
    )
    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("--column", metavar="NAME|N", help="the column that holds the names")
    reading.add_argument("--encoding", metavar="NAME", help="of a file that is not Unicode")
    reading.add_argument("--keep-case", action="store_true", help="do not lower-case the names")

    add = commands.add_parser(
        "serve", parents=[model, lecture], help="present the slides"
    ).add_argument
    add("--port", type=between(int, 0, 65535), default=DEFAULT_PORT, help="default: %(default)s")
    add("--no-browser", action="store_true", help="do not open a browser")
    add("--share", action="store_true", help="let students on the local network follow")
    add("--allow-names", action="store_true", help="share a text model that may recite your text")
    add("--gpt2", type=Path, metavar="FOLDER", help="read GPT-2 small from here")

    add = commands.add_parser(
        "train", parents=[reading, program], help="train a model"
    ).add_argument
    add("file", nargs="?", type=Path, help="names (default: a bundled list), or a text")
    add("--recipe", choices=ALL_RECIPES, help="default: talk, cut short for a --program")
    add("--from", dest="start", metavar="NAME|FILE", help="start from this model's weights")
    add("--steps", type=int, help="training steps (default: fitted to the list)")
    add("--seed", type=int, help="decides the order, the first weights and the samples")
    add("--batch", type=int, help="names in each step")
    add("--layers", type=int, help="attention and MLP blocks")
    add("--width", type=int, help="numbers in each vector")
    add("--heads", type=int, help="attention heads; they must divide the width")
    add("--learning-rate", type=float, help="the size of the first steps")
    add("--block", type=int, help="positions (default: what the longest name needs; 64 for text)")
    add("--dropout", type=float, help="for tiny-gpt: the share of cells zeroed in training")
    add("--engine", choices=("numpy", "python"), default="numpy", help="python runs gpt.py itself")
    add("--out", type=Path, metavar="FILE", help="where to save the model")
    add("--json", action="store_true", help="print the result as one JSON object")

    add = commands.add_parser(
        "sample", parents=[model, program], help="write names or text"
    ).add_argument
    add("--prefix", "--prompt", default="", help="how each one starts")
    add("--length", type=between(int, 1, MAX_SAMPLES), default=300, help="of a text: default 300")
    add("--temperature", type=between(float, 0, MAX_TEMPERATURE), default=0.5, help="default: 0.5")
    add("--count", type=between(int, 1, MAX_SAMPLES), help="default: 20 names, or 1 text")
    add("--seed", type=int, help="the same seed writes the same names")

    add = commands.add_parser(
        "inspect", parents=[model, program], help="print weights"
    ).add_argument
    add("what", choices=("positions", "attention"))
    add("--prefix", help="the word to attend over (default: the model's example)")
    add("--json", action="store_true", help="print one JSON object")

    add = commands.add_parser("export", parents=[model, lecture], help="save the talk").add_argument
    add("format", choices=("html", "pdf", "site"))
    add("out", type=Path, help="the file to write, or a site’s folder")
    add("--notes", action="store_true", help="include the speaker notes")
    add("--allow-names", action="store_true", help="export a model that recites your own list")
    add("--prefix", help="the word to freeze the numbers at (default: the model's example)")
    add("--temperature", type=between(float, 0, MAX_TEMPERATURE), help="default: 1")

    add = commands.add_parser("new", help="start a lecture, or a copy of gpt.py").add_argument
    add("what", choices=("lecture", "program"))
    add("path", type=Path, metavar="FOLDER|FILE", help="where to write it")

    add = commands.add_parser("check", parents=[model], help="check a lecture file").add_argument
    add("file", metavar="FILE", help="its minutes are listed, or its faults")

    verbs = commands.add_parser("exercise", help="fill in a gap in gpt.py").add_subparsers(
        dest="verb", required=True
    )
    verbs.add_parser("list", help="name them all")
    verbs.add_parser("hints", help="print one’s task and hints").add_argument(
        "name", metavar="NAME"
    )
    for verb, does in [
        ("start", "write gpt.py with its gap to a new file"),
        (
            "check",
            "exit with 0 if the file is right, 1 if it is wrong, and 2 if it was not checked",
        ),
    ]:
        add = verbs.add_parser(verb, help=does, description=does).add_argument
        add("name", metavar="NAME", help="the exercise")
        add("file", type=Path, metavar="FILE")

    add = commands.add_parser("download", help="fetch GPT-2 small, 550 MB").add_argument
    add("what", choices=("gpt2",))

    add = commands.add_parser("data", parents=[reading], help="show a list as read").add_argument
    add("file", type=Path, help="a list of names: text, CSV, TSV or xlsx")
    return parser


def _command(name: str) -> ModuleType:
    gc.disable()  # imports make many objects, and no garbage
    try:
        return import_module(f".{name}", __package__)
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Names come in any script, whatever the locale, and a file's name in any bytes.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = build_parser().parse_args(words)
    status = 0
    with guarded_streams():
        try:
            status = _command(options.command).run(options) or 0
            sys.stdout.flush()
        except InputError as error:
            print(f"microgpt-talk: {error}", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:  # as in `microgpt-talk sample | head`
            pass
    return status
