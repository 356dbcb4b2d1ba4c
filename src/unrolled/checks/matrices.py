"""Matrix arithmetic as a textbook means it, on any scalars. Shapes that do not fit fail the check.

Every value is a NumPy array of objects with two axes. A scalar is 1×1.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from unrolled.checks.verdict import CheckFailed

Matrix: TypeAlias = NDArray[Any]
COMPARISONS = {
    "=": operator.eq,
    r"\neq": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    r"\le": operator.le,
    r"\ge": operator.ge,
}


class Scalars(Protocol):
    """Symbols, to prove with (`Graph`), or numbers, to compare with (`Tape`)."""

    def number(self, value: str | int) -> Any: ...
    def inputs(self, name: str, places: range, kind: str) -> list[Any]: ...
    def wire(self, name: str, definition: Any) -> Any: ...
    def is_wire(self, scalar: Any) -> bool: ...
    def whole(self, scalar: Any) -> int | None: ...
    def is_zero(self, scalar: Any) -> bool: ...
    def apply(self, function: str, *scalars: Any) -> Any: ...
    def derivative(self, out: Any, by: Any) -> Any: ...
    def spend(self, work: int) -> None: ...


def matrix(entries: Any, rows: int = -1, columns: int = 1) -> Matrix:
    listed = list(entries)
    return np.fromiter(listed, object, len(listed)).reshape(rows, columns)


def each(function: Callable[..., Any], *operands: Matrix) -> Matrix:
    fitted = broadcast(*operands) if len(operands) > 1 else operands
    return matrix(map(function, *(m.flat for m in fitted)), *fitted[0].shape)


def shape(value: Any) -> str:
    return "×".join(map(str, value.shape))


def is_vector(value: Matrix) -> bool:
    return 1 in value.shape


def broadcast(*operands: Matrix) -> list[Matrix]:
    """Stretch each to the largest. A column and a row never make a matrix."""
    full = max(operands, key=np.size)
    for other in operands:
        if any(n not in (1, m) for n, m in zip(other.shape, full.shape, strict=True)):
            raise CheckFailed(f"a {shape(full)} and a {shape(other)} do not match entry by entry")
    return [m if m.shape == full.shape else np.broadcast_to(m, full.shape) for m in operands]


def add(s: Scalars, a: Matrix, b: Matrix) -> Matrix:
    """A scalar is added to each entry of a vector, as in 1 − h²; to a matrix, only 0 is."""
    pairs = (a, b), (b, a)
    spread = any(x.size == 1 and (is_vector(y) or s.is_zero(x[0, 0])) for x, y in pairs)
    if a.shape != b.shape and not spread:
        raise CheckFailed(f"a {shape(a)} and a {shape(b)} cannot be added")
    return a + b


def multiply(s: Scalars, a: Matrix, b: Matrix) -> Matrix:
    if a.size == 1 or b.size == 1:
        return a * b
    if a.shape[1] != b.shape[0]:
        raise CheckFailed(f"a {shape(a)} times a {shape(b)} does not multiply")
    s.spend(2 * a.size * b.shape[1])
    return a @ b


def hadamard(s: Scalars, a: Matrix, b: Matrix) -> Matrix:
    if a.shape != b.shape:
        raise CheckFailed(f"⊙ needs equal shapes, not {shape(a)} and {shape(b)}")
    return a * b


def divide(s: Scalars, a: Matrix, b: Matrix) -> Matrix:
    if b.size > 1 and a.size > 1 and a.shape != b.shape:
        raise CheckFailed(f"a {shape(a)} cannot be divided by a {shape(b)}")
    return a / b


def power(s: Scalars, base: Matrix, exponent: Matrix) -> Matrix:
    """Entry by entry for a vector; repeated multiplication for a matrix."""
    if is_vector(base) and 1 in (base.size, exponent.size):
        return each(operator.pow, base, exponent)
    n = s.whole(exponent[0, 0]) if exponent.size == 1 else None
    if n is None or len(base) != base.shape[1]:
        raise CheckFailed(f"a {shape(base)} cannot be raised to this power")
    if n == 0:
        return eye(s, len(base))
    base = base if n > 0 else _inverse(s, base)
    half = power(s, base, matrix([s.number(abs(n) // 2)])) if abs(n) > 1 else None
    square = base if half is None else multiply(s, half, half)
    return multiply(s, square, base) if half is not None and n % 2 else square


def _inverse(s: Scalars, a: Matrix) -> Matrix:
    """By Faddeev and LeVerrier's method, which needs no pivots and so suits symbols too."""
    identity = adjugate = eye(s, len(a))
    for k in range(1, len(a) + 1):
        product = multiply(s, a, adjugate)
        coefficient = matrix([product.trace() / s.number(k)])
        adjugate = adjugate if k == len(a) else product - coefficient * identity
    return adjugate / coefficient


def eye(s: Scalars, n: int) -> Matrix:
    s.spend(n * n)
    return matrix((s.number(int(i == j)) for i in range(n) for j in range(n)), n, n)


def entry(value: Matrix, picks: list[int | None]) -> Matrix:
    """Entries, counted from 1. None takes a whole row or column, and a lone index takes a row."""
    if not picks:
        return value
    if len(picks) == 1:
        picks = [None, *picks] if len(value) == 1 else [*picks, None]
    inside = (p is None or 1 <= p <= n for p, n in zip(picks, value.shape, strict=True))
    if len(picks) != 2 or not all(inside):
        raise CheckFailed(f"a {shape(value)} has no entry {[p for p in picks if p is not None]}")
    rows, columns = (slice(None) if p is None else slice(p - 1, p) for p in picks)
    return value[rows, columns]


def _join(axis: int) -> Callable[..., Matrix]:
    def joined(s: Scalars, *blocks: Matrix) -> Matrix:
        if len({block.shape[1 - axis] for block in blocks}) > 1:
            raise CheckFailed(f"blocks {', '.join(map(shape, blocks))} do not fit")
        return np.concatenate(blocks, axis)

    return joined


def _fold(combine: Callable[[Scalars, Matrix, Matrix], Matrix]) -> Callable[..., Matrix]:
    return lambda s, *operands: reduce(lambda a, b: combine(s, a, b), operands)


OPERATIONS: dict[str, Callable[..., Matrix]] = {
    "group": lambda s, inside: inside,
    "negate": lambda s, value: -value,
    "transpose": lambda s, value: value.T,
    "add": _fold(add),
    "multiply": _fold(multiply),
    "hadamard": _fold(hadamard),
    "divide": divide,
    "power": power,
    "beside": _join(1),
    "stack": _join(0),
}
# The same, for a node whose text is EACH.
ENTRYWISE = {
    "add": operator.add,
    "hadamard": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
}
