"""A feed-forward layer that looks through a window of fixed width."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from unrolled import _require as require
from unrolled.nn.initialise import uniform
from unrolled.nn.layer import Array, Layer, Parameter, Seed
from unrolled.nn.recurrent import Backward, State


class FeedForwardWindow(Layer):
    """h_t = tanh(v_t W_v + b_h), where the row v_t is the latest k inputs laid end to end.

    k is `width`, W_v is (k·d, H) and b_h is (H,). The state is the latest k − 1 inputs,
    (B, k − 1, d). Before a text begins they are zeros.
    """

    def __init__(
        self,
        inputs: int,
        hidden: int,
        width: int,
        *,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require.counts(inputs=inputs, hidden=hidden, width=width)
        self.inputs, self.hidden, self.width = inputs, hidden, width
        rng, n = require.generator(seed), width * inputs
        self.W_v = Parameter(uniform((n, hidden), n, rng), dtype)
        self.b_h = Parameter(uniform((hidden,), n, rng), dtype)

    @property
    def dtype(self) -> np.dtype:
        return self.W_v.value.dtype

    def __call__(
        self,
        x: ArrayLike,
        state: State = None,
    ) -> tuple[tuple[Array, State], Backward]:
        """From embeddings x (B, T, d) to h (B, T, H) and the state."""
        padded = self._after(state, x)  # the k − 1 inputs before x, and then x
        W_v, k, d, H = self.W_v.value, self.width, self.inputs, self.hidden
        B, T = np.shape(x)[:2]
        v = np.concatenate([padded[:, j : j + T] for j in range(k)], axis=2)
        v = v.reshape(B * T, k * d)  # one view in each row
        h = np.tanh(v @ W_v + self.b_h.value)  # every position at once

        def backward(dh: ArrayLike) -> tuple[Array, State]:
            dh = require.shaped("dh", dh, (B, T, H))
            delta = (1 - h**2) * dh.reshape(B * T, H)
            self.W_v.grad += v.T @ delta
            self.b_h.grad += delta.sum(axis=0)
            dv = (delta @ W_v.T).reshape(B, T, k, d)
            dpadded = np.zeros_like(padded)
            for j in range(k):  # an input is in k windows, and their gradients add
                dpadded[:, j : j + T] += dv[:, :, j]
            return dpadded[:, k - 1 :], dpadded[:, : k - 1]

        return (h.reshape(B, T, H), padded[:, T:]), backward

    def _after(self, state: State, x: ArrayLike) -> Array:
        """The state, or zeros, followed by x: (B, k − 1 + T, d)."""
        x = np.asarray(x)
        require.sequences(x, self.inputs)
        shape = (len(x), self.width - 1, self.inputs)
        before = np.zeros(shape) if state is None else require.shaped("state", state, shape)
        return np.concatenate([before, x], axis=1, dtype=self.dtype)

    def __repr__(self) -> str:
        sizes = f"{self.inputs}, {self.hidden}, width={self.width}"
        return f"FeedForwardWindow({sizes}, dtype={self.dtype})"
