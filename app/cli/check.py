"""`microgpt-talk check`"""

from argparse import Namespace

from .. import shipped
from ..rendering.formats import count
from ..store.library import Library
from .lectures import with_lecture


def run(options: Namespace) -> None:
    talk, _ = with_lecture(shipped.talk(Library(options.model)), options.file)
    lecture, elapsed = talk.lecture, 0.0
    width = max(len(entry.slug) for entry in lecture.entries)
    print(f"{'at':>6} {'min':>5}  slide")
    for entry in lecture.entries:
        print(f"{elapsed:6g} {entry.minutes:5g}  {entry.slug:{width}}  {entry.title}")
        elapsed += entry.minutes
    minutes = f"{lecture.minutes:g} minute{'s' * (lecture.minutes != 1)}"
    print(f"“{lecture.title}” has {count(len(lecture.entries), 'slide')}, and takes {minutes}.")
