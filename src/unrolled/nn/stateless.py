"""A hidden layer with no arrow from one step's state to the next."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from unrolled import _require as require
from unrolled.nn.initialise import uniform
from unrolled.nn.layer import Array, Layer, Parameter, Seed


class Stateless(Layer):
    """h_t = tanh(W_x x_t + b_h): the RNN without W_h. It is called as an RNN is."""

    def __init__(
        self, inputs: int, hidden: int, *, seed: Seed = None, dtype: DTypeLike = np.float32
    ) -> None:
        require.counts(inputs=inputs, hidden=hidden)
        self.inputs, self.hidden = inputs, hidden
        rng = require.generator(seed)
        self.W_x = Parameter(uniform((hidden, inputs), hidden, rng), dtype)
        self.b_h = Parameter(uniform((hidden,), hidden, rng), dtype)

    @property
    def dtype(self) -> np.dtype:
        return self.W_x.value.dtype

    def __call__(
        self, x: Array, state: None = None
    ) -> tuple[tuple[Array, None], Callable[[Array], tuple[Array, None]]]:
        """(B, T, d) -> (B, T, H), every step at once. There is no state to pass on."""
        W_x, b_h, steps = self.W_x.value, self.b_h.value, np.shape(x)[:-1]
        x = require.shaped("x", x, (*steps, self.inputs)).reshape(-1, self.inputs)
        h = np.tanh(x @ W_x.T + b_h)

        def backward(dh: Array) -> tuple[Array, None]:
            dh = require.shaped("dh", dh, (*steps, self.hidden)).reshape(h.shape)
            delta = (1 - h**2) * dh  # nothing arrives from the future
            self.W_x.grad += delta.T @ x
            self.b_h.grad += delta.sum(axis=0)
            return (delta @ W_x).reshape(*steps, -1), None

        return (h.reshape(*steps, -1), None), backward
