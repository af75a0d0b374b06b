"""What `import microgpt` offers, and the command line is built on. See docs/python.md."""

from ..errors import InputError
from .language_model import LanguageModel, load
from .training import train

__all__ = ["InputError", "LanguageModel", "load", "train"]
