"""Training an edited copy of gpt.py, as fast as its edits allow.

`gpt()` does the same sums for every name. So `recording` runs it once on symbols, which note each
operation, and `replay` repeats those notes on arrays: all the names, positions and cells that are
ready for one of the `operations` take it together. What cannot be recorded runs `as_written`,
with the `shortcuts` that its `arithmetic` allows. `engines` has both ways, and `run` chooses.
"""
