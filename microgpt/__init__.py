"""The models behind the talk. Nothing here knows about the web.

>>> import microgpt
>>> model = microgpt.load("talk")
>>> next(iter(model.predict("emm")))
'a'
"""

from importlib import import_module

__all__ = ["InputError", "LanguageModel", "load", "train"]

TYPE_CHECKING = False  # `typing` takes longer to import than this whole file
if TYPE_CHECKING:
    from .api import InputError, LanguageModel, load, train
else:

    def __getattr__(name):
        """On first use, so that `microgpt.gpt` needs only the standard library."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".api", __name__), name)

    def __dir__():
        return [*globals(), *__all__]
