"""Named sets of training settings, and the limits on them."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .errors import InputError
from .phrases import phrase
from .unedited import Config

MAX_PARAMETERS = 2_000_000
MAX_BATCH_CELLS = 100_000_000  # numbers held for one step
MAX_TEMPERATURE = 10
MAX_SAMPLES = 100_000  # names at a time, or characters in a text
LIMITS = {  # field: (what to call it, the most it may be)
    "n_layer": (phrase("The number of layers"), 8),
    "n_embd": (phrase("The width"), 256),
    "n_head": (phrase("The number of heads"), 16),
    "block_size": (phrase("The block size"), 512),
    "num_steps": (phrase("The number of steps"), 1_000_000),
    "relu_power": (phrase("The power of relu"), 2),
    "batch_size": (phrase("The batch size"), 1024),
}


@dataclass(frozen=True)
class Hyperparameters(Config):
    """gpt.py's settings, and three ways in which Karpathy's earlier program differed from it."""

    out_std: float = 0.08  # size of the first weights of attn_wo and mlp_fc2
    relu_power: int = 1
    cosine_decay: bool = False  # else the learning rate falls in a straight line


@dataclass(frozen=True)
class Recipe:
    name: str
    config: Hyperparameters = field(default_factory=Hyperparameters)
    batch_size: int = 1
    seed: int = 42
    holds_out: bool = False
    fits_longest_name: bool = True  # else names are cut at `config.block_size`
    dtype: Literal["float32", "float64"] = "float64"
    # The rest is for GPT-2's architecture, which learns running text and has no BOS.
    is_gpt2: bool = False
    dropout: float = 0
    weight_decay: float = 0
    clip: float = 0  # the longest that the gradient may be; 0 for no limit
    warm_up: int = 0  # steps, and at most a tenth of them
    last_rate_share: float = 0

    def __post_init__(self) -> None:
        config = self.config
        settings = vars(config) | vars(self)
        for key, (label, most) in LIMITS.items():
            if not 1 <= settings[key] <= most:
                raise InputError(
                    phrase(
                        "%(setting)s must be from 1 to %(most)s, not %(given)s.",
                        setting=label,
                        most=format(most, ","),
                        given=format(settings[key], ","),
                    )
                )
        if config.n_embd % config.n_head:
            raise InputError(
                phrase(
                    "A width of %(width)s cannot be split evenly among %(heads)s heads.",
                    width=config.n_embd,
                    heads=config.n_head,
                )
            )
        if not 0 <= self.dropout < 1:
            raise InputError(f"Dropout must be at least 0 and below 1, not {self.dropout}.")
        if self.dropout and not self.is_gpt2:
            raise InputError("Dropout is part of GPT-2's architecture: use the recipe tiny-gpt.")
        if not all(0 <= beta < 1 for beta in config.betas):
            raise InputError(
                phrase(
                    "Adam's betas must be at least 0 and below 1, not %(betas)s.",
                    betas=str(config.betas),
                )
            )
        if not 0 < config.learning_rate <= 10:
            raise InputError(
                phrase(
                    "The learning rate must be above 0 and at most 10, not %(learning_rate)s.",
                    learning_rate=config.learning_rate,
                )
            )

    def changed(self, **settings: Any) -> "Recipe":
        """A copy with other settings, of the recipe or of its config. `None` changes nothing."""
        given = {key: value for key, value in settings.items() if value is not None}
        of_config = {key: given.pop(key) for key in vars(self.config) if key in given}
        return replace(self, config=replace(self.config, **of_config), **given)


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            "talk",
            Hyperparameters(num_steps=12_000),
            batch_size=64,
            holds_out=True,
            dtype="float32",
        ),
        Recipe("gist"),
        Recipe(
            "gist-early",
            Hyperparameters(
                block_size=8,
                init_std=0.02,
                out_std=0.0,
                relu_power=2,
                num_steps=500,
                cosine_decay=True,
                betas=(0.9, 0.95),
            ),
            fits_longest_name=False,
        ),
        # Far more than a short list needs, so that it can be seen to memorise.
        Recipe(
            "jin-yong",
            Hyperparameters(n_layer=2, num_steps=1000),
            16,
            holds_out=True,
            dtype="float32",
        ),
    )
}
RECIPES["jin-yong-hant"] = replace(RECIPES["jin-yong"], name="jin-yong-hant")  # on its own list
MEMORISING = ("jin-yong", "jin-yong-hant")  # their steps are not fitted to the list

# nanoGPT's budget for a CPU.
TINY_GPT = Recipe(
    "tiny-gpt",
    Hyperparameters(
        n_layer=4,
        n_embd=128,
        block_size=64,
        init_std=0.02,
        num_steps=2000,
        learning_rate=0.001,
        cosine_decay=True,
        betas=(0.9, 0.99),
    ),
    batch_size=12,
    holds_out=True,
    fits_longest_name=False,
    dtype="float32",
    is_gpt2=True,
    weight_decay=0.1,
    clip=1,
    warm_up=100,
    last_rate_share=0.1,
)
ALL_RECIPES = RECIPES | {TINY_GPT.name: TINY_GPT}


def named_recipe(name: str, among: dict[str, Recipe]) -> Recipe:
    if name not in among:
        raise InputError(
            phrase(
                "There is no recipe called “%(name)s”. Choose from %(choices)s.",
                name=name,
                choices=", ".join(among),
            )
        )
    return among[name]
