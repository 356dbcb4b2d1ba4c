"""Check one SymPy formula against another."""

from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy as sp

from unrolled.checks.programs.effort import within
from unrolled.checks.programs.points import (
    CORNERS,
    Values,
    at,
    compare,
    differ,
    is_real,
    points,
    shrink,
    symbols_of,
)
from unrolled.checks.programs.symbol_slips import symbol_slip
from unrolled.checks.proofs.graph import Graph
from unrolled.checks.verdict import CheckFailed, Passed

_PROOF, _SEARCH = 1_000_000, 6_000_000  # Python calls: about one second, and several
_UNITS = [sp.S.One, sp.pi, 1 / sp.pi, sp.log(2), 1 / sp.log(2), sp.E, 1 / sp.E]
_FORMS = [(power, unit) for unit in _UNITS for power in (1, 2)]


def check_equal(mine: Any, right: Any) -> Passed:
    """Check that two SymPy scalars, or two matrices, are equal for all values of their symbols.

    A float stands for the simple number that it rounds from, so 0.1 is 1/10 and 2/3 is two thirds,
    but 0.667 is not. Symbols are real, and a value exactly at a corner, such as the slope of ReLU
    at 0, is not judged. Symbols that differ only in a number, such as h_1 and h_2, are taken for
    steps of one sequence when a slip is named.

    Raises:
        CheckFailed: with small values at which they differ and, where one fits, the likely slip.
    """
    mine, right = _matrix(mine), _matrix(right)
    theirs = {str(symbol): symbol for symbol in symbols_of(right)}
    strangers = mine.free_symbols - right.free_symbols  # the same name, with other assumptions
    mine = mine.xreplace({symbol: theirs.get(str(symbol), symbol) for symbol in strangers})

    if mine.shape != right.shape:
        found = f"Your answer is {_shape(mine)}, but the right one is {_shape(right)}."
    else:
        values, agreed = _finished(within(_SEARCH, lambda: compare(mine, right)))
        if values is not None:
            small = within(_SEARCH, lambda: shrink(mine, right, values))
            found = _counterexample(mine, right, small or values)
        elif within(_PROOF, lambda: _proves_zero(mine - right)):
            return Passed("Equal: SymPy reduces the difference to zero.")
        elif agreed:
            return Passed(f"No difference at {agreed} points, though SymPy found no proof.")
        else:
            real = next((v for v in points(mine, right) if all(map(is_real, at(right, v)))), None)
            if real is None:
                raise ValueError(
                    "The right answer is not real, or too large, at every point tried."
                )
            found = _counterexample(mine, right, real)
    slip = within(_SEARCH, lambda: symbol_slip(mine, right))
    raise CheckFailed(f"{found} {slip.sentence}", slip.kind) if slip else CheckFailed(found)


def _shape(matrix: sp.Matrix) -> str:
    return f"{matrix.rows}×{matrix.cols}"


def _proves_zero(difference: sp.Matrix) -> bool:
    """Each function with a corner is left as an unknown, so the proof holds whatever it is."""
    unknowns = {corner: sp.Dummy() for corner in difference.atoms(*CORNERS)}
    return all(map(Graph().proves_zero, difference.xreplace(unknowns)))


def _finished(result: Any) -> Any:
    if result is None:
        raise ValueError("These formulas are too large to compare. Try smaller sizes.")
    return result


def _matrix(formula: Any) -> sp.Matrix:
    if isinstance(formula, sp.MatrixExpr):
        formula = formula.as_explicit()
    is_matrix = isinstance(formula, sp.MatrixBase | list | tuple | np.ndarray)
    if not is_matrix and not isinstance(formula, sp.Expr | int | float | np.number):
        raise ValueError(f"Expected a SymPy scalar or matrix, not {type(formula).__name__}.")
    matrix = _finished(within(_SEARCH, sp.Matrix(formula if is_matrix else [formula]).doit))
    if unknown := matrix.atoms(sp.core.function.AppliedUndef):
        raise ValueError(f"{min(map(str, unknown))} has no formula, so it cannot be compared.")
    exact = {x: _rounded_from(x) for x in matrix.atoms(sp.Float)}
    entries = matrix.atoms(sp.matrices.expressions.matexpr.MatrixElement, sp.Indexed)
    matrix = matrix.xreplace(exact | {e: sp.Symbol(str(e)) for e in entries})
    if not matrix.has(sp.Derivative):
        return matrix
    # SymPy cannot finish the derivative of |a| or sign(a) until it knows that a is real.
    real = {s: sp.Dummy(real=True) for s in matrix.free_symbols if s.is_real is None}
    matrix = _finished(within(_SEARCH, lambda: matrix.xreplace(real).doit()))
    return matrix.xreplace({dummy: symbol for symbol, dummy in real.items()})


def _rounded_from(number: sp.Float) -> sp.Expr:
    """The number that a float is, but for its last bits.

    That may be a short decimal, a simple fraction, such a multiple of π, e or log 2, or the square
    root of one of these.
    """
    decimal = sp.Rational(str(number))
    if not 1e-100 < abs(number) < 1e100:
        return decimal
    size, sign = Fraction(abs(float(number))), sp.sign(decimal)
    bits = min(number._prec, 53)
    slack = Fraction(8, 2**bits)
    if bits == 53 and abs(Fraction(f"{float(size):.11e}") / size - 1) < slack:
        return sign * sp.Rational(f"{float(size):.11e}") if number._prec == 53 else decimal
    for power, unit in _FORMS:
        ratio = size**power / Fraction(float(unit))
        turn = 1 if ratio > 1 else -1
        room = bits if power == unit == 1 else bits * 2 // 3  # a rarer form must be simpler
        near = (ratio**turn).limit_denominator(2 ** max(room // 3 - 1, 0)) ** turn
        simple = near.numerator * near.denominator < 2 ** (room - 13)
        if simple and abs(near / ratio - 1) < slack:
            return sign * sp.root(sp.Rational(near) * unit, power)
    return decimal


def _counterexample(mine: sp.Matrix, right: sp.Matrix, values: Values) -> str:
    """The values, and the first entry that differs there."""
    many = len(values) > 3 and 0 in values.values()
    parts = [f"{symbol} = {value}" for symbol, value in values.items() if value or not many]
    if many:
        parts.append("and every other symbol 0" if parts else "every symbol 0")
    k = (differ(mine, right, values) or [not is_real(n) for n in at(mine, values)]).index(True)
    a, b = at(mine, values)[k], at(right, values)[k]
    yours, true, gap = (mpmath.nstr(n, 6).removesuffix(".0") for n in (a, b, a - b))
    place = f" at {list(divmod(k, mine.cols))}" if len(mine) > 1 else ""
    start = f"With {', '.join(parts)}, your" if parts else "Your"
    end = f"but the right one is {true}" if yours != true else f"which is off by {gap}"
    return f"{start} answer is {yours}{place}, {end}."
