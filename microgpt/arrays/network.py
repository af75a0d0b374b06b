"""A whole pass, forward and backward, through either architecture."""

from collections.abc import Iterator

from ..recipes import Hyperparameters
from .architectures import gpt2, microgpt
from .attention import CausalAttention
from .batches import Batch, split
from .kernels import softmax
from .layers import GELU, CrossEntropy, Embedding, Layer, ReLU
from .parameters import Array, Parameters

MOST_CELLS = 4_000_000  # numbers held by a pass that only measures or writes


class Network:
    """Holds the values of its last pass, so one thread at a time may use it."""

    embedded: Array  # (N, C): x before any layer

    def __init__(
        self, config: Hyperparameters, parameters: Parameters, dropout: float = 0, seed: int = 0
    ) -> None:
        self.config, self.parameters = config, parameters
        self.wte, self.wpe = Embedding(parameters["wte"]), Embedding(parameters["wpe"])
        first, self.blocks, self.last, self.lm_head = (
            gpt2(config, parameters, dropout, seed)
            if parameters.is_gpt2
            else microgpt(config, parameters)
        )
        self.layers: list[Layer] = [*first, *self.blocks, *self.last]
        self.cross_entropy = CrossEntropy()
        inner = [layer for block in self.blocks for layer in block.layers]
        self.attentions = [layer for layer in inner if isinstance(layer, CausalAttention)]
        self.activations = [layer for layer in inner if isinstance(layer, (ReLU, GELU))]

    def final_x(self, batch: Batch) -> Array:
        """(N, C): what lm_head reads."""
        tok_emb = self.wte.forward(batch.tokens)
        pos_emb = self.wpe.forward(batch.positions)
        x = self.embedded = tok_emb + pos_emb
        for layer in self.layers:
            x = layer.forward(x, batch)
        return x

    def logits(self, batch: Batch, rows: Array | slice | None = None) -> Array:
        """(N, V), or only some of those rows."""
        x = self.final_x(batch)
        if rows is not None:
            x = x[rows]
        return self.lm_head.forward(x, batch)

    def loss(self, batch: Batch) -> float:
        return self.cross_entropy.forward(self.logits(batch), batch.targets)

    def losses(self, batch: Batch) -> Array:
        """(N,)"""
        self.loss(batch)
        return self.cross_entropy.losses

    def probs(self, batch: Batch, rows: Array) -> Array:
        return softmax(self.logits(batch, rows))

    def attention_weights(self, batch: Batch) -> list[Array]:
        """(B, H, T, T) for each layer."""
        self.final_x(batch)
        return [attention.shares for attention in self.attentions]

    def neuron_outputs(self, batch: Batch) -> list[Array]:
        """(N, 4C) for each layer."""
        self.final_x(batch)
        return [activation.y for activation in self.activations]

    def backward(self, positions: int = 0) -> None:
        """Sets `parameters.grad` to the gradient of the last loss.

        If its batch was part of a larger one, `positions` is how many that has.
        """
        self.wte.dtable.fill(0)
        self.wpe.dtable.fill(0)
        dx = self.lm_head.backward(self.cross_entropy.backward(positions))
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
