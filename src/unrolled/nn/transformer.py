"""Causal self-attention, and a small transformer made with it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from unrolled import _require as require
from unrolled.nn.layer import Array, Layer, Parameter, Seed
from unrolled.nn.layer_norm import LayerNorm
from unrolled.nn.linear import Linear
from unrolled.nn.stack import Residual, Result, Stack, Step, relu


def self_attention(
    Q: Array, K: Array, V: Array, M: Array | float = 0
) -> tuple[tuple[Array, Array], Callable[[Array], tuple[Array, ...]]]:
    """Q, K and V are (…, T, d), and M is added to the scores: `(out, P), backward`."""
    root_d = Q.shape[-1] ** 0.5
    S = (Q / root_d) @ K.mT + M
    P = np.exp(S - S.max(axis=-1, keepdims=True))  # the softmax of each row
    P /= P.sum(axis=-1, keepdims=True)
    out = P @ V

    def backward(G: Array) -> tuple[Array, ...]:
        dV, dP = P.mT @ G, G @ V.mT  # move 1
        r = (G * out).sum(axis=-1, keepdims=True)
        dS = P * (dP - r)  # move 2
        dQ, dK = dS @ K / root_d, dS.mT @ Q / root_d  # move 3
        return dQ, dK, dV, dS

    return (out, P), backward


class SelfAttention(Layer):
    """Each position takes a weighted mean of the last `window` positions, itself included.

    Every position offers a query q, a key k and a value v, each of n = size / heads numbers.
    Position t weighs v_s by the softmax over s of q_t · k_s / √n + b[t − s]. The learned b starts
    at 0 and is all that the layer knows of order. Each head does this with weights of its own.
    """

    def __init__(
        self,
        size: int,
        heads: int,
        window: int,
        *,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require.counts(size=size, heads=heads, window=window)
        if size % heads:
            raise ValueError(f"size must be a multiple of heads, but they are {size} and {heads}.")
        self.qkv = Linear(size, 3 * size, seed=seed, dtype=dtype)
        self.b = Parameter(np.zeros((heads, window)), dtype)

    def __call__(self, x: Array) -> Result:
        """(B, T, size) -> (B, T, size), the heads' results side by side."""
        (B, T, size), (heads, window) = x.shape, self.b.value.shape
        qkv, qkv_backward = self.qkv(x)
        q, k, v = qkv.reshape(B, T, 3, heads, -1).transpose(2, 0, 3, 1, 4)  # each (B, heads, T, n)
        distance = np.arange(T)[:, None] - np.arange(T)
        seen = (distance >= 0) & (distance < window)
        M = np.where(seen, self.b.value.take(distance, axis=1, mode="clip"), -np.inf)
        (y, _), attention_backward = self_attention(q, k, v, M)

        def backward(dy: Array) -> Array:
            *dqkv, dscore = attention_backward(dy.reshape(B, T, heads, -1).swapaxes(1, 2))
            for db, table in zip(self.b.grad, dscore.sum(axis=0), strict=True):
                np.add.at(db, distance[seen], table[seen])
            return qkv_backward(np.stack(dqkv).transpose(1, 3, 0, 2, 4).reshape(B, T, 3 * size))

        return y.swapaxes(1, 2).reshape(B, T, size), backward


class Transformer(Stack):
    """Each layer adds to its input twice: by attention, then by a small network at each position.

    Both read a normalised copy of the input. The small network is 4 · `size` wide.
    """

    def __init__(
        self,
        size: int,
        *,
        layers: int = 2,
        heads: int = 4,
        window: int = 128,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require.counts(size=size, layers=layers)
        rng = require.generator(seed)

        def linear(inputs: int, outputs: int) -> Linear:
            return Linear(inputs, outputs, seed=rng, dtype=dtype)

        def norm() -> LayerNorm:
            return LayerNorm(size, dtype=dtype)

        steps: list[Step] = []
        for _ in range(layers):
            attention = SelfAttention(size, heads, window, seed=rng, dtype=dtype)
            steps.append(Residual(norm(), attention, linear(size, size)))
            steps.append(Residual(norm(), linear(size, 4 * size), relu, linear(4 * size, size)))
        super().__init__([*steps, norm()], size, size, span=layers * (window - 1))
