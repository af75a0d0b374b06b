"""What pydantic finds wrong with a field, in words that a page can translate."""

from collections.abc import Mapping, Sequence
from typing import Any

from microgpt.phrases import Phrase, phrase, sentences

from .formats import short

MOST_FAULTS = 20
# By pydantic's type of error. English keeps pydantic's own words.
WORDINGS = {
    "greater_than": phrase("Input should be greater than %(limit)s", limit=0),
    "greater_than_equal": phrase("Input should be at least %(limit)s", limit=0),
    "less_than": phrase("Input should be less than %(limit)s", limit=0),
    "less_than_equal": phrase("Input should be at most %(limit)s", limit=0),
    "string_too_long": phrase("Input should have at most %(limit)s characters", limit=0),
    "string_too_short": phrase("Input should have at least %(limit)s characters", limit=0),
    "literal_error": phrase("Input should be %(limit)s", limit=0),
    "string_pattern_mismatch": phrase("Input should match the pattern %(limit)s", limit=0),
    "string_type": phrase("Input should be text"),
    "list_type": phrase("Input should be a list"),
    "too_short": phrase("There are too few items"),
    "too_long": phrase("There are too many items"),
    "missing": phrase("It is required"),
    "bool_parsing": phrase("Input should be true or false"),
    **dict.fromkeys(
        ("int_parsing", "int_type", "int_from_float"), phrase("Input should be a whole number")
    ),
    **dict.fromkeys(
        ("float_parsing", "float_type", "finite_number"), phrase("Input should be a number")
    ),
}


def describe(faults: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's errors, as sentences."""
    return sentences(*map(_describe, faults[:MOST_FAULTS]))


def _describe(fault: Mapping[str, Any]) -> str:
    why = fault["msg"]
    if wording := WORDINGS.get(fault["type"]):
        limit = next(iter(fault.get("ctx", {}).values()), "")
        limit = short(limit) if isinstance(limit, int | float) else limit
        why = Phrase.of(why, wording.message, "", {"limit": limit})
    field = fault["loc"][-1] if fault["loc"] else "body"
    return phrase("Bad %(field)s: %(why)s.", field=field, why=why)
