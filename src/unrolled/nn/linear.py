"""The linear layer, named as the book first meets it: from a state to the logits."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from unrolled import _require as require
from unrolled.nn.initialise import uniform
from unrolled.nn.layer import Array, Layer, Parameter, Seed


class Linear(Layer):
    """z = W_y h + b_y, where W_y is (outputs, inputs) and b_y is (outputs,)."""

    def __init__(
        self, inputs: int, outputs: int, *, seed: Seed = None, dtype: DTypeLike = np.float32
    ) -> None:
        require.counts(inputs=inputs, outputs=outputs)
        rng = require.generator(seed)
        self.W_y = Parameter(uniform((outputs, inputs), inputs, rng), dtype)
        self.b_y = Parameter(uniform((outputs,), inputs, rng), dtype)

    def __call__(self, h: Array) -> tuple[Array, Callable[[Array], Array]]:
        """Apply the same map at every position: (B, T, H) -> (B, T, V)."""
        W_y, b_y = self.W_y.value, self.b_y.value
        (V, H), positions = W_y.shape, np.shape(h)[:-1]
        h = require.shaped("h", h, (*positions, H)).reshape(-1, H)  # one row a position
        z = h @ W_y.T + b_y

        def backward(dz: Array) -> Array:
            dz = require.shaped("dz", dz, (*positions, V)).reshape(-1, V)
            self.W_y.grad += dz.T @ h  # the outer products dz hᵀ, summed over positions
            self.b_y.grad += dz.sum(axis=0)
            return (dz @ W_y).reshape(*positions, H)

        return z.reshape(*positions, V), backward
