"""A network that reads a whole sequence and answers once."""

from collections.abc import Callable

import numpy as np

from unrolled import _require as require
from unrolled.nn import Array, Embedding, Ids, Layer, Linear, Recurrent, cross_entropy


class Summariser(Layer):
    """tokens -> embedding -> cell -> its last h -> logits for the answer.

    With `cut`, the gradient goes back through that many steps only. The answers are the same.
    """

    def __init__(
        self, embedding: Embedding, cell: Recurrent, output: Linear, *, cut: int | None = None
    ) -> None:
        if cut is not None:
            require.counts(cut=cut)
        self.embedding, self.cell, self.output, self.cut = embedding, cell, output, cut

    def __call__(self, tokens: Ids) -> tuple[Array, Callable[[Array], Array]]:
        """(B, T) -> logits (B, answers). `backward(dz)` returns ∂L/∂x (B, T, d)."""
        x, embedding_backward = self.embedding(tokens)
        start, state = max(0, x.shape[1] - self.cut) if self.cut else 0, None
        if start:
            (_, state), _ = self.cell(x[:, :start])
        (h, _), cell_backward = self.cell(x[:, start:], state)
        z, output_backward = self.output(h[:, -1])

        def backward(dz: Array) -> Array:
            dh, dx = np.zeros_like(h), np.zeros_like(x)
            dh[:, -1] = output_backward(dz)
            dx[:, start:], _ = cell_backward(dh)
            embedding_backward(dx)
            return dx

        return z, backward

    def loss(self, tokens: Ids) -> tuple[float, Callable[[], Array]]:
        """The mean loss, where a row's right answer is its first token."""
        z, backward = self(tokens)
        loss, loss_backward = cross_entropy(z, tokens[:, 0])
        return loss, lambda: backward(loss_backward())

    def accuracy(self, tokens: Ids) -> float:
        """The share of rows whose likeliest answer is their first token."""
        return float(np.mean(self(tokens)[0].argmax(axis=1) == tokens[:, 0]))
