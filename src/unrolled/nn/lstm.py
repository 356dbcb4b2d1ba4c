"""Long short-term memory."""

import numpy as np
from numpy.typing import DTypeLike

from unrolled import _require as require
from unrolled.nn.layer import Array, Seed
from unrolled.nn.recurrent import Recurrent, Unrolled, sigmoid, timeline


class LSTM(Recurrent):
    """c_t = f_t ⊙ c_{t-1} + i_t ⊙ g_t and h_t = o_t ⊙ tanh(c_t). The state is the pair (h, c).

    W_x (4H, d), W_h (4H, H) and b_h (4H,) stack four blocks in the order i, f, g, o. The gates
    i, f and o are sigmoids of their blocks of W_x x_t + W_h h_{t-1} + b_h; the candidate g (c̃ on
    the page) is a tanh. `forget_bias` sets the whole f block of b_h to that number.
    `chrono=T` instead gives each unit a forget bias of log m, with m drawn evenly from 1 to T − 1,
    and an input bias of −log m, so that the units start with memories of 2 to T steps.
    """

    blocks = 4
    carried = ("h", "c")

    def __init__(
        self,
        inputs: int,
        hidden: int,
        *,
        forget_bias: float | None = None,
        chrono: int | None = None,
        orthogonal: bool = False,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        rng = require.generator(seed)
        super().__init__(inputs, hidden, orthogonal=orthogonal, seed=rng, dtype=dtype)
        if forget_bias is not None:
            require.finite(forget_bias=forget_bias)
            self.b_h.value[hidden : 2 * hidden] = forget_bias
        if chrono is not None:
            if forget_bias is not None:
                raise ValueError("Give forget_bias or chrono, not both: each sets the forget bias.")
            require.counts(2, chrono=chrono)
            b_f = np.log(rng.uniform(1, chrono - 1, hidden))
            self.b_h.value[: 2 * hidden] = np.concatenate([-b_f, b_f])

    def unroll(self, x: Array, h_0: Array, c_0: Array) -> Unrolled:
        """One column a sequence: x is (T, d, B), and h_0 and c_0 are (H, B)."""
        T, (H, B) = len(x), h_0.shape
        W_h, W_x = self.W_h.value, self.W_x.value  # four blocks each: i, f, c, o
        W = np.column_stack([W_h, W_x, self.b_h.value])
        v = np.ones((T, W.shape[1], B), x.dtype)  # [h_prev; x_t; 1]: the 1 meets the bias
        (h_prev, h), (c_prev, c) = timeline(h_0, T), timeline(c_0, T)
        i, f, c_new, o, tanh_c = np.empty((5, T, H, B), x.dtype)
        for t in range(T):
            v[t, :H], v[t, H:-1] = h_prev[t], x[t]
            a_i, a_f, a_c, a_o = W.reshape(4, H, -1) @ v[t]
            i[t], f[t], o[t] = sigmoid(a_i), sigmoid(a_f), sigmoid(a_o)
            c_new[t] = np.tanh(a_c)  # the candidate
            c[t] = f[t] * c_prev[t] + i[t] * c_new[t]
            tanh_c[t] = np.tanh(c[t])
            h[t] = o[t] * tanh_c[t]

        def backward(dh_own: Array, dc_own: Array) -> tuple[Array, Array, Array]:
            dW, dx = np.zeros_like(W), np.empty_like(x)
            dh_later, dc_later = np.zeros_like(h_0), np.zeros_like(c_0)
            for t in reversed(range(T)):
                dh = dh_own[t] + dh_later
                delta_o = dh * tanh_c[t] * o[t] * (1 - o[t])  # move 1
                dc = dc_own[t] + dh * o[t] * (1 - tanh_c[t] ** 2) + dc_later  # move 2
                delta_i = dc * c_new[t] * i[t] * (1 - i[t])  # move 3
                delta_c = dc * i[t] * (1 - c_new[t] ** 2)
                delta_f = dc * c_prev[t] * f[t] * (1 - f[t])  # move 4
                dc_later = dc * f[t]
                delta = np.concatenate([delta_i, delta_f, delta_c, delta_o])
                dh_later, dx[t] = W_h.T @ delta, W_x.T @ delta  # move 5: four terms each
                dW += delta @ v[t].T
            self.W_h.grad += dW[:, :H]
            self.W_x.grad += dW[:, H:-1]
            self.b_h.grad += dW[:, -1]
            return dx, dh_later, dc_later

        return {"h": h, "c": c, "i": i, "f": f, "g": c_new, "o": o}, backward
