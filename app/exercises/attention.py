"""One head of attention, and rotary positions."""

import math
from random import Random
from types import ModuleType
from typing import Any

from microgpt.phrases import phrase

from .exercise import GAP, Exercise
from .probes import (
    LOST_SLOPES,
    Numbers,
    SmallModel,
    answer_to,
    call_of,
    close,
    compare,
    gpt,
    require,
    slopes,
    some_numbers,
    variant,
    vector,
)

HEAD_MISTAKES = {
    (" / head_dim**0.5", ""): phrase("Divide each score by the square root of `head_dim`."),
    ("head_dim**0.5", "head_dim"): phrase("You divide by `head_dim`. Use its square root."),
    ("head_dim**0.5", "c.n_embd**0.5"): phrase("Divide by the root of `head_dim`, not `n_embd`."),
    ("softmax(attn_logits)", "attn_logits"): phrase("Turn the scores into shares with `softmax`."),
    ("zip(*v_h)", "zip(*k_h)"): phrase("You mix the keys. The shares should mix the values."),
}


def _heads_outputs(module: ModuleType, small: SmallModel) -> list[float]:
    """`x_attn` at the name's last position. It is caught on its way into `attn_wo`."""
    model, linear, caught = small.on(module), module.linear, [None]

    def catching(x: Any, w: Any) -> Any:
        if w is model.state_dict["layer0.attn_wo"]:
            caught.append(x)
            vector(x, "x_attn", small.config.n_embd)
        return linear(x, w)

    vars(module)["linear"] = catching
    try:
        small.logits(model)
    finally:
        vars(module)["linear"] = linear
    return vector(caught[-1], "x_attn", small.config.n_embd)


def _check_head(module: ModuleType, rng: Random) -> None:
    small = SmallModel.drawn(rng)
    mistakes = ((_heads_outputs(variant(e), small), advice) for e, advice in HEAD_MISTAKES.items())
    compare("x_attn", _heads_outputs(module, small), _heads_outputs(variant(), small), mistakes)
    require(close(small.gradients(module), small.gradients(gpt)), LOST_SLOPES)


HEAD = Exercise(
    name="head",
    slide="one-head",
    title=phrase("One head of attention"),
    task=phrase(
        "In `gpt`, work out `head_out` from the query `q_h`, the keys `k_h` and the values `v_h`. "
        "Score each key by its dot product with the query, divided by the square root of "
        "`head_dim`. Turn the scores into shares, and mix the values in those shares."
    ),
    hints=(
        phrase(
            "`k_h` and `v_h` hold a vector for each position so far. You need a score for each "
            "position, and `head_out` has `head_dim` cells."
        ),
        phrase(
            "Cell `j` of `head_out` is the sum, over the positions `t`, of share × `v_h[t][j]`."
        ),
        phrase("Do not reuse the names `c`, `w`, `x`, `q` or `li`: `gpt` still needs them."),
        phrase(
            "Call the scores `attn_logits` and the shares `attn_weights`, and the slides will "
            "find them."
        ),
    ),
    check=_check_head,
    cut=("gpt.attn_logits", "gpt.head_out"),
)

ROTATE = f"""\
# Turns each pair of cells, by more at a later position.
def rotate(x: Vector, pos_id: int) -> Vector:
    {GAP}


"""
BASE = 10_000
NO_WPE = ("add(tok_emb, pos_emb)", "tok_emb")
QUERY = ("q_h = q[cut]", "q_h = rotate(q[cut], pos_id)")
KEYS = ("[k_t[cut] for k_t in keys[li]]", "[rotate(k[cut], t) for t, k in enumerate(keys[li])]")
KEYS_BY_NOW = ("[k_t[cut] for", "[rotate(k_t[cut], pos_id) for")
UNUSED = phrase("`rotate` is right. Now use it in `gpt`, on each head’s query and keys.")
ROTARY_MISTAKES = [
    ((), UNUSED),
    ((NO_WPE,), UNUSED),
    ((QUERY, KEYS), phrase("You still add `pos_emb`. The rotation takes its place.")),
    ((NO_WPE, QUERY), phrase("You rotate the query, but not the keys.")),
    ((NO_WPE, KEYS), phrase("You rotate the keys, but not the query.")),
    ((NO_WPE, QUERY, KEYS_BY_NOW), phrase("Rotate each key by its own position, not by `pos_id`.")),
]


def _turned(x: Numbers, pos_id: int, base: float = BASE) -> list[float]:
    """Each pair as a complex number, times one of length 1."""
    cells = []
    for i in range(0, len(x), 2):
        pair = complex(x[i], x[i + 1]) * math.e ** (1j * pos_id / base ** (i / len(x)))
        cells += [pair.real, pair.imag]
    return cells


def _check_rotate(module: ModuleType, rng: Random) -> None:
    x, pos_id = some_numbers(rng, rng.choice([4, 6])), rng.randint(1, 9)
    call = call_of("rotate", x, pos_id)
    got = vector(answer_to(module, "rotate", x, pos_id), call, len(x))
    mistakes = [
        (_turned(x, -pos_id), phrase("You turn the other way: check the signs of the sines.")),
        (_turned(x, pos_id, 1), phrase("All your pairs turn alike. Later ones should turn less.")),
        (_turned(x, pos_id, BASE**2), phrase("`i` counts pairs, not cells.")),
        (_turned(x, pos_id, BASE**0.5), phrase("The power is `2 * i / len(x)`, for pair `i`.")),
    ]
    compare(call, got, _turned(x, pos_id), mistakes)
    # A rotation hands a gradient back turned the other way.
    right = _turned(range(1, len(x) + 1), -pos_id)
    require(close(slopes(module, lambda x: module.rotate(x, pos_id), x), right), LOST_SLOPES)


def _check_rotary(module: ModuleType, rng: Random) -> None:
    _check_rotate(module, rng)
    small = SmallModel.drawn(rng, n_head=2, n_embd=8, n_layer=rng.randint(1, 2))

    def last_logits(*edits: tuple[str, str]) -> list[float]:
        edited = variant(*edits)
        vars(edited)["rotate"] = _turned
        return small.logits(small.on(edited))[-1]

    mistakes = ((last_logits(*edits), advice) for edits, advice in ROTARY_MISTAKES)
    got = small.logits(small.on(module))[-1]
    compare("logits", got, last_logits(NO_WPE, QUERY, KEYS), mistakes)


ROTARY = Exercise(
    name="rotary",
    slide="real-positions",
    title=phrase("Rotary positions, the hard one"),
    task=phrase(
        "Many recent models have no `wpe`. They turn queries and keys instead, so that a score "
        "depends on how far apart two positions are. Write `rotate(x, pos_id)`: for i = 0, 1 and "
        "so on, it turns the pair `x[2 * i], x[2 * i + 1]` anticlockwise by the angle "
        "`pos_id / 10000 ** (2 * i / len(x))`. Then, in `gpt`, stop adding `pos_emb`, and rotate "
        "each head’s query and keys, each by its own position."
    ),
    hints=(
        phrase("Turned by an angle, `a, b` becomes `a * cos - b * sin, a * sin + b * cos`."),
        phrase("The angle is a plain float, so `math.cos` and `math.sin` will do."),
        phrase("`enumerate(keys[li])` gives each key with its position. Values are not rotated."),
    ),
    check=_check_rotary,
    edits=(("def chances(", f"{ROTATE}def chances("),),
)
