"""The plain recurrent network."""

import numpy as np

from unrolled.nn.layer import Array
from unrolled.nn.recurrent import Recurrent, Unrolled, outer_sum, timeline


class RNN(Recurrent):
    """h_t = tanh(W_x x_t + W_h h_{t-1} + b_h), where W_x is (H, d), W_h (H, H) and b_h (H,)."""

    @classmethod
    def _with(cls, nonlinearity: str | None) -> type[Recurrent]:
        return ReluRNN if nonlinearity == "relu" else cls

    def unroll(self, x: Array, h_0: Array) -> Unrolled:
        """One column a sequence: x is (T, d, B) and h_0 is (H, B)."""
        W_x, W_h, b_h = self.W_x.value, self.W_h.value, self.b_h.value[:, None]
        T = len(x)
        h_prev, h = timeline(h_0, T)  # h[t] is h_prev[t + 1]
        for t in range(T):
            h[t] = np.tanh(W_x @ x[t] + W_h @ h_prev[t] + b_h)

        def backward(g: Array) -> tuple[Array, Array]:
            delta = np.empty((T + 1, *h_0.shape), h.dtype)
            delta[T] = 0  # nothing comes after the last step
            for t in reversed(range(T)):
                delta[t] = (1 - h[t] ** 2) * (g[t] + W_h.T @ delta[t + 1])
                self.W_h.grad += delta[t] @ h_prev[t].T
                self.W_x.grad += delta[t] @ x[t].T
            self.b_h.grad += delta.sum(axis=0).sum(axis=1)  # steps, then batch
            return W_x.T @ delta[:T], W_h.T @ delta[0]  # for x and for h_0

        return {"h": h}, backward


class ReluRNN(Recurrent):
    """h_t = max(0, W_x x_t + W_h h_{t-1} + b_h): PyTorch's RNN with `nonlinearity="relu"`."""

    @classmethod
    def _with(cls, nonlinearity: str | None) -> type[Recurrent]:
        return RNN if nonlinearity == "tanh" else cls

    def unroll(self, x: Array, h_0: Array) -> Unrolled:
        """One column a sequence: x is (T, d, B) and h_0 is (H, B)."""
        W_x, W_h, b_h = self.W_x.value, self.W_h.value, self.b_h.value[:, None]
        T = len(x)
        h_prev, h = timeline(h_0, T)
        for t in range(T):
            h[t] = np.maximum(0, W_x @ x[t] + W_h @ h_prev[t] + b_h)

        def backward(g: Array) -> tuple[Array, Array]:
            delta = np.zeros((T + 1, *h_0.shape), h.dtype)
            for t in reversed(range(T)):
                delta[t] = (h[t] > 0) * (g[t] + W_h.T @ delta[t + 1])
            self.W_h.grad += outer_sum(delta[:T], h_prev)
            self.W_x.grad += outer_sum(delta[:T], x)
            self.b_h.grad += delta.sum(axis=(0, 2))
            return W_x.T @ delta[:T], W_h.T @ delta[0]

        return {"h": h}, backward
