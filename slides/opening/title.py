"""The model writing names, a letter at a time."""

from dataclasses import dataclass

from microgpt_talk.rendering.view import View

from ..common.passes import Pass, names_after, one_pass, rounds_in

NAMES_ON_COVER = 6


@dataclass(frozen=True)
class Cover:
    now: Pass
    stages: int
    so_far: str
    finished: list[str]  # newest first
    lines_of_code: int


def cover(view: View) -> Cover:
    """Finishes the prefix, then writes names of its own. A stage is one letter."""
    starts = (view.context, *[""] * (NAMES_ON_COVER - 1))
    names = [
        *names_after(view.model, starts[:1], view.sampler),
        *names_after(view.model, ("",) * NAMES_ON_COVER, view.sampler)[1:],
    ]
    letters = [
        (i, position)
        for i, name in enumerate(names)
        for position in range(len(starts[i]), rounds_in(view, name))
    ]
    stage = view.stage
    i, position = letters[0 if stage is None else (stage + 1) % len(letters)]
    finished = [names[(i - back) % len(names)] for back in range(1, len(names))]
    now = one_pass(view, names[i], position)
    return Cover(
        now,
        len(letters) - 1,
        names[i][: position + 1],
        finished,
        view.program.source.code_line_count,
    )
