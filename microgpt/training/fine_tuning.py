"""Starting a run from another model's weights."""

from collections.abc import Sequence
from typing import NamedTuple

from ..arrays.adam import learning_rate
from ..errors import InputError
from ..lists.bundled import bundled_fingerprints, bundled_names, fingerprint
from ..phrases import phrase
from ..recipes import LIMITS, Recipe
from ..store.model import Ancestor, Model, Weights, storable
from .held_out import split_held_out

SHAPE = ("n_layer", "n_embd", "n_head", "relu_power")  # what trained weights cannot change
ONE_ROW_A_TOKEN = ("wte", "lm_head")
GROWING = (*ONE_ROW_A_TOKEN, "wpe")


class Start(NamedTuple):
    """The model that a run starts from, and what the user called it."""

    name: str
    model: Model

    @property
    def ancestors(self) -> tuple[Ancestor, ...]:
        model = self.model
        held_names_out = model.held_out_loss is not None
        name = storable(self.name)
        return (*model.ancestors, Ancestor(name, model.step, model.trained_on, held_names_out))

    def own_list(self, at_hand: tuple[str, ...] | None) -> tuple[str, ...]:
        """The names that it learned from: a bundled list, or else those that the caller has."""
        trained_on = self.model.trained_on
        if list_id := bundled_fingerprints().get(trained_on.sha256):
            return bundled_names(list_id)
        if at_hand:
            return at_hand
        raise InputError(
            phrase(
                "%(model)s learned from %(source)s, and a model does not hold its list. "
                "Give the names to train on.",
                model=self.name,
                source=trained_on.name,
            )
        )

    def shaped(self, recipe: Recipe) -> Recipe:
        """`recipe`, for a model like this one."""
        if recipe.is_gpt2 != self.model.recipe.is_gpt2:
            which = {"model": self.name, "recipe": recipe.name}
            raise InputError(
                phrase(
                    "%(model)s learned running text, and the recipe %(recipe)s does not.", **which
                )
                if self.model.recipe.is_gpt2
                else phrase("%(model)s learned names, and the recipe %(recipe)s does not.", **which)
            )
        return recipe.changed(**{k: vars(self.model.config)[k] for k in (*SHAPE, "block_size")})

    def check_shape(self, recipe: Recipe) -> None:
        for key in SHAPE:
            if (has := vars(self.model.config)[key]) != (asked := vars(recipe.config)[key]):
                raise InputError(
                    phrase(
                        "%(setting)s of %(model)s is %(has)s, and cannot become %(asked)s.",
                        setting=LIMITS[key][0],
                        model=self.name,
                        has=has,
                        asked=asked,
                    )
                )

    def rest_of_run(self, names: Sequence[str]) -> Recipe | None:
        """If it was stopped on this list: the steps that it had left, from the rate it was at."""
        recipe, step = self.model.recipe, self.model.step
        if not self.model.was_stopped or self.model.trained_on.sha256 != fingerprint(names):
            return None
        rate = learning_rate(recipe, max(step, min(recipe.warm_up, recipe.config.num_steps // 10)))
        return recipe.changed(num_steps=recipe.config.num_steps - step, learning_rate=rate)

    def steps_on(self, names: Sequence[str]) -> int:
        sha256 = fingerprint(names)
        return sum(run.steps for run in self.ancestors if run.trained_on.sha256 == sha256)

    def may_have_seen(self, held_out: Sequence[str], names: Sequence[str]) -> bool:
        """A model holds only the hash of its list, so a list that is not at hand may have them."""
        own = fingerprint(names)
        for run in self.ancestors:
            if run.trained_on.sha256 == own:
                its_list = names
            elif list_id := bundled_fingerprints().get(run.trained_on.sha256):
                its_list = bundled_names(list_id)
            else:
                return True
            seen = split_held_out(its_list)[0] if run.held_names_out else its_list
            if not set(held_out).isdisjoint(seen):
                return True
        return False

    def copy_into(self, fresh: Weights, uchars: list[str]) -> None:
        """The rows of new letters and new positions stay random."""
        ids = {letter: token_id for token_id, letter in enumerate(uchars)}
        rows = [*(ids[letter] for letter in self.model.uchars), len(uchars)]  # BOS is last
        for name, learned in self.model.weights.items():
            if name not in fresh:  # an edited program may have dropped it
                continue
            if fresh[name].shape[1:] != learned.shape[1:] or not (
                name in GROWING or len(fresh[name]) == len(learned)
            ):
                raise InputError(
                    phrase(
                        "%(matrix)s has another shape in %(model)s than in this program.",
                        matrix=name,
                        model=self.name,
                    )
                )
            if name in ONE_ROW_A_TOKEN:
                fresh[name][rows[: len(learned)]] = learned
            else:
                fresh[name][: len(learned)] = learned[: len(fresh[name])]
