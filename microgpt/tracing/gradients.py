"""The gradient of one word's mean loss, for every weight and every vector that `gpt()` assigns.

The NumPy engine works them out. `gradient_graph` finds the same numbers with gpt.py's `Value`.
"""

from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from ..arrays.batches import Batch, Corpus
from ..arrays.kernels import softmax, softmax_backward
from ..arrays.layers import Layer
from ..arrays.parameters import Array
from ..store.caches import MEGABYTE, per_model
from ..store.model import Model
from .sites import address

# What gpt.py calls the results of a block's layers, and of the block. Blocks alternate.
BLOCK_LABELS = (
    (("attn_in", "qkv", "x_attn", "attn_out"), "x_after_attention"),
    (("mlp_in", "mlp_pre", "mlp_act", "mlp_out"), "x_after_mlp"),
)


@dataclass(frozen=True)
class BackwardPass:
    """It is shared between requests: never change what it holds."""

    loss: float
    losses: list[float]  # one a position
    targets: list[int]
    final_x: Array  # what lm_head read, a row for each position
    weights: dict[str, Array]
    vectors: dict[str, Array]  # by address, a row for each position
    heads: list[Array]  # q, k and v themselves, for each layer: (3, H, T, D)

    def of(self, at: str, position: int = 0) -> Array:
        """The gradient of a matrix, or of a variable at one position. `loss` is the mean."""
        if at in self.weights:
            return self.weights[at]
        if at in self.vectors:
            return np.atleast_1d(self.vectors[at][position])
        label, layer, head = at.split(".")
        if at != address(label, abs(int(layer)), abs(int(head))):
            raise KeyError(at)
        q, k, v = self.heads[int(layer)][:, int(head), : position + 1]
        cut = slice(int(head) * q.shape[1], (int(head) + 1) * q.shape[1])
        if whole := {"q_h": "q", "head_out": "x_attn"}.get(label):
            return self.vectors[address(whole, int(layer))][position, cut]
        dshares: Array = v @ self.vectors[address("x_attn", int(layer))][position, cut]
        if label == "attn_weights":
            return dshares
        if label == "attn_logits":
            return softmax_backward(dshares, softmax(k @ q[position] / q.shape[1] ** 0.5))
        raise KeyError(at)

    @property
    def nbytes(self) -> int:
        return sum(a.nbytes for a in (*self.weights.values(), *self.vectors.values(), *self.heads))


@dataclass
class _Tap:
    """A layer that keeps the gradient of its result."""

    layer: Layer
    at: str
    kept: dict[str, Array]

    def forward(self, x: Array, batch: Batch) -> Array:
        return self.layer.forward(x, batch)

    def backward(self, dy: Array) -> Array:
        self.kept[self.at] = dy.copy()  # ReLU writes over it
        return self.layer.backward(dy)


@singledispatch
@per_model(64, 40 * MEGABYTE, lambda _, found: found.nbytes)
def backward_pass(model: Model, word: str) -> BackwardPass:
    network, kept = model.network(), dict[str, Array]()
    [first_norm, *_] = network.layers
    network.layers = [_Tap(first_norm, "x_embedded", kept)]
    for index, block in enumerate(network.blocks):
        layer, (inner, outer) = index // 2, BLOCK_LABELS[index % 2]
        labelled = zip(block.layers, inner, strict=True)
        block.layers = tuple(_Tap(part, address(label, layer), kept) for part, label in labelled)
        network.layers.append(_Tap(block, address(outer, layer), kept))

    batch = Corpus([word], model.uchars, model.config.block_size).batch(0, 1)
    loss = network.loss(batch)
    network.backward()

    losses, count = network.cross_entropy.losses, len(batch.tokens)
    kept["loss"], kept["loss_t"] = np.ones(count), np.full(count, 1 / count)
    kept["logits"] = network.cross_entropy.backward()
    kept["probs"] = np.zeros_like(kept["logits"])
    kept["probs"][range(count), batch.targets] = -1 / count / (np.exp(-losses) + 1e-300)
    kept["x_sum"] = kept["tok_emb"] = kept["pos_emb"] = first_norm.backward(kept["x_embedded"])
    for layer in range(model.config.n_layer):
        thirds = kept.pop(address("qkv", layer)).reshape(count, 3, -1)
        kept |= {address(label, layer): thirds[:, i] for i, label in enumerate("qkv")}
    weights = {name: network.parameters[name].grad for name in model.weights}
    heads = [np.array(attention.qkv)[:, 0] for attention in network.attentions]
    targets, final_x = batch.targets.tolist(), network.lm_head.x
    return BackwardPass(loss, losses.tolist(), targets, final_x, weights, kept, heads)
