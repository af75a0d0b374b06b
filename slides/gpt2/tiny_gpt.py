"""What the text model writes, and how far its training has come."""

import math
from typing import Annotated, Literal, NamedTuple

from microgpt.store.model import Model
from microgpt_talk.rendering.formats import clipped, start_of, width_in_letters
from microgpt_talk.rendering.state import SlideControls, Trait
from microgpt_talk.rendering.view import View

from ..common.prompt import opening, prompt_for
from ..common.reading import ReadingFigure, reading, tiny

USUAL_LINE = "I thank you, my fath"
# Each character costs a pass through the model, so the page is filled only at a pause.
WHILE_TYPING, FULL_PAGE = 6, 240
ROWS, COLUMNS = 13, 40  # of the page, in narrow letters


class Controls(SlideControls, frozen=True):
    continued: Annotated[bool, Trait.OF_ONE_TEXT] = False  # fill the page


class ScriptLine(NamedTuple):
    text: str
    is_speaker: bool


class Script(NamedTuple):
    cue: str  # the end of the prompt, which the first line carries on
    lines: list[ScriptLine]
    is_full: bool


def writing(view: View, controls: Controls) -> tuple[ReadingFigure, Script]:
    reader = tiny(view)
    is_usual = prompt_for(view, reader, USUAL_LINE).typed == opening(reader, USUAL_LINE)
    is_full = is_usual or controls.continued or view.on_paper
    figure = reading(view, reader, FULL_PAGE if is_full else WHILE_TYPING, USUAL_LINE)
    cue = clipped(figure.prompt.read.rpartition("\n")[2], COLUMNS - 10)
    return figure, Script(cue, as_script(cue, figure.written), is_full)


def as_script(cue: str, written: list[str]) -> list[ScriptLine]:
    """As many lines as the page holds. One that opens a paragraph and ends in “:” is a name."""
    lines: list[ScriptLine] = []
    rows_left = ROWS
    for at, text in enumerate(written):
        taken = 0 if at else width_in_letters(cue)
        fitting = start_of(text, rows_left * COLUMNS - taken - 1).removesuffix("…")
        lines.append(ScriptLine(fitting, at > 1 and not written[at - 1] and text.endswith(":")))
        rows_left -= (taken + width_in_letters(fitting)) // COLUMNS + 1
        if rows_left <= 0 or fitting != text:
            break
    return lines


class Outcome(NamedTuple):
    verdict: Literal["memorised", "blind", "begun", "learned"]
    training_loss: float  # over the last twentieth of the steps
    blind_loss: float
    characters_read: int  # counting repeats


def progress(model: Model) -> Outcome:
    """How far training got. The slide's words depend on it."""
    training = float(model.losses[-math.ceil(len(model.losses) / 20) :].mean())
    held_out = training if model.held_out_loss is None else model.held_out_loss
    blind = math.log(model.vocab_size)
    numbers = training, blind, model.step * model.recipe.batch_size * model.config.block_size
    if held_out > 1.5 * training + 0.25:
        return Outcome("memorised", *numbers)
    if held_out >= 0.9 * blind:
        return Outcome("blind", *numbers)
    return Outcome("begun" if held_out > blind / 2 else "learned", *numbers)
