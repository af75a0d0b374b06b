"""The real server, which kills itself just before the Nth of a save's steps on the disk."""

import os
import signal
import sys
from itertools import count
from pathlib import Path

from microgpt_talk.cli import main

steps = count(1)


def fatal_when_due(step):
    def take(*arguments, **options):
        if next(steps) == int(sys.argv[1]):
            os.kill(os.getpid(), signal.SIGKILL)
        return step(*arguments, **options)

    return take


if __name__ == "__main__":
    os.fsync = fatal_when_due(os.fsync)
    Path.touch = fatal_when_due(Path.touch)
    Path.replace = fatal_when_due(Path.replace)
    main(["--no-browser", "--port", "0"])
