"""The real command line, except that a busy machine does not cut its guesses short."""

import math
import sys

from microgpt_talk.cli import main
from microgpt_talk.server.routes import guesses

if __name__ == "__main__":
    guesses.SECONDS_A_REQUEST = math.inf
    sys.exit(main())
