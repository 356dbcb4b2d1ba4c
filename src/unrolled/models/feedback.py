"""A network that reads one token and writes one at each step, and is fed the token before."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from unrolled import _require as require
from unrolled.models.decoding import choose
from unrolled.models.language_model import Middle
from unrolled.nn import RNN, Array, Ids, Layer, Linear, Seed, cross_entropy
from unrolled.nn.recurrent import State
from unrolled.nn.stateless import Stateless

WIRINGS: dict[str, Callable[..., Middle]] = {"output": Stateless, "hidden": RNN}


class FeedbackModel(Layer):
    """h_t = tanh(W_x x_t + W_fed y_fed + W_h h_{t-1} + b_h), and z_t = W_y h_t + b_y.

    x_t is the one-hot input, and y_fed the one-hot token fed back, zero at first. The "output"
    wiring has no W_h. The middle layer reads [x_t; y_fed], so its W_x is [W_x, W_fed].
    """

    def __init__(
        self,
        tokens: int,
        hidden: int,
        wiring: str = "hidden",
        *,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require.counts(tokens=tokens)
        if not isinstance(wiring, str) or wiring not in WIRINGS:
            raise ValueError(f"wiring must be 'output' or 'hidden', not {wiring!r}.")
        rng = require.generator(seed)
        self.tokens = tokens
        self.middle = WIRINGS[wiring](2 * tokens, hidden, seed=rng, dtype=dtype)
        self.output = Linear(hidden, tokens, seed=rng, dtype=dtype)

    def __call__(self, inputs: ArrayLike, fed: ArrayLike) -> tuple[Array, Callable[[Array], None]]:
        """Logits (B, T, V) for inputs (B, T). `fed` (B, T − 1) goes into steps 2 to T."""
        x = self._one_hot("inputs", inputs)
        y_fed = np.zeros_like(x)
        y_fed[:, 1:] = self._one_hot("fed", require.shaped("fed", fed, x[:, 1:].shape[:2]))
        (h, _), middle_backward = self.middle(np.concatenate([x, y_fed], axis=-1))
        z, output_backward = self.output(h)

        def backward(dz: Array) -> None:
            middle_backward(output_backward(dz))  # tokens are given, so the gradient ends here

        return z, backward

    def loss(
        self, batch: tuple[Ids, Ids], fed: Ids | None = None
    ) -> tuple[float, Callable[[], None]]:
        """The mean loss on (inputs, targets), by teacher forcing unless `fed` says otherwise."""
        inputs, targets = batch
        z, backward = self(inputs, targets[:, :-1] if fed is None else fed)
        loss, loss_backward = cross_entropy(z, targets)
        return loss, lambda: backward(loss_backward())

    def run(
        self,
        inputs: ArrayLike,
        targets: ArrayLike,
        own: ArrayLike,
        temperature: float = 0.0,
        seed: Seed = None,
    ) -> tuple[Ids, Ids]:
        """Write one step at a time. Return the outputs (B, T) and the tokens fed (B, T − 1).

        Where `own` (B, T − 1) is true the output is fed on, and elsewhere the target.
        """
        x, rng = self._one_hot("inputs", inputs), require.generator(seed)
        B, T, V = x.shape
        fed = require.within("targets", require.shaped("targets", targets, (B, T)), 0, V - 1)
        own = require.shaped("own", own, (B, T - 1))
        outputs, y_fed, state = np.empty_like(fed), np.zeros_like(x[:, 0]), None
        for t in range(T):
            z, state = self._step(x[:, t], y_fed, state)
            outputs[:, t] = choose(z, temperature, seed=rng) if temperature else z.argmax(axis=-1)
            if t < T - 1:
                fed[:, t] = np.where(own[:, t], outputs[:, t], fed[:, t])
                y_fed = np.eye(V, dtype=x.dtype)[fed[:, t]]
        return outputs, fed[:, :-1]

    def free_run(self, inputs: ArrayLike, temperature: float = 0.0, seed: Seed = None) -> Ids:
        """The outputs (B, T) when every step is fed the model's own. It is given no targets."""
        blank = np.zeros(self._one_hot("inputs", inputs).shape[:2], int)
        return self.run(inputs, blank, np.ones_like(blank[:, 1:], bool), temperature, seed)[0]

    def _step(self, x: Array, y_fed: Array, state: State) -> tuple[Array, State]:
        (h, state), _ = self.middle(np.concatenate([x, y_fed], axis=-1)[:, None], state)
        return self.output(h[:, 0])[0], state

    def _one_hot(self, name: str, ids: ArrayLike) -> Array:
        rows = require.within(name, ids, 0, self.tokens - 1)
        if rows.ndim != 2:
            raise ValueError(f"{name} must have shape (B, T), not {rows.shape}.")
        return np.eye(self.tokens, dtype=self.middle.dtype)[rows]
