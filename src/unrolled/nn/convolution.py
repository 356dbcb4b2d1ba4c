"""The causal convolution, and a network made of a few of them."""

import numpy as np
from numpy.typing import DTypeLike

from unrolled import _require as require
from unrolled.nn.layer import Array, Layer, Seed
from unrolled.nn.linear import Linear
from unrolled.nn.stack import Residual, Result, Stack, Step, relu


class CausalConvolution(Layer):
    """One linear map of the last `kernel` inputs laid end to end, the same at every position."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int,
        *,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require.counts(inputs=inputs, kernel=kernel)
        self.kernel = kernel
        self.linear = Linear(kernel * inputs, outputs, seed=seed, dtype=dtype)

    def __call__(self, x: Array) -> Result:
        """(B, T, inputs) -> (B, T, outputs). Zeros stand in for what came before the start."""
        T, k = x.shape[1], self.kernel
        padded = np.pad(x, ((0, 0), (k - 1, 0), (0, 0)))
        windows = np.concatenate([padded[:, j : j + T] for j in range(k)], axis=2)  # oldest first
        y, linear_backward = self.linear(windows)

        def backward(dy: Array) -> Array:
            dpadded = np.zeros_like(padded)
            for j, part in enumerate(np.split(linear_backward(dy), k, axis=2)):
                dpadded[:, j : j + T] += part  # an input is in k windows, and hears from each
            return dpadded[:, k - 1 :]

        return y, backward


class CausalCNN(Stack):
    """Convolutions, each followed by a ReLU. All but the first add their result to their input.

    Each layer sees `kernel − 1` positions further back, so 4 layers of 5 see distances 0 to 16.
    """

    def __init__(
        self,
        inputs: int,
        hidden: int,
        *,
        layers: int = 4,
        kernel: int = 5,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require.counts(inputs=inputs, hidden=hidden, layers=layers, kernel=kernel)
        rng = require.generator(seed)
        steps: list[Step] = [CausalConvolution(inputs, hidden, kernel, seed=rng, dtype=dtype), relu]
        for _ in range(layers - 1):
            convolution = CausalConvolution(hidden, hidden, kernel, seed=rng, dtype=dtype)
            steps.append(Residual(convolution, relu))
        super().__init__(steps, inputs, hidden, span=layers * (kernel - 1))
