"""Running text, cut into examples."""

from dataclasses import dataclass

from microgpt.arrays.kernels import softmax
from microgpt.vocabulary import Ids
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.prompt import Prompt, prompt_for
from ..common.reading import all_at_once, first_letters, tiny

CHUNK = 8


@dataclass(frozen=True)
class Chunk:
    prompt: Prompt
    ids: Ids
    labels: list[str]
    chances: list[Vec]  # that the model gives each target

    @property
    def variables(self) -> dict[str, object]:
        length = len(self.chances)
        span = {"start": 0, "stop": length, "chunks.length": length}
        return {"x": self.ids[:-1], "y": self.ids[1:], **span}


def chunk(view: View) -> Chunk:
    model, reader = view.library.text_model, tiny(view)
    prompt = prompt_for(view, reader, least=2)  # one to read and one to predict
    ids = prompt.ids[: min(CHUNK, reader.room) + 1]
    probs = softmax(all_at_once(model, ids[:-1])[1].copy())
    chances = [Vec([float(probs[t, target])]) for t, target in enumerate(ids[1:])]
    return Chunk(prompt, ids, first_letters(reader, ids), chances)
