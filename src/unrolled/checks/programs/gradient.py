"""Check a gradient against nudges of the function itself."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unrolled.checks.programs.array_slips import Evidence, array_slip
from unrolled.checks.programs.finite_differences import Measured, Nudges
from unrolled.checks.programs.whole_slips import Array
from unrolled.checks.verdict import CheckFailed, Passed

_MOST_ENTRIES = 20_000
_MOST_SHOWN = 36
_MOST_LISTED = 8


def check_gradient(
    f: Callable[[Array], float],
    x: ArrayLike,
    gradient: ArrayLike | Callable[[Array], ArrayLike],
    *,
    upstream: ArrayLike | None = None,
    inputs: ArrayLike | None = None,
    activations: ArrayLike | None = None,
) -> Passed:
    """Check that `gradient` is the gradient of `f` at `x`, by nudging each entry of `x`.

    Nudges cannot see inside `f`. The last three arguments let a slip in there be named. They are
    arrays from your own backward pass, and they never change whether the check passes. A pass
    lists any entries that are too small to judge.

    Args:
        f: takes a float64 array shaped like `x`, and returns one number. Messages call the
            array by the name of this argument.
        x: where to check, with at most 20,000 entries. It is not changed.
        gradient: an array shaped like `x`, or a function that computes it from `x`. Given a
            function, the check looks for a simpler `x` at which it is wrong too, and
            names a sign, factor or transpose only if it holds at a second `x`.
        upstream: the gradient that reached each use of `x`, (..., T, m).
        inputs: what `x` multiplied at each use, (..., T, n), or all the states from h_0 on,
            (..., T + 1, n), or the ids that were looked up in `x`, (..., T).
        activations: the outputs of the tanh, sigmoid or ReLU that follows `x`.

    Raises:
        CheckFailed: with the entry that is furthest off and, where one fits, the likely slip.
    """
    x = np.array(x, dtype=np.float64)
    if not 0 < x.size <= _MOST_ENTRIES:
        raise ValueError(f"x must have 1 to {_MOST_ENTRIES:,} entries, but it has {x.size:,}.")
    given = gradient(x.copy()) if callable(gradient) else gradient
    if given is None:
        raise ValueError("The gradient is None. Does its function lack a return?")
    mine = np.array(given, dtype=np.float64)
    upstream, inputs, activations = (
        None if hint is None else np.array(hint, dtype=np.float64)
        for hint in (upstream, inputs, activations)
    )
    _require_uses(x, upstream, inputs)

    name, measured = _name_of_argument(f), Measured(f, x, np.asarray(given))
    if measured.still:
        said = (
            f"f did not move when {name} was nudged, so its gradient is 0. Does f read its "
            "argument, or another array of the same values, such as a global?"
        )
        if not measured.accepts(mine):
            raise CheckFailed(said)
        return Passed(f"The gradient agrees with finite differences, but {said}")
    if measured.accepts(mine):
        return _passed(measured, measured.allowed(mine))

    evidence = Evidence(x, mine, measured, upstream, inputs, activations)
    slip = array_slip(
        evidence, cache(lambda: _elsewhere(f, x, gradient) if callable(gradient) else None)
    )
    if mine.shape != x.shape:
        found = f"The gradient for {name} has shape {mine.shape}, but {name} has shape {x.shape}."
    else:
        right, allowed = measured.slopes, measured.allowed(mine)
        excess = np.nan_to_num(np.abs(mine - right) - allowed, nan=np.inf)
        at = tuple(map(int, np.unravel_index(excess.argmax(), x.shape)))
        found = f"At {list(at)} {_disagreement(name, mine[at], right[at])}"
        if not slip and abs(mine[at] + right[at]) <= allowed[at]:
            found += " That entry has the wrong sign."
        if callable(gradient) and x.size <= _MOST_SHOWN:
            found = _simpler_case(f, x, gradient, at) or found
    raise CheckFailed(f"{found} {slip.sentence}", slip.kind) if slip else CheckFailed(found)


def _name_of_argument(f: Callable[[Array], float]) -> str:
    """What the reader calls the array: W, for `lambda W: …`."""
    with suppress(TypeError, ValueError, StopIteration):  # a built-in may have no signature
        first = next(iter(inspect.signature(f).parameters.values()))
        if first.kind != first.VAR_POSITIONAL:
            return first.name
    return "x"


def _disagreement(name: str, mine: float, right: float) -> str:
    return f"the gradient for {name} says {mine:.6g}; nudging {name} gives {right:.6g}."


def _passed(measured: Measured, allowed: Array) -> Passed:
    """Say how wide the margin was, and where it was too wide to show an error of a tenth."""
    sizes = np.abs(measured.slopes)
    limit = f", to within {allowed.max():.1g}" if measured.doubt.max() > 1e-3 * sizes.max() else ""
    how = f"The gradient agrees with finite differences in all {sizes.size} entries{limit}."
    hidden = np.atleast_1d(allowed > sizes / 10)
    if hidden.any():
        places = _places(hidden)
        more = ", …" if places[_MOST_LISTED:] else ""
        bound = np.atleast_1d(sizes + allowed)[hidden].max()
        how += (
            f"\n  In {hidden.sum()} of them the slope is within {bound:.1g} of zero, "
            "and nudges could not judge it more finely:"
            f"\n  {', '.join(places[:_MOST_LISTED])}{more}"
        )
    return Passed(how)


def _places(mask: NDArray[np.bool_], start: tuple[str, ...] = ()) -> list[str]:
    """The indices at which the mask is true, with a colon for a whole axis."""
    if mask.all():
        return [f"[{', '.join([*start, *':' * mask.ndim])}]"]
    parts = enumerate(mask) if mask.any() else ()
    return [place for k, part in parts for place in _places(part, (*start, str(k)))]


def _elsewhere(
    f: Callable[[Array], float], x: Array, gradient: Callable[[Array], ArrayLike]
) -> tuple[Array, Measured] | None:
    """The reader's gradient and the measured one at a second point, if it can tell them apart."""
    sizes = np.where(x == 0, np.abs(x).max() or 1, x)
    point = np.asarray(x - sizes * np.random.default_rng(0).uniform(0.1, 0.4, x.shape))
    try:
        given = np.asarray(gradient(point.copy()))
        mine, measured = given.astype(np.float64), Measured(f, point, given)
    except (ArithmeticError, ValueError):  # the point is outside the domain of f
        return None
    return (mine, measured) if (np.abs(measured.slopes) > 20 * measured.coarse).any() else None


def _require_uses(x: Array, upstream: Array | None, inputs: Array | None) -> None:
    if upstream is None and inputs is None:
        return
    if upstream is None or inputs is None:
        raise ValueError("upstream and inputs go together: give both, or neither.")
    if upstream.ndim > 1 and upstream.size and x.ndim == 2:
        *batch, T, _ = upstream.shape
        if inputs.shape[:-1] in ((*batch, T), (*batch, T + 1)):
            return
        if inputs.shape == (*batch, T) and np.isin(inputs, np.arange(len(x))).all():
            return
    raise ValueError(
        "x must be a matrix, upstream (..., T, m), and inputs (..., T, n), (..., T + 1, n) or ids "
        f"of rows of x (..., T). They are {x.shape}, {upstream.shape} and {inputs.shape}."
    )


def _simpler_case(
    f: Callable[[Array], float],
    x: Array,
    gradient: Callable[[Array], ArrayLike],
    at: tuple[int, ...],
) -> str:
    """Round x, then set one entry after another to 0 or 1, as long as entry `at` stays wrong."""

    def wrong_at(point: Array) -> str:
        try:
            with np.errstate(all="ignore"):
                right, doubt = Nudges(f, point).slope(at)
                mine = np.asarray(gradient(point.copy()), dtype=np.float64)[at]
        except (ArithmeticError, ValueError):  # the simpler point is outside the domain of f
            return ""
        if not abs(mine - right) > 10 * doubt + 0.01 * abs(right) + 1e-6:
            return ""
        shown = np.array2string(point + 0.0, separator=", ", formatter={"all": "{:.6g}".format})
        name = _name_of_argument(f)
        said = _disagreement(name, mine + 0.0, right if abs(right) > doubt else 0)
        return f"With {name} = {' '.join(shown.split())}, at {list(at)} {said}"

    rounded = (np.array(x.round(digits)) for digits in (0, 1, 2))
    point = next((point for point in rounded if wrong_at(point)), None)
    if point is None:
        return ""
    for entry in np.ndindex(x.shape):
        for value in (0, 1, point[entry]):
            point[entry] = value
            if wrong_at(point):
                break
    return wrong_at(point)
