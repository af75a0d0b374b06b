"""The NumPy engine: what `gpt.py` computes, for many positions and names at once.

Start with `architectures`, which wires `layers` into microgpt and into GPT-2. `network` runs either
one, and `loop` trains it with `adam`.

Shapes in comments: B names in a batch, T positions in the longest, N real positions in all,
C numbers in a vector, H heads of D numbers each, V tokens in the vocabulary.
"""
