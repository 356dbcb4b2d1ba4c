"""Layers with no recurrence, applied one after another to every position at once."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from unrolled import _require as require
from unrolled.nn.layer import Array, Layer
from unrolled.nn.recurrent import Backward, State

Result: TypeAlias = tuple[Array, Callable[[Array], Array]]
Step: TypeAlias = Callable[[Array], Result]


def chain(steps: Sequence[Step], x: Array) -> Result:
    """Apply each step to the result of the last. The gradient visits them in reverse."""
    backwards = []
    for step in steps:
        x, step_backward = step(x)
        backwards.append(step_backward)

    def backward(g: Array) -> Array:
        for step_backward in reversed(backwards):
            g = step_backward(g)
        return g

    return x, backward


def relu(a: Array) -> Result:
    """max(a, 0), whose slope is 1 where a is positive and 0 elsewhere."""
    return np.maximum(a, 0), lambda g: g * (a > 0)


class Residual(Layer):
    """x + steps(x). The gradient passes both through the steps and around them."""

    def __init__(self, *steps: Step) -> None:
        self.steps = steps

    def __call__(self, x: Array) -> Result:
        y, backward = chain(self.steps, x)
        return x + y, lambda g: g + backward(g)


class Stack(Layer):
    """Steps from (B, T, inputs) to (B, T, hidden) that together see `span` positions back.

    There is nothing to carry forward but the inputs, so the state is the last `span` of them.
    """

    def __init__(self, steps: Sequence[Step], inputs: int, hidden: int, span: int) -> None:
        self.steps, self.inputs, self.hidden, self.span = list(steps), inputs, hidden, span

    @property
    def dtype(self) -> np.dtype:
        return self.parameters()[0].value.dtype

    def __call__(self, x: ArrayLike, state: State = None) -> tuple[tuple[Array, State], Backward]:
        """Run over x, after the inputs in `state`: `(h, last), backward`, as a cell does."""
        x = np.asarray(x, self.dtype)
        require.sequences(x, self.inputs)
        earlier = x[:, :0] if state is None else np.asarray(state, self.dtype)
        if earlier.shape[::2] != x.shape[::2] or earlier.ndim != 3:
            raise ValueError(
                f"state must have shape ({len(x)}, n, {self.inputs}), not {earlier.shape}."
            )
        read, old = np.concatenate([earlier, x], axis=1), earlier.shape[1]
        kept = max(0, read.shape[1] - self.span)
        h, chain_backward = chain(self.steps, read)

        def backward(dh: ArrayLike, dlast: State = None) -> tuple[Array, State]:
            g = np.zeros_like(h)
            g[:, old:] = require.shaped("dh", dh, h[:, old:].shape)
            dread = chain_backward(g)
            if dlast is not None:
                dread[:, kept:] += require.shaped("dlast", dlast, read[:, kept:].shape)
            return dread[:, old:], dread[:, :old]

        return (h[:, old:], read[:, kept:]), backward

    def __repr__(self) -> str:
        sizes = f"{self.inputs}, {self.hidden}, span={self.span}"
        return f"{type(self).__name__}({sizes}, dtype={self.dtype})"
