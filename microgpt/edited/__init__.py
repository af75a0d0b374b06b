"""An edited copy of gpt.py: whether it is sound, what it changes, and measuring a model with it."""
