"""The layers, wired as microgpt's or as GPT-2's. The weights say which."""

from collections.abc import Iterator

import numpy as np

from ..recipes import Hyperparameters
from .attention import CausalAttention
from .batches import Batch, split
from .layers import (
    GELU,
    CrossEntropy,
    Dropout,
    Embedding,
    Layer,
    LayerNorm,
    Linear,
    ReLU,
    Residual,
    RMSNorm,
)
from .parameters import Array, Parameters

MOST_CELLS = 4_000_000  # numbers held by a pass that only measures or writes


class Network:
    """Holds the values of its last pass, so one thread at a time may use it."""

    def __init__(
        self, config: Hyperparameters, parameters: Parameters, dropout: float = 0, seed: int = 0
    ) -> None:
        self.config, self.parameters = config, parameters
        self._dropout, self._rng = dropout, np.random.default_rng(seed) if dropout else None
        self.attentions: list[CausalAttention] = []
        self.activations: list[ReLU | GELU] = []
        self.wte, self.wpe = Embedding(parameters["wte"]), Embedding(parameters["wpe"])
        self.blocks = [half for li in range(config.n_layer) for half in self._block(li)]
        self.first, self.last, self.lm_head = self._ends()
        self.layers = [layer for layer in (self.first, *self.blocks, self.last) if layer]
        self.cross_entropy = CrossEntropy()

    def _ends(self) -> tuple[Layer | None, Layer | None, Linear]:
        w = self.parameters
        if w.is_gpt2:
            tied = Linear(w["wte"])
            return self._drop(), self._norm("last"), tied
        return self._norm("first"), None, Linear(w["lm_head"])

    def _block(self, li: int) -> tuple[Residual, Residual]:
        c, w, name = self.config, self.parameters, f"layer{li}."
        if w.is_gpt2:
            qkv = self._linear(name + "attn_wqkv")
        else:
            qkv = Linear(w.stacked(name + "attn_wq", name + "attn_wv"))
        attend = CausalAttention(c.n_head, c.n_embd // c.n_head)
        activate = GELU() if w.is_gpt2 else ReLU(c.relu_power)
        self.attentions.append(attend)
        self.activations.append(activate)
        wo, fc1, fc2 = (self._linear(name + part) for part in ("attn_wo", "mlp_fc1", "mlp_fc2"))
        norm1, norm2 = self._norm(name + "attn"), self._norm(name + "mlp")
        drop1, drop2 = self._drop(), self._drop()
        across = Residual(norm1, qkv, attend, wo, drop1)
        down = Residual(norm2, fc1, activate, fc2, drop2)
        return across, down

    def _linear(self, name: str) -> Linear:
        w = self.parameters
        return Linear(w[name], w[f"{name}.bias"] if w.is_gpt2 else None)

    def _norm(self, name: str) -> Layer:
        w = self.parameters
        if w.is_gpt2:
            return LayerNorm(w[f"{name}_norm"], w[f"{name}_norm.bias"])
        return RMSNorm(self.config.n_embd, w.data.dtype)

    def _drop(self) -> Dropout | None:
        return Dropout(self._dropout, self._rng) if self._rng else None

    def final_x(self, batch: Batch) -> Array:
        x = self.wte.forward(batch.tokens)  # (N, C)
        x += self.wpe.forward(batch.positions)
        self.embedded = x
        for layer in self.layers:
            x = layer.forward(x, batch)
        return x

    def logits(self, batch: Batch, rows: Array | slice | None = None) -> Array:
        """(N, V), or only some of those rows."""
        x = self.final_x(batch)
        x = x if rows is None else x[rows]
        return self.lm_head.forward(x, batch)

    def loss(self, batch: Batch) -> float:
        return self.cross_entropy.forward(self.logits(batch), batch.targets)

    def backward(self) -> None:
        """Sets `parameters.grad` to the gradient of the last loss."""
        self.wte.dtable.fill(0)
        self.wpe.dtable.fill(0)
        dx = self.lm_head.backward(self.cross_entropy.backward())
        for layer in reversed(self.layers):
            dx = layer.backward(dx)
        self.wte.backward(dx)  # if the weights are tied, this adds to what lm_head left there
        self.wpe.backward(dx)

    def pieces(self, batch: Batch) -> Iterator[Batch]:
        """A batch in parts that each fit in memory, for a pass keeps every layer's values."""
        c = self.config
        a_position = c.n_layer * (c.n_head * batch.length + 16 * c.n_embd)
        return split(batch, max(MOST_CELLS // (batch.length * a_position), 1))

    def mean_loss(self, batches: list[Batch]) -> float:
        """The loss per position over all of them."""
        pieces = [piece for batch in batches for piece in self.pieces(batch)]
        total = sum(self.loss(piece) * len(piece.tokens) for piece in pieces)
        return total / sum(len(piece.tokens) for piece in pieces)
