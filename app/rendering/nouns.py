"""What the `count` filter can count, by id."""

from collections.abc import Callable

from microgpt.phrases import Phrase, counted

NOUNS: dict[str, Callable[[int], Phrase]] = {
    "character": lambda n: counted("%(num)s character", "%(num)s characters", n),
    "chunk": lambda n: counted("%(num)s chunk", "%(num)s chunks", n),
    "degree": lambda n: counted("%(num)s degree", "%(num)s degrees", n),
    "earlier position": lambda n: counted(
        "%(num)s earlier position", "%(num)s earlier positions", n
    ),
    "edit": lambda n: counted("%(num)s edit", "%(num)s edits", n),
    "example": lambda n: counted("%(num)s example", "%(num)s examples", n),
    "key": lambda n: counted("%(num)s key", "%(num)s keys", n),
    "layer": lambda n: counted("%(num)s layer", "%(num)s layers", n),
    "letter": lambda n: counted("%(num)s letter", "%(num)s letters", n),
    "listed name": lambda n: counted("%(num)s listed name", "%(num)s listed names", n),
    "name": lambda n: counted("%(num)s name", "%(num)s names", n),
    "number": lambda n: counted("%(num)s number", "%(num)s numbers", n),
    "pair": lambda n: counted("%(num)s pair", "%(num)s pairs", n),
    "parameter": lambda n: counted("%(num)s parameter", "%(num)s parameters", n),
    "part": lambda n: counted("%(num)s part", "%(num)s parts", n),
    "position": lambda n: counted("%(num)s position", "%(num)s positions", n),
    "question": lambda n: counted("%(num)s question", "%(num)s questions", n),
    "row": lambda n: counted("%(num)s row", "%(num)s rows", n),
    "slice": lambda n: counted("%(num)s slice", "%(num)s slices", n),
    "slide": lambda n: counted("%(num)s slide", "%(num)s slides", n),
    "step": lambda n: counted("%(num)s step", "%(num)s steps", n),
    "table": lambda n: counted("%(num)s table", "%(num)s tables", n),
    "token": lambda n: counted("%(num)s token", "%(num)s tokens", n),
    "training name": lambda n: counted("%(num)s training name", "%(num)s training names", n),
    "unseen name": lambda n: counted("%(num)s unseen name", "%(num)s unseen names", n),
    "US name": lambda n: counted("%(num)s US name", "%(num)s US names", n),
    "value": lambda n: counted("%(num)s value", "%(num)s values", n),
    "weight": lambda n: counted("%(num)s weight", "%(num)s weights", n),
}
