"""The linear recurrence h_t = a_t ⊙ h_{t-1} + b_t, by a loop and by a tree."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from unrolled import _require as require
from unrolled.nn.layer import Array

Method: TypeAlias = Callable[[Array, Array], Array]
Backward: TypeAlias = Callable[[Array], tuple[Array, Array]]


def loop(a: Array, b: Array) -> Array:
    """Every state, one after another. Time is the first axis."""
    h = b.copy()
    for t in range(1, len(h)):
        h[t] += a[t] * h[t - 1]
    return h


def tree(a: Array, b: Array) -> Array:
    """The same states in log₂ T rounds, each of which doubles the steps covered."""
    a, b, gap = a.copy(), b.copy(), 1
    while gap < len(b):
        b[gap:] = a[gap:] * b[:-gap] + b[gap:]
        a[gap:] = a[gap:] * a[:-gap]
        gap *= 2
    return b


def recur(a: Array, b: Array, by: Method) -> tuple[Array, Backward]:
    """The states and their backward pass. Time is the first axis."""
    h = by(a, b)

    def backward(g: Array) -> tuple[Array, Array]:
        a_next = np.roll(a, -1, axis=0)  # its last step is never used
        delta = by(a_next[::-1], g[::-1])[::-1]  # the same scan, backwards
        da = np.zeros_like(delta)  # the first gate multiplies a state of 0
        da[1:] = delta[1:] * h[:-1]
        return da, delta

    return h, backward


def scan(
    a: ArrayLike, b: ArrayLike, *, by: Method = loop
) -> tuple[Array, Callable[[ArrayLike], tuple[Array, Array]]]:
    """h_t = a_t ⊙ h_{t-1} + b_t from a zero state: (B, T, H) each -> `h, backward`.

    `backward(dh)` returns `(da, db)`. `by` is `loop`, the quicker on a processor that has few
    cores, or `tree`. The tree multiplies gates together, so gates above 1 can overflow it.
    """
    if not callable(by):
        raise ValueError(f"by must be a function, such as scans.loop or scans.tree, not {by!r}.")
    a, b = np.asarray(a), np.asarray(b)
    if a.ndim != 3 or a.shape != b.shape or a.size == 0:
        raise ValueError(
            f"a and b must have one shape (B, T, H), with no size 0, not {a.shape} and {b.shape}."
        )
    if not {a.dtype.kind, b.dtype.kind} <= set("biuf"):
        raise ValueError(f"a and b must hold real numbers, not {a.dtype} and {b.dtype}.")
    shape, dtype = a.shape, np.result_type(a, b, np.float32)

    def turned(array: Array) -> Array:
        return np.array(array.swapaxes(0, 1), dtype, order="C")

    h, recur_backward = recur(turned(a), turned(b), by)

    def backward(dh: ArrayLike) -> tuple[Array, Array]:
        da, db = recur_backward(turned(require.shaped("dh", dh, shape)))
        return turned(da), turned(db)

    return turned(h), backward
