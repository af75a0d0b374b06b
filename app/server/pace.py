"""Which requests may take long, and which models are too large to work on twice at once."""

from contextlib import suppress

from microgpt.errors import InputError
from microgpt.store.model import Model
from microgpt.store.model_file import SHIPPED
from microgpt.tracing.trace import step_bytes

from ..rendering.state import Question, State
from ..store.library import Library

MOST_SMALL_PARAMETERS = 200_000
MOST_SMALL_STEP_BYTES = 100_000


def _models_named(library: Library, question: Question) -> list[str]:
    other = question.other if isinstance(question, State) else None
    return [question.model or library.default, *filter(None, [other])]


def may_be_slow(library: Library, question: Question) -> bool:
    """Only the shipped models are known to be quick. This opens no file, which may be slow too."""
    return any(name not in SHIPPED for name in _models_named(library, question))


def names_a_large_model(library: Library, question: Question) -> bool:
    with suppress(InputError):  # whoever needs that model will say what is wrong
        return any(is_large(library.get(name)) for name in _models_named(library, question))
    return False


def is_large(model: Model) -> bool:
    return (
        model.parameter_count > MOST_SMALL_PARAMETERS
        or step_bytes(model, model.max_letters) > MOST_SMALL_STEP_BYTES
    )
