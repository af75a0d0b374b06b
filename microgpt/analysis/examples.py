"""Names on which to measure a model, and where they came from."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from statistics import median

from ..arrays.batches import Corpus
from ..errors import InputError
from ..lists.bundled import BUNDLED_LISTS, bundled_fingerprints, bundled_names
from ..phrases import phrase
from ..sampling.sampler import Sampler, write_names
from ..store.caches import cached_property, per_model
from ..store.model import Model
from ..training.held_out import split_held_out
from ..vocabulary import alphabet_of

ENOUGH_NAMES = 300
MOST_SCORED = 4000
LAST_CHARACTER = chr(0x10FFFF)
# The fingerprint of the gist's list. The bundled one has every name in it, and 125 more.
MAKEMORE_NAMES = "0a30b5557f192f32ab962680889aac5f6fda0f4cecf40a6d0b5694f58ea8cc4d"
USUAL_WORDS = {"names": "emma", "jin-yong": "令狐冲", "jin-yong-hant": "令狐沖"}  # by bundled list
WORDS_TRIED = 64


@dataclass(frozen=True, eq=False)
class Examples:
    names: tuple[str, ...]
    source: str = phrase("its own list")  # completes "… names from"
    is_own: bool = True  # the very list that the model learned
    is_real: bool = True  # False when the model wrote them
    holds_out: bool = True  # False when the model was given them all
    alphabet: str = ""  # the model's, which may have letters that the names lack
    most_scored: int = MOST_SCORED

    def as_learned_by(self, model: Model) -> "Examples":
        """Split as that run split them. An altered copy of a model no longer knows how."""
        holds_out = model.held_out_loss is not None if self.is_own else self.holds_out
        return _changed(self, holds_out, "".join(model.uchars), model.most_names(MOST_SCORED))

    @property
    def in_full(self) -> "Examples":
        """As a run scores them, whatever its program."""
        return _changed(self, self.holds_out, self.uchars, MOST_SCORED)

    @cached_property
    def uchars(self) -> str:
        return self.alphabet or alphabet_of(self.names)

    @cached_property
    def _split(self) -> tuple[list[str], list[str]]:
        return split_held_out(self.names) if self.holds_out else (list(self.names), [])

    @property
    def kept(self) -> list[str]:
        return self._split[0]

    @cached_property
    def kept_set(self) -> frozenset[str]:
        return frozenset(self.kept)

    @property
    def tested(self) -> list[str]:
        """The held-out names, or all if there are none."""
        return self._split[1] or self.kept

    @property
    def scored(self) -> list[str]:
        """Those of `tested` that a loss is measured on, and any loss that is set beside it."""
        if self.most_scored == MOST_SCORED:
            return self.tested[:MOST_SCORED]
        return self.tested[:: max(len(self.tested) // self.most_scored, 1)][: self.most_scored]

    @property
    def are_unseen(self) -> bool:
        """Whether the model is known never to have trained on `tested`."""
        return self.is_own and bool(self._split[1])

    @property
    def tested_are(self) -> str:
        """Completes "the loss on …". No slide chooses these words for itself."""
        if self.is_own:
            return phrase("unseen names") if self.are_unseen else phrase("its training list")
        return phrase("US names") if self.is_real else phrase("its own writing")

    @property
    def surveyed(self) -> list[str]:
        """Enough names to average a habit over, seen or not."""
        return self.tested if len(self.tested) >= ENOUGH_NAMES else list(self.names)

    @cached_property
    def in_order(self) -> list[str]:
        return sorted(self.names)

    def next_letters(self, prefix: str) -> dict[str, int]:
        """How many names go on from `prefix` with each letter. "" counts those that end there."""
        names, counts = self.in_order, {}
        start, stop = bisect_left(names, prefix), bisect_left(names, prefix + LAST_CHARACTER)
        while start < stop:
            letter = names[start][len(prefix) : len(prefix) + 1]
            after = prefix + letter + LAST_CHARACTER if letter else prefix + "\0"
            end = max(bisect_left(names, after, start, stop), start + 1)
            counts[letter], start = end - start, end
        return counts


@lru_cache(maxsize=32)
def _changed(examples: Examples, holds_out: bool, alphabet: str, most: int) -> Examples:
    """One object for each answer, since caches know examples by identity."""
    if (examples.holds_out, examples.uchars, examples.most_scored) == (holds_out, alphabet, most):
        return examples
    return replace(examples, holds_out=holds_out, alphabet=alphabet, most_scored=most)


@cache
def bundled_examples(list_id: str) -> Examples:
    return Examples(bundled_names(list_id))


def examples_for(model: Model, own_list: tuple[str, ...] | None = None) -> Examples:
    """The model's own list, or failing that, names that it writes. Only the gist has a stand-in."""
    if list_id := bundled_fingerprints().get(model.trained_on.sha256):
        found = bundled_examples(list_id)
    elif model.trained_on.sha256 == MAKEMORE_NAMES and not own_list:
        source = phrase("the bundled list (%(title)s)", title=BUNDLED_LISTS["names"])
        found = Examples(bundled_names(), source, is_own=False)
    else:
        found = Examples(own_list or ())
    if not (found.names and set(model.uchars).issuperset(found.uchars)):
        blanks = [""] * model.most_names(ENOUGH_NAMES)
        written = tuple(filter(None, write_names(model, blanks, Sampler())))
        names, source = written or (model.uchars[0],), phrase("the model’s own writing")
        found = Examples(names, source, is_own=False, is_real=False, holds_out=False)
    return found.as_learned_by(model)


@per_model(32)
def example_word(model: Model) -> str:
    """The word that the deck opens on. It needs no list, so every viewer gets the same one."""
    lists = bundled_fingerprints() | {MAKEMORE_NAMES: "names"}
    usual = USUAL_WORDS.get(lists.get(model.trained_on.sha256, ""), "")
    if usual and set(usual) <= set(model.uchars) and len(usual) <= model.max_letters:
        return usual
    try:
        return _best_written(model)
    except InputError:  # an edited program cannot run it, as the slide will say
        return model.uchars[0]


def _best_written(model: Model) -> str:
    written = write_names(model, [""] * model.most_names(WORDS_TRIED), Sampler(temperature=0.7))
    words = sorted({name[: model.max_letters] for name in written if name}) or model.uchars[:1]
    shortest = 4 if median(map(len, words)) >= 4 else 3
    network = model.network()

    def faults(word: str) -> tuple[float, ...]:
        """What would make it a poor word to teach with, the worst first."""
        letters_out_of_range = max(shortest - len(word), len(word) - 6, 0)
        has_marks = any(mark in word for mark in " -'’.")
        is_monotonous = len(set(word)) < max(len(word) - 1, 3)
        loss = network.loss(Corpus([word], model.uchars, model.config.block_size).batch(0, 1))
        return letters_out_of_range, has_marks, is_monotonous, loss

    return min(words, key=faults)
