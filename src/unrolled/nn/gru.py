"""The gated recurrent unit, in the book's form and in PyTorch's."""

from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from unrolled import _require as require
from unrolled.nn.initialise import uniform
from unrolled.nn.layer import Array, Parameter, Seed
from unrolled.nn.recurrent import Recurrent, Unrolled, outer_sum, sigmoid, timeline


class GRU(Recurrent):
    """h_t = (1 − u_t) ⊙ h_{t-1} + u_t ⊙ g_t, so an update gate of 1 takes the candidate.

    W_x (3H, d), W_h (3H, H) and b_h (3H,) stack three blocks in the order r, u, g. The gates r
    and u are sigmoids of their blocks of W_x x_t + W_h h_{t-1} + b_h. With W_g for the last
    block of W_h, the candidate g (h̃ on the page) is the tanh of its block of W_x x_t + b_h plus

        W_g (r_t ⊙ h_{t-1})            by default, or
        r_t ⊙ (W_g h_{t-1} + b_g)      with `reset_after`, as in PyTorch.

    These are different functions: in general no change of weights turns one into the other.
    """

    blocks = 3

    def __init__(
        self,
        inputs: int,
        hidden: int,
        *,
        reset_after: bool = False,
        orthogonal: bool = False,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        rng = require.generator(seed)
        super().__init__(inputs, hidden, orthogonal=orthogonal, seed=rng, dtype=dtype)
        require.flags(reset_after=reset_after)
        self.reset_after = reset_after
        if reset_after:  # the candidate's two biases stay apart, with r between them
            self.b_h.value[2 * hidden :] = uniform((hidden,), hidden, rng)
            self.b_g = Parameter(uniform((hidden,), hidden, rng), dtype)

    @classmethod
    def _from_arrays(cls, W_ih: Array, W_hh: Array, b_ih: Array, b_hh: Array) -> Self:
        d, H = W_ih.shape[1], W_hh.shape[1]
        layer = cls(d, H, reset_after=True, dtype=W_hh.dtype)
        layer.W_x.value[:], layer.W_h.value[:], layer.b_h.value[:] = W_ih, W_hh, b_ih
        layer.b_h.value[: 2 * H] += b_hh[: 2 * H]
        layer.b_g.value[:] = b_hh[2 * H :]
        for parameter in (layer.W_x, layer.W_h, layer.b_h):
            parameter.value[H : 2 * H] *= -1  # PyTorch's gate is 1 − u, and 1 − σ(a) = σ(−a)
        return layer

    def to_torch(self) -> dict[str, Array]:
        """This layer as a PyTorch `state_dict` of NumPy arrays. It must have `reset_after`."""
        if not self.reset_after:
            raise ValueError(
                "PyTorch's GRU applies the reset gate after the matrix, and this one before, so no "
                "weights make them equal. Make and train it as GRU(d, H, reset_after=True)."
            )
        weights, H = super().to_torch(), self.hidden
        for key in ("weight_ih_l0", "weight_hh_l0", "bias_ih_l0"):
            weights[key][H : 2 * H] *= -1
        weights["bias_hh_l0"][2 * H :] = self.b_g.value
        return weights

    def unroll(self, x: Array, h_0: Array) -> Unrolled:
        """One column a sequence: x is (T, d, B) and h_0 is (H, B)."""
        return (self.unroll_reset_after if self.reset_after else self.unroll_reset_before)(x, h_0)

    def unroll_reset_before(self, x: Array, h_0: Array) -> Unrolled:
        """The book's GRU: the reset gate acts on the state, before the product."""
        T, (H, B) = len(x), h_0.shape
        W_x, b_h = self.W_x.value, self.b_h.value[:, None]
        W_rh, W_uh, W_ch = self.W_h.value.reshape(3, H, H)
        h_prev, h = timeline(h_0, T)
        r, u, m, h_new = np.empty((4, T, H, B), x.dtype)
        for t in range(T):
            x_r, x_u, x_c = (W_x @ x[t] + b_h).reshape(3, H, B)
            r[t] = sigmoid(x_r + W_rh @ h_prev[t])
            u[t] = sigmoid(x_u + W_uh @ h_prev[t])
            m[t] = r[t] * h_prev[t]
            h_new[t] = np.tanh(x_c + W_ch @ m[t])  # the candidate
            h[t] = (1 - u[t]) * h_prev[t] + u[t] * h_new[t]

        def backward(dh_own: Array) -> tuple[Array, Array]:
            delta, dh_later = np.empty((T, 3 * H, B), x.dtype), np.zeros_like(h_0)
            for t in reversed(range(T)):
                dh = dh_own[t] + dh_later
                delta_u = dh * (h_new[t] - h_prev[t]) * u[t] * (1 - u[t])
                delta_c = dh * u[t] * (1 - h_new[t] ** 2)
                dm = W_ch.T @ delta_c
                delta_r = dm * h_prev[t] * r[t] * (1 - r[t])
                dh_later = dh * (1 - u[t]) + dm * r[t] + W_rh.T @ delta_r + W_uh.T @ delta_u
                np.concatenate([delta_r, delta_u, delta_c], out=delta[t])
            self.W_h.grad[: 2 * H] += outer_sum(delta[:, : 2 * H], h_prev)  # r and u
            self.W_h.grad[2 * H :] += outer_sum(delta[:, 2 * H :], m)  # c read m
            self.W_x.grad += outer_sum(delta, x)
            self.b_h.grad += delta.sum(axis=0).sum(axis=1)
            return W_x.T @ delta, dh_later

        return {"h": h, "r": r, "u": u, "g": h_new}, backward

    def unroll_reset_after(self, x: Array, h_0: Array) -> Unrolled:
        """PyTorch's GRU: the reset gate acts on the product, q = W_g h_prev + b_g."""
        T, (H, B) = len(x), h_0.shape
        W_x, W_h = self.W_x.value, self.W_h.value
        b_h, b_g = self.b_h.value[:, None], self.b_g.value[:, None]
        h_prev, h = timeline(h_0, T)
        r, u, g, q = np.empty((4, T, H, B), x.dtype)
        for t in range(T):
            x_r, x_u, x_g = (W_x @ x[t] + b_h).reshape(3, H, B)
            h_r, h_u, h_g = (W_h @ h_prev[t]).reshape(3, H, B)
            r[t], u[t], q[t] = sigmoid(x_r + h_r), sigmoid(x_u + h_u), h_g + b_g
            g[t] = np.tanh(x_g + r[t] * q[t])
            h[t] = (1 - u[t]) * h_prev[t] + u[t] * g[t]

        def backward(dh: Array) -> tuple[Array, Array]:
            delta, dq = np.empty((T, 3 * H, B), x.dtype), np.empty_like(q)
            dh_future = np.zeros_like(h_0)
            for t in reversed(range(T)):
                delta_r, delta_u, delta_g = delta[t].reshape(3, H, B)
                dh_t = dh[t] + dh_future
                direct = dh_t * (1 - u[t])
                delta_g[:] = dh_t * u[t] * (1 - g[t] ** 2)
                delta_u[:] = direct * u[t] * (g[t] - h_prev[t])
                dq[t] = delta_g * r[t]
                delta_r[:] = dq[t] * q[t] * (1 - r[t])
                dh_future = direct + W_h.T @ np.concatenate([delta_r, delta_u, dq[t]])
            self.W_x.grad += outer_sum(delta, x)
            self.W_h.grad[: 2 * H] += outer_sum(delta[:, : 2 * H], h_prev)
            self.W_h.grad[2 * H :] += outer_sum(dq, h_prev)
            self.b_h.grad += delta.sum(axis=0).sum(axis=1)
            self.b_g.grad += dq.sum(axis=0).sum(axis=1)
            return W_x.T @ delta, dh_future

        return {"h": h, "r": r, "u": u, "g": g}, backward
