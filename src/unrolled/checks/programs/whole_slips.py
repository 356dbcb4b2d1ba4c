"""The slips that change a whole answer, or whole rows of it, in one way."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from unrolled.checks.slips import Slip

if TYPE_CHECKING:
    from sympy import Expr

Array = NDArray[np.float64]


def likely_slip(mine: Array, right: Array, mends: Callable[[bool, "Expr"], bool]) -> Slip | None:
    """A sign, a constant factor or a transpose, if one explains the difference.

    `mends(transpose, factor)` says whether the answer is right once it is transposed, or not, and
    divided by the factor.
    """
    for transpose in (False, True):
        candidate = mine.T if transpose else mine
        if candidate.shape != right.shape or not right.any():
            continue
        largest = np.abs(right).argmax()
        for factor in _constants_near(float(candidate.flat[largest]) / float(right.flat[largest])):
            if (transpose or factor != 1) and mends(transpose, factor):
                slips = ["is transposed"] if transpose else []
                if factor == -1:
                    slips.append("has the wrong sign")
                elif factor != 1:
                    slips.append(f"is the right one times a constant factor of {factor}")
                kind = "transpose" if transpose else "sign" if factor == -1 else "factor"
                return Slip(kind, f"Your answer {' and '.join(slips)}.")
    return None


def _constants_near(ratio: float) -> Iterator["Expr"]:
    """A whole number or simple fraction, log 2 (bits for nats), a square root, a short decimal."""
    import sympy as sp  # a chapter's exercises import this module, and a formula needs no SymPy

    if not 1e-30 < abs(ratio) < 1e30:
        return
    sign, power = (1 if ratio > 0 else -1), (1 if abs(ratio) >= 1 else -1)
    size = abs(ratio) ** power
    fraction = sp.Rational(Fraction(size).limit_denominator(12))
    sizes = [sp.Integer(round(size)), fraction, 1 / sp.log(2)]
    if size < 100:
        sizes.append(sp.sqrt(round(size**2)))
    constants = [*(sign * size**power for size in sizes), sp.Rational(f"{ratio:.3g}")]
    yield from (c for c in dict.fromkeys(constants) if abs(float(c) / ratio - 1) < 0.01)


def repeat_counts(mine: Array, right: Array) -> Array | None:
    """How many times each row of `mine` goes into that of `right`, if some once and some more."""
    if mine.shape != right.shape or mine.ndim != 2 or mine.shape[1] < 2:
        return None
    rows, columns = np.arange(len(mine)), np.abs(right).argmax(axis=1)
    used = mine[rows, columns] != 0
    counts = np.ones(len(mine))
    with np.errstate(all="ignore"):
        counts[used] = np.round(right[rows, columns][used] / mine[rows, columns][used])
    fits = used.any() and counts[used].min() == 1 and 1 < counts.max() < 100
    return counts[:, None] if fits else None
