"""The minimal GRU, whose gate and candidate read the input alone."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from unrolled import _require as require
from unrolled.nn.initialise import uniform
from unrolled.nn.layer import Array, Parameter, Seed
from unrolled.nn.recurrent import Recurrent, Unrolled, outer_sum, sigmoid
from unrolled.nn.scans import loop, recur


class MinGRU(Recurrent):
    """h_t = (1 − u_t) ⊙ h_{t-1} + u_t ⊙ g_t, where neither u_t nor g_t reads the state.

    W_x (2H, d) and b_h (2H,) stack two blocks, and there is no W_h. The gate u is the sigmoid of
    the first block of W_x x_t + b_h. The candidate g (h̃ on the page) is the second, as it is.
    """

    blocks = 2

    def __init__(
        self, inputs: int, hidden: int, *, seed: Seed = None, dtype: DTypeLike = np.float32
    ) -> None:
        require.counts(inputs=inputs, hidden=hidden)
        self.inputs, self.hidden = inputs, hidden
        rng = require.generator(seed)
        self.W_x = Parameter(uniform((2 * hidden, inputs), inputs, rng), dtype)
        self.b_h = Parameter(uniform((2 * hidden,), inputs, rng), dtype)

    @classmethod
    def from_torch(cls, *_: Any, **__: Any) -> NoReturn:
        """Refused, since PyTorch has no such layer."""
        raise ValueError("PyTorch has no minGRU. Copy two linear layers into W_x and b_h instead.")

    def to_torch(self) -> NoReturn:
        """Refused, since PyTorch has no such layer."""
        raise ValueError("PyTorch has no minGRU. Copy W_x and b_h into two linear layers instead.")

    def unroll(self, x: Array, h_0: Array) -> Unrolled:
        """One column a sequence: x is (T, d, B) and h_0 is (H, B)."""
        W_x, b_h = self.W_x.value, self.b_h.value[:, None]
        m, h_new = np.split(W_x @ x + b_h, 2, axis=1)  # every step at once
        u = sigmoid(m)
        a, b = 1 - u, u * h_new
        b[0] += a[0] * h_0  # the scan itself starts from 0
        h, scan_backward = recur(a, b, loop)

        def backward(dh_own: Array) -> tuple[Array, Array]:
            da, db = scan_backward(dh_own)
            da[0] = db[0] * h_0
            dm = (db * h_new - da) * u * a
            both = np.concatenate([dm, db * u], axis=1)
            self.W_x.grad += outer_sum(both, x)
            self.b_h.grad += both.sum(axis=0).sum(axis=1)
            return W_x.T @ both, a[0] * db[0]

        return {"h": h, "u": u, "g": h_new}, backward
