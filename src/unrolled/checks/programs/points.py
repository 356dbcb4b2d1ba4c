"""Put numbers into SymPy matrices, to find the smallest values at which two of them differ."""

import random
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Any

import mpmath
import sympy as sp

Values = dict[sp.Symbol, sp.Rational]

_DIGITS = 400
_NEGLIGIBLE = mpmath.mpf("1e-330")  # smaller than any float64
_LARGEST_EXPONENT = 300  # beyond it, 1 − tanh²(a) is lost even among 400 digits
_SCALES = [sp.Integer(10) ** k for k in (-1, -3, -6, -9, -12, -20, 2, 3, 6, 12)]
_LINE = [10.0**k for k in (-30, -12, -6, -3, -2, -1, 0, 0.5, 1, 2, 2.47, 3, 4, 6, 9, 12, 20, 30)]

CORNERS = (sp.Abs, sp.sign, sp.Heaviside, sp.DiracDelta, sp.Min, sp.Max, sp.Piecewise)


def symbols_of(*formulas: sp.Matrix) -> list[sp.Symbol]:
    return sorted(set().union(*(formula.free_symbols for formula in formulas)), key=str)


def points(*formulas: sp.Matrix) -> Iterator[Values]:
    """Ones, whole numbers, both sides of each corner, fractions, then tiny and large values."""
    symbols, draw = symbols_of(*formulas), random.Random(0)
    units = [sp.Integer(1)] * 12 + [sp.Rational(1, 17)] * 18 + [s / 17 for s in _SCALES]
    for n, unit in enumerate(units if symbols else units[:1]):
        if n == 12:
            yield from _around_corners(_switches(*formulas), *symbols)
        values = {}
        for symbol in symbols:
            size = draw.randint(1, 1 + n) * (sp.Integer(1) if symbol.is_integer else unit)
            size *= 1 if n < 3 else draw.choice([-1, 1])
            options = (size, -size, size + 1, abs(size) + 1, -abs(size) - 1, sp.Integer(2))
            values[symbol] = next((v for v in options if allows(symbol, v)), size)
        yield values


def _switches(*formulas: sp.Matrix) -> tuple[sp.Expr, ...]:
    """What changes sign at each corner, with those inside others first."""
    found: set[sp.Expr] = set()
    for corner in set().union(*(formula.atoms(*CORNERS) for formula in formulas)):
        if isinstance(corner, sp.Piecewise):
            found |= {test.lhs - test.rhs for test in corner.atoms(sp.core.relational.Relational)}
        elif isinstance(corner, sp.Min | sp.Max):
            found |= {a - b for a, b in combinations(corner.args, 2)}
        else:
            found.add(corner.args[0])
    # (a − 50)² < 1 holds only near the place where a − 50 changes sign.
    found |= {power.base for e in found for power in e.atoms(sp.Pow) if power.base.is_Add}
    return tuple(sorted(found, key=sp.default_sort_key))


@lru_cache(maxsize=16)
def _around_corners(switches: tuple[sp.Expr, ...], *symbols: sp.Symbol) -> list[Values]:
    """Move one symbol to each side of each corner, a little way and a long way.

    One pass starts afresh at each corner. Two more stay on the far side of each, to reach corners
    that others hide, as in min(a, b, 1000).
    """
    found: list[Values] = []
    for sign, stay in ((1, False), (1, True), (-1, True)):
        values = {}
        for k, symbol in enumerate(symbols):
            size = sp.Integer(sign * (1 + k % 3))
            values[symbol] = size if allows(symbol, size) else -size
        passed: dict[sp.Symbol, list[float]] = {symbol: [] for symbol in symbols}
        for switch in switches:
            for symbol in sorted(switch.free_symbols, key=str):
                roots = _roots(switch, values, symbol, passed[symbol])
                passed[symbol] += map(float, roots)
                for root in roots:
                    near = abs(root) / 10**9 or sp.Rational(1, 10**20)
                    sides = [root + step for step in (1, -1, near, -near)]
                    if symbol.is_integer:
                        sides = [root.round() + step for step in (1, 0, -1)]
                    found += [{**values, symbol: side} for side in sides]
                    beyond = sides[0 if root >= values[symbol] else 1]
                    if stay and allows(symbol, beyond):
                        values = {**values, symbol: beyond}
                if roots:
                    break
    distinct = {tuple(values.values()): values for values in found}.values()
    return [values for values in distinct if all(allows(*pair) for pair in values.items())]


def _roots(switch: sp.Expr, values: Values, symbol: sp.Symbol, also: list[float]) -> list[Any]:
    """The first few values of one symbol at which the switch changes sign, to 12 digits."""
    function = _compiled(sp.ImmutableMatrix([switch]), *values)
    numbers = {s: mpmath.mpf(float(value)) for s, value in values.items()}

    def sign(place: float) -> float:
        try:
            (height,) = function(*{**numbers, symbol: mpmath.mpf(place)}.values())
            return int(height > 0) - int(height < 0)
        except (ArithmeticError, NameError, TypeError, ValueError):
            return mpmath.nan

    roots = []
    with mpmath.workdps(50):
        line = [(p, sign(p)) for p in sorted({0.0, *_LINE, *(-p for p in _LINE), *also})]
        for (low, below), (high, above) in pairwise(line):
            if below * above == 0 and below != above:
                roots.append(high if below else low)
            elif below * above < 0:
                while low < (middle := (low + high) / 2) < high:
                    low, high = (middle, high) if sign(middle) == below else (low, middle)
                roots.append(high)
    return [sp.Rational(f"{root:.12g}") for root in sorted(set(roots), key=abs)[:4]]


@lru_cache(maxsize=4096)
def allows(symbol: sp.Symbol, value: sp.Rational) -> bool:
    """Whether the value has all that the symbol is assumed to have."""
    return all(getattr(value, f"is_{fact}") == held for fact, held in symbol.assumptions0.items())


def differ(mine: sp.Matrix, right: sp.Matrix, values: Values) -> list[bool] | None:
    """Whether each entry differs, or None if either side has no real value here."""

    def gaps(values: Values, digits: int) -> list[Any]:
        sides = zip(at(mine, values, digits), at(right, values, digits), strict=True)
        return [a - b for a, b in sides]

    rough = gaps(values, _DIGITS)
    if not all(map(is_real, rough)):
        return None
    if all(abs(gap) < _NEGLIGIBLE for gap in rough):
        return [False] * len(rough)
    # Round-off changes with the number of digits, and a true difference does not. Nor does it
    # vanish a hair away, as one does that is only a choice of what to say exactly at a corner.
    draw = random.Random(0)
    moved = {s: v + sp.Rational(draw.randint(1, 10**9), 10**90) for s, v in values.items()}
    beside = {s: values[s] if s.is_integer or s.is_zero else moved[s] for s in values}
    both = zip(rough, gaps(beside, _DIGITS + 30), strict=True)
    return [abs(a) > _NEGLIGIBLE and abs(a - b) < 1e-5 * abs(b) for a, b in both]


def compare(mine: sp.Matrix, right: sp.Matrix) -> tuple[Values | None, int]:
    """The first values at which they differ, if any, and at how many they agreed."""
    agreed = 0
    for values in points(mine, right):
        entries = differ(mine, right, values)
        if entries and any(entries):
            return values, agreed
        agreed += entries is not None
    return None, agreed


def same(mine: sp.Matrix, right: sp.Matrix) -> bool:
    if mine.shape != right.shape:
        return False
    values, agreed = compare(mine, right)
    return values is None and agreed > 0


def shrink(mine: sp.Matrix, right: sp.Matrix, values: Values) -> Values:
    """Make one value after another simpler, for as long as the two still differ."""
    simplest = (0, 1, -1, 2, -2) if len(values) > 3 else (1, 0, -1, 2, -2)
    for symbol in values:
        for value in map(sp.Integer, simplest):
            if value == values[symbol]:
                break
            trial = {**values, symbol: value}
            if allows(symbol, value) and any(differ(mine, right, trial) or []):
                values = trial
                break
    return values


def is_real(number: Any) -> bool:
    return isinstance(number, mpmath.mpf) and bool(mpmath.isfinite(number))


def at(matrix: sp.Matrix, values: Values, digits: int = _DIGITS) -> list[Any]:
    """The entries, as mpmath numbers."""
    with mpmath.workdps(digits):
        function = _compiled(matrix.as_immutable(), *values)
        try:
            return [*map(mpmath.mpmathify, function(*map(mpmath.mpmathify, values.values())))]
        except (ArithmeticError, TypeError, ValueError):  # a pole, or a complex number compared
            return [mpmath.nan] * len(matrix)
        except NameError as error:
            raise ValueError(
                f"{error.name} has no numerical value, so it cannot be compared."
            ) from None


def _bounded(function: Callable[[Any], Any], limit: float) -> Callable[[Any], Any]:
    def bounded(a: Any) -> Any:
        if abs(a) > limit:
            raise OverflowError  # a NaN would be lost in a max or a condition
        return function(a)

    return bounded


def _power(base: Any, exponent: Any) -> Any:
    return _bounded(lambda n: mpmath.power(base, n), 10_000)(exponent)


_GUARDED = {
    **{n: _bounded(getattr(mpmath, n), _LARGEST_EXPONENT) for n in ("exp", "tanh", "sinh", "cosh")},
    **{n: _bounded(getattr(mpmath, n), 1e50) for n in ("sin", "cos", "tan")},
    "bounded_power": _power,
    "DiracDelta": lambda a, order=0: 0 if a else mpmath.nan,
}


@lru_cache(maxsize=16)
def _compiled(matrix: sp.ImmutableMatrix, *symbols: sp.Symbol) -> Callable[..., list[Any]]:
    """A tower of exponentials would never finish, so past a limit it has no value."""
    names = {symbol: sp.Symbol(f"v{k}") for k, symbol in enumerate(symbols)}
    matrix = matrix.replace(
        lambda e: e.is_Pow and not e.exp.is_Rational,
        lambda e: sp.Function("bounded_power")(*e.args),
    )
    entries = list(matrix.xreplace({sp.zoo: sp.nan, **names}))
    if any(entry.has(sp.Derivative) for entry in entries):
        raise ValueError("SymPy has left a derivative unworked, so it cannot be compared.")
    return sp.lambdify(
        [*names.values()], entries, [_GUARDED, "mpmath"], cse=True, docstring_limit=0
    )
