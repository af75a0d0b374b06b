"""One word as a row of questions, and how surprised the model is by each answer."""

import math
from typing import NamedTuple

from microgpt.analysis.bigram import pair_table
from microgpt.arrays.batches import Corpus
from microgpt.phrases import phrase
from microgpt_talk.rendering.gradients import Gradients
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

MOST_ROWS = 6
CURVE_POINTS = 40


class Guess(NamedTuple):
    read: str
    answer: str
    chance: Vec
    surprise: Vec


class Surprises(NamedTuple):
    word: str
    questions: list[Guess]
    hardest: Guess
    easiest: Guess
    loss: Vec
    landmarks: list[tuple[str, Vec]]
    top: int  # of the curve's axis

    @property
    def curve(self) -> list[tuple[float, float]]:
        """Evenly spaced in surprise, so that the steep end is smooth."""
        heights = [min(self.top, 8) * (i / CURVE_POINTS) ** 1.5 for i in range(CURVE_POINTS + 1)]
        return [(math.exp(-height), height) for height in (*heights, self.top)]


def questions_of(gradients: Gradients) -> list[Guess]:
    view, questions = gradients.view, []
    for position, surprise in enumerate(gradients.losses):
        read, target = gradients.word[:position], surprise.first
        query = view.query("probs", read, temperature=1)
        chance = Vec([math.exp(-surprise.value)], "probs", target, query, is_part=True)
        questions.append(Guess(read, view.label(target), chance, surprise))
    return questions


def surprises(view: View) -> Surprises:
    gradients = Gradients(view)
    questions = questions_of(gradients)
    ranked = sorted(questions, key=lambda question: question.surprise.value)
    easiest, hardest = ranked[0], ranked[-1]
    top = max(math.ceil(hardest.surprise.value / 2) * 2, 4)
    landmarks = _landmarks(view, gradients.word)
    return Surprises(gradients.word, questions, hardest, easiest, gradients.loss, landmarks, top)


def _landmarks(view: View, word: str) -> list[tuple[str, Vec]]:
    """What two simpler ways of guessing would score on the same word."""
    size, work = view.model.vocab_size, view.work
    name, note = phrase("blind guessing"), phrase("every token gets the same chance")
    blind = name, work.number(name, math.log(size), "−ln( 1 ÷", size, ")", note=note)
    if not view.examples.is_real:
        return [blind]
    batch = Corpus([word], view.model.uchars, view.config.block_size).batch(0, 1)
    chances = pair_table(view.examples).probs(batch.tokens, batch.targets).tolist()
    formula: list[str | float] = [item for p in chances for item in ("− ln", p)]
    loss = -sum(map(math.log, chances)) / len(chances)
    note = phrase(
        "it goes by the last letter alone, and by how often each letter has followed that one"
    )
    name = phrase("last letter only")
    return [(name, work.number(name, loss, "(", *formula, ") ÷", len(chances), note=note)), blind]
