"""What the cells share: their weights, and the way in and out of the time loop.

Callers are batch first: x is (B, T, d). A cell's `unroll` sees (T, d, B) instead, so that x[t]
holds one column for each sequence and `W_x @ x[t]` reads as it does on the page.

No cell knows about padding. It runs on past the end of a short sequence; `__call__` discards
those states and sends them no gradient, which leaves them no effect on anything.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from unrolled import _require as require
from unrolled.nn import initialise
from unrolled.nn.layer import Array, Ids, Layer, Parameter, Seed
from unrolled.nn.multilayer import Multilayer
from unrolled.nn.torch_weights import read_layer, state_dict

State: TypeAlias = Any  # h, of shape (B, H); for the LSTM the pair (h, c)
Backward: TypeAlias = Callable[..., tuple[Array, State]]
Unrolled: TypeAlias = tuple[dict[str, Array], Callable[..., tuple[Array, ...]]]


def sigmoid(a: Array) -> Array:
    """σ(a) = 1 / (1 + exp(−a)), written with tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * a)


def outer_sum(delta: Array, x: Array) -> Array:
    """Σ δ xᵀ over every step and sequence, as one product: (T, m, B), (T, n, B) -> (m, n)."""
    return np.tensordot(delta, x, axes=([0, 2], [0, 2]))


def timeline(first: Array, T: int) -> tuple[Array, Array]:
    """Room for a state before and after each of T steps: two (T, H, B) views, one step apart."""
    states = np.empty((T + 1, *first.shape), first.dtype)
    states[0] = first
    return states[:-1], states[1:]


def _columns(batch_first: Array, dtype: DTypeLike) -> Array:
    """(B, T, n) -> (T, n, B), always a copy. Two easy transposes beat one that misses the cache."""
    return np.ascontiguousarray(batch_first.swapaxes(0, 1), dtype).swapaxes(1, 2).copy()


def _batch_first(columns: Array) -> Array:
    """(T, n, B) -> (B, T, n), always a copy."""
    return np.ascontiguousarray(columns.swapaxes(1, 2)).swapaxes(0, 1).copy()


class Recurrent(Layer):
    """A cell applied at each step, with `inputs` (d) numbers in and `hidden` (H) of state.

    Weights start as PyTorch's do. With `orthogonal`, each H×H block of W_h starts orthogonal.
    """

    blocks: ClassVar[int] = 1  # how many H-row blocks are stacked in W_x, W_h and b_h
    carried: ClassVar[tuple[str, ...]] = ("h",)  # what passes from one step to the next
    unroll: Callable[..., Unrolled]  # (x, *first state) -> every step's values by name, backward

    def __init__(
        self,
        inputs: int,
        hidden: int,
        *,
        orthogonal: bool = False,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require.counts(inputs=inputs, hidden=hidden)
        require.flags(orthogonal=orthogonal)
        self.inputs, self.hidden = inputs, hidden
        rng, rows = require.generator(seed), self.blocks * hidden
        self.W_x = Parameter(initialise.uniform((rows, inputs), hidden, rng), dtype)
        self.W_h = Parameter(initialise.uniform((rows, hidden), hidden, rng), dtype)
        # PyTorch draws two bias vectors and adds them.
        self.b_h = Parameter(initialise.uniform((2, rows), hidden, rng).sum(axis=0), dtype)
        if orthogonal:
            for block in np.split(self.W_h.value, self.blocks):
                block[:] = initialise.orthogonal(hidden, rng)

    @classmethod
    def from_torch(cls, weights: Any, prefix: str = "") -> Any:
        """A copy of a PyTorch layer or `…Cell`, or of the one at `prefix` in a larger model.

        `weights` is the module, or its `state_dict`. Only the module knows whether an `nn.RNN`
        uses ReLU. One layer in one direction gives a cell, and anything more a `Multilayer`.
        The copy is batch first, like every layer here.
        """
        layers, nonlinearity = read_layer(weights, prefix, cls.__name__, cls.blocks)
        kind = cls._with(nonlinearity)
        cells = [[kind._from_arrays(*arrays) for arrays in layer] for layer in layers]
        return cells[0][0] if len(cells) == len(cells[0]) == 1 else Multilayer(cells)

    @classmethod
    def _with(cls, nonlinearity: str | None) -> type["Recurrent"]:
        """The class for a PyTorch module with this `nonlinearity`. Only the RNN has a choice."""
        return cls

    @classmethod
    def _from_arrays(cls, W_ih: Array, W_hh: Array, b_ih: Array, b_hh: Array) -> Self:
        layer = cls(W_ih.shape[1], W_hh.shape[1], dtype=W_hh.dtype)
        layer.W_x.value[:], layer.W_h.value[:], layer.b_h.value[:] = W_ih, W_hh, b_ih + b_hh
        return layer

    def to_torch(self) -> dict[str, Array]:
        """This layer as a PyTorch `state_dict` of NumPy arrays, with all of b_h in `bias_ih_l0`."""
        b_h = self.b_h.value
        return state_dict(self.W_x.value, self.W_h.value, b_h, np.zeros_like(b_h))

    @property
    def dtype(self) -> np.dtype:
        return self.W_x.value.dtype

    def __call__(
        self, x: ArrayLike, state: State = None, lengths: ArrayLike | None = None
    ) -> tuple[tuple[Array, State], Backward]:
        """Run over x (B, T, d) from `state`, or from zeros: `(h, last), backward`.

        h is (B, T, H), and 0 past each sequence's length. `last` is each sequence's state at its
        own end. `backward(dh, dlast=None)` adds to each `.grad` and returns `(dx, dstate)`.
        """
        x, ends, pads = self._sequences(x, lengths)
        (T, _, B), sequences = x.shape, np.arange(len(ends))
        values, unroll_backward = self.unroll(x, *self._state_columns("state", state, B))
        h = _batch_first(values["h"])
        h[pads] = 0
        last = [values[name][ends, :, sequences] for name in self.carried]

        def backward(dh: ArrayLike, dlast: State = None) -> tuple[Array, State]:
            dh = _columns(require.shaped("dh", dh, (B, T, self.hidden)), self.dtype)
            dh.transpose(2, 0, 1)[pads] = 0
            arriving = [dh, *(np.zeros_like(dh) for _ in self.carried[1:])]
            for total, d in zip(arriving, self._state_columns("dlast", dlast, B), strict=True):
                total[ends, :, sequences] += d.T
            dx, *dstate = unroll_backward(*arriving)
            return _batch_first(dx), self._as_state([d.T.copy() for d in dstate])

        return (h, self._as_state(last)), backward

    def trace(
        self, x: ArrayLike, state: State = None, lengths: ArrayLike | None = None
    ) -> dict[str, Array]:
        """Every state and gate of a run, by its letter, each (B, T, H) and 0 at the pads."""
        x, ends, pads = self._sequences(x, lengths)
        values, _ = self.unroll(x, *self._state_columns("state", state, len(ends)))
        return {name: np.where(pads[..., None], 0, _batch_first(v)) for name, v in values.items()}

    def _sequences(self, x: ArrayLike, lengths: ArrayLike | None) -> tuple[Array, Ids, Array]:
        """x in columns with its pads cleared, each sequence's last step, and where the pads are."""
        x = np.asarray(x)
        require.sequences(x, self.inputs)
        B, T, _ = x.shape
        lengths = np.full(B, T) if lengths is None else require.shaped("lengths", lengths, (B,))
        ends = require.within("lengths", lengths, 1, T) - 1
        pads = np.arange(T) > ends[:, None]
        x = _columns(x, self.dtype)
        x.transpose(2, 0, 1)[pads] = 0
        return x, ends, pads

    def _state_columns(self, name: str, state: State, B: int) -> list[Array]:
        """A caller's state as a list of (H, B) arrays. None, whole or in part, means zeros."""
        n, shape = len(self.carried), (B, self.hidden)
        parts = [state] * n if n == 1 or state is None else state
        if not isinstance(parts, tuple | list) or len(parts) != n:
            raise ValueError(f"{name} must be a pair (h, c), each of shape {shape}.")
        parts = [np.zeros(shape) if p is None else require.shaped(name, p, shape) for p in parts]
        return [np.array(part.T, self.dtype, order="C") for part in parts]

    def _as_state(self, parts: list[Array]) -> State:
        return parts[0] if len(parts) == 1 else tuple(parts)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.inputs}, {self.hidden}, dtype={self.dtype})"
