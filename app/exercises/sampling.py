"""Top-k sampling."""

from random import Random
from types import ModuleType

from microgpt.phrases import phrase
from microgpt.sampling.trimming import likeliest_first, trim

from .exercise import GAP, Exercise
from .probes import answer_to, call_of, close, compare, require, shown, vector

STUB = f"""\
# Only the k likeliest tokens keep a chance.
def top_k(probs: Vector, k: int) -> Vector:
    {GAP}


"""


def _check_top_k(module: ModuleType, rng: Random) -> None:
    sizes = rng.sample(range(1, 30), rng.randint(4, 6))
    probs = [size / sum(sizes) for size in sizes]
    for k in (rng.randint(2, len(probs) - 1), 1, len(probs), len(probs) + 2):
        call, right = call_of("top_k", probs, k), trim(probs, k, 1)
        got = vector(answer_to(module, "top_k", probs, k), call, len(probs))
        kept, best = [i for i, p in enumerate(got) if p], sorted(likeliest_first(probs)[:k])
        require(
            kept == best,
            phrase(
                "`%(call)s` should leave a chance to the tokens `%(right)s`, but yours leaves one "
                "to `%(got)s`. A token’s id is its place in the list.",
                call=call,
                right=shown(best),
                got=shown(kept),
            ),
        )
        require(
            close([sum(got)], [1]),
            phrase(
                "In `%(call)s`, your chances add up to %(total)s. Divide them by their total.",
                call=call,
                total=shown(sum(got)),
            ),
        )
        even = [1 / len(best) if p else 0 for p in right]
        compare(call, got, right, [(even, phrase("A likelier token should stay likelier."))])


TOP_K = Exercise(
    name="top-k",
    slide="sampling",
    title=phrase("Drawing only from the likeliest"),
    task=phrase(
        "Write `top_k(probs, k)`, which `sample` now calls before each draw. It returns a new list "
        "in the same order. The `k` likeliest tokens keep their chances, scaled to add up to 1, "
        "and all others get 0. If `k` is more than there are tokens, all stay."
    ),
    hints=(
        phrase("`sorted(probs, reverse=True)[:k]` holds the chances that stay."),
        phrase("Put 0 in place of each of the others. Then divide every cell by the new total."),
    ),
    check=_check_top_k,
    edits=(("def draw(", f"{STUB}def draw("), ("draw(probs, rng)", "draw(top_k(probs, 5), rng)")),
)
