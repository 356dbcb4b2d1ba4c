"""The embedding table."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from unrolled import _require as require
from unrolled.nn.layer import Array, Layer, Parameter, Seed


class Embedding(Layer):
    """A table E of shape (V, d): one row of `size` numbers for each of `tokens` ids."""

    def __init__(
        self, tokens: int, size: int, *, seed: Seed = None, dtype: DTypeLike = np.float32
    ) -> None:
        require.counts(tokens=tokens, size=size)
        self.E = Parameter(require.generator(seed).standard_normal((tokens, size)), dtype)

    @classmethod
    def from_table(cls, E: ArrayLike, dtype: DTypeLike = np.float64) -> Self:
        """An embedding that starts from a copy of the table E."""
        if np.ndim(E) != 2:
            raise ValueError(f"E must have shape (V, d), not {np.shape(E)}.")
        layer = cls(*np.shape(E))
        layer.E = Parameter(E, dtype)
        return layer

    def __call__(self, ids: ArrayLike) -> tuple[Array, Callable[[Array], None]]:
        """Look up one row for each id: (B, T) -> (B, T, d)."""
        rows = require.within("ids", ids, 0, len(self.E.value) - 1)
        e = self.E.value[rows]

        def backward(g: Array) -> None:
            g = require.shaped("g", g, e.shape)
            np.add.at(self.E.grad, rows, g)  # a repeated id adds up

        return e, backward
