"""Name the slip in a gradient that is only an array of numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from unrolled.checks import slips
from unrolled.checks.programs.finite_differences import Measured
from unrolled.checks.programs.whole_slips import Array, likely_slip, repeat_counts
from unrolled.checks.slips import Slip

if TYPE_CHECKING:
    from sympy import Expr


@dataclass(frozen=True)
class Evidence:
    """A wrong gradient, the measured one, and what the reader told us of their backward pass."""

    x: Array
    mine: Array
    right: Measured
    upstream: Array | None
    inputs: Array | None
    activations: Array | None

    def is_mine(self, candidate: Array) -> bool:
        fits = candidate.shape == self.mine.shape
        return fits and np.allclose(candidate, self.mine, 1e-4, 1e-5 * np.abs(self.mine).max())


def array_slip(e: Evidence, elsewhere: Callable[[], tuple[Array, Measured] | None]) -> Slip | None:
    """`elsewhere` gives the reader's gradient and the measured one at another x, if it can."""
    right, allowed = e.right.slopes, e.right.coarse
    clear = np.abs(right) > 20 * allowed
    if not clear.any() or not np.isfinite(e.mine).all():
        return None
    # One number is a multiple of any other, so a factor needs two that differ, or another x.
    varied = np.ptp(np.abs(right[clear])) > 10 * allowed[clear].max()

    def mends(transpose: bool, factor: "Expr") -> bool:
        def holds(mine: Array, right: Measured) -> bool:
            return right.accepts((mine.T if transpose else mine) / float(factor))

        if not holds(e.mine, e.right):
            return False
        other = elsewhere()
        return holds(*other) if other else bool(varied or abs(factor) == 1)

    with np.errstate(all="ignore"):
        if found := likely_slip(e.mine, right, mends):
            return found
        for slip, mended in (*_from_uses(e), *_from_the_array(e)):
            if e.right.accepts(mended):
                return slip
    return None


def _from_the_array(e: Evidence) -> Iterator[tuple[Slip, Array]]:
    """Each slip that can be undone in the finished gradient, and the gradient once it is."""
    if e.mine.shape != e.x.shape:
        if e.mine.size == e.x.size:
            yield slips.RESHAPED, e.mine.reshape(e.x.shape)
        for axis in range(e.mine.ndim):
            if (total := e.mine.sum(axis)).size == e.x.size:
                sentence = f"Your answer has the wrong shape: it lacks a sum over axis {axis}."
                yield Slip("shape", sentence), total.reshape(e.x.shape)
        return
    if (counts := repeat_counts(e.mine, e.right.slopes)) is not None:
        yield slips.LOST_REPEAT, e.mine * counts
    found = _slopes(np.tanh(e.x), 1 / (1 + np.exp(-e.x)), e.x)
    if e.activations is not None:
        found += _slopes(e.activations, e.activations, e.activations)
    for slip, slope in found:
        for factor in (slope, slope[..., None]):
            if factor.ndim <= e.x.ndim and all(
                n in (1, m) for n, m in zip(factor.shape[::-1], e.x.shape[::-1], strict=False)
            ):
                yield slip, e.mine * factor


def _slopes(tanh: Array, sigmoid: Array, relu: Array) -> list[tuple[Slip, Array]]:
    """The slope of each activation, from its output."""
    return [
        (slips.missing_slope("the slope of tanh, 1 − h²"), 1 - tanh**2),
        (slips.missing_slope("the slope of the sigmoid, h(1 − h)"), sigmoid * (1 - sigmoid)),
        (slips.missing_slope("the slope of ReLU, 0 where a unit is off"), np.heaviside(relu, 0)),
    ]


def _from_uses(e: Evidence) -> Iterator[tuple[Slip, Array]]:
    """Each slip inside a sum over uses that gives the reader's gradient, and the sum without it."""
    if e.upstream is None or e.inputs is None:
        return
    if e.inputs.shape == e.upstream.shape[:-1]:  # ids
        ids, rows = e.inputs.astype(int).ravel(), e.upstream.reshape(e.inputs.size, -1)
        last, total = np.zeros((2, len(e.x), rows.shape[1]))
        last[ids] = rows
        np.add.at(total, ids, rows)
        if e.is_mine(last):
            yield slips.LOST_REPEAT, total
        return
    for turn in (np.asarray, np.transpose):  # the layer may compute W h, or h W
        yield from _from_outer_products(e, e.upstream, e.inputs, turn)


def _from_outer_products(
    e: Evidence, delta: Array, inputs: Array, turn: Callable[[Array], Array]
) -> Iterator[tuple[Slip, Array]]:
    def total(delta: Array, h: Array) -> Array:
        return turn(delta.reshape(-1, delta.shape[-1]).T @ h.reshape(-1, h.shape[-1]))

    T, zero = delta.shape[-2], np.zeros_like(inputs[..., :1, :])
    padded = np.concatenate([zero, inputs, zero], axis=-2)
    windows = [padded[..., k : k + T, :] for k in range(padded.shape[-2] - T + 1)]
    for k, h in enumerate(windows):
        if e.is_mine(total(delta[..., -1:, :], h[..., -1:, :])):
            yield slips.LAST_STEP, total(delta, h)
        if e.is_mine(total(delta[..., :1, :], h[..., :1, :])):
            yield slips.FIRST_STEP, total(delta, h)
        if not e.is_mine(total(delta, h)):
            continue
        for by in (-1, 1):
            if 0 <= k + by < len(windows):
                yield slips.shifted("the inputs", by), total(delta, windows[k + by])
        if e.activations is not None and e.activations.shape == delta.shape:
            for slip, slope in _slopes(e.activations, e.activations, e.activations):
                yield slip, total(delta * slope, h)
                if e.x.shape == (delta.shape[-1],) * 2:
                    yield slip, total(_redo_recursion(delta, slope, turn(e.x)), h)


def _redo_recursion(delta: Array, slope: Array, W: Array) -> Array:
    """From δ_t = g_t + Wᵀ δ_{t+1}, recover each g_t, and go back again with the slope put in."""
    mended = delta * slope
    for t in reversed(range(delta.shape[-2] - 1)):
        g = delta[..., t, :] - delta[..., t + 1, :] @ W
        mended[..., t, :] = slope[..., t, :] * (g + mended[..., t + 1, :] @ W)
    return mended
