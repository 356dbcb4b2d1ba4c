"""Check one chain: look for a counterexample in numbers, and then prove that there is none."""

import random
from collections.abc import Callable
from operator import eq, ge, gt, le, lt, ne
from typing import Any

import mpmath
import sympy as sp

from unrolled.checks.algebra.arrays import Array, Missing
from unrolled.checks.algebra.lengths import INDEX, Values
from unrolled.checks.algebra.point import label
from unrolled.checks.algebra.shapes import Misfit
from unrolled.checks.algebra.tree import Node
from unrolled.checks.notation.indexing import span_of
from unrolled.checks.notation.network import Network
from unrolled.checks.notation.syntax import Chain, Line, Syntax, numeral
from unrolled.checks.notation.writing import unicode
from unrolled.checks.proofs.methods import EXACT_POINTS, INEQUALITY_POINTS, Method, rests_on_inputs
from unrolled.checks.proofs.symbols import SymbolicPoint
from unrolled.checks.verdict import CheckFailed

Typer = Callable[[Syntax], Node]
_COMPARISONS = {"=": eq, r"\neq": ne, "<": lt, ">": gt, r"\le": le, r"\ge": ge}
_ROUNDOFF = 1e-40  # relative; the numbers carry 60 digits


def _matrix(array: Array) -> sp.Matrix:
    return sp.Matrix(array.reshape(len(array), -1))


class Trial:
    """Small random values for the inputs, drawn as they are asked for."""

    def __init__(self, symbols: SymbolicPoint, seed: int) -> None:
        self.symbols, self.values = symbols, dict[sp.Symbol, sp.Rational]()
        self._seed = seed
        self.number = symbols.graph.numbers(self._value)

    def _value(self, symbol: sp.Symbol) -> sp.Rational:
        draw = random.Random(f"{self._seed} {symbol.name}")
        if symbol.is_positive:  # small, so that the last entry of a distribution is positive too
            value = sp.Rational(draw.randint(1, 19), 100)
        else:
            scale = (10, 10, 10, 100, 2)[self._seed % 5]
            value = sp.Rational(draw.choice([-1, 1]) * draw.randint(1, 15), scale)
        return self.values.setdefault(symbol, value)

    def __str__(self) -> str:
        inputs = {unicode(label(it)): _matrix(x.array) for it, x in self.symbols.inputs.items()}
        used = (text for text, matrix in inputs.items() if self.values.keys() & set(matrix))
        return ", ".join(f"{text} = {self.show(inputs[text])}" for text in sorted(used))

    def show(self, matrix: sp.Matrix) -> str:
        rows = [", ".join(mpmath.nstr(self.number(e), 6) for e in row) for row in matrix.tolist()]
        if matrix.cols == 1:
            return rows[0] if matrix.rows == 1 else f"[{', '.join(rows)}]ᵀ"
        return f"[{'; '.join(rows)}]"


def verify(
    chain: Chain, network: Network, typed: Typer, symbols: SymbolicPoint, at_points: bool = False
) -> set[Method]:
    """Check every step in every case. Raises CheckFailed with the step and a counterexample."""
    methods, number = set(), 1
    bound: Values = {}
    before, line = chain.lines[:2]
    try:
        nodes = [*map(typed, (*(it.tree for it in chain.lines), *chain.conditions))]
        free = sorted({index for node in nodes for index in node.free})
        spans: dict[str, Any] = {
            it: network.facts.ranges.get(it[1:]) or span_of(network.facts, it[1:], nodes, 1)
            for it in free
        }
        if unknown := [index[1:] for index, span in spans.items() if span is None]:
            raise ValueError(f"{unknown[0]} is neither defined nor an index with a range.")
        for bound in symbols.settings(spans, {}):
            if all(symbols.integer(test, bound) for test in nodes[len(chain.lines) :]):
                before = chain.lines[0]
                for number, line in enumerate(chain.lines[1:], start=1):  # noqa: B007
                    methods.add(_step(before, line, typed, symbols, bound, at_points))
                    if line.relation != r"\approx":  # a rounded value is never built upon
                        before = line
    except (CheckFailed, Misfit, Missing) as failure:
        where = ", ".join(
            f"{k.removeprefix(INDEX)} = {n}" for k, n in {**symbols.sizes, **bound}.items()
        )
        step = f"Step {number} does not hold{where and ' at ' + where}:\n"
        step += f"    {before.tex}  {line.relation}  {line.tex}\n"
        if isinstance(failure, Misfit):
            step = f"The shapes do not fit in {chain.text[failure.start : failure.end]}: "
        raise CheckFailed(
            step + (unicode(str(failure)) if isinstance(failure, Missing) else str(failure))
        ) from None
    return methods


def _step(
    before: Line, line: Line, typed: Typer, symbols: SymbolicPoint, bound: Values, at_points: bool
) -> Method:
    def value(tree: Syntax) -> sp.Matrix:
        return _matrix(symbols.value(typed(tree), bound).array)

    if before.tree == line.tree:
        raise ValueError(f"“{line.tex}” stands on both sides, which checks nothing.")
    left, right = value(before.tree), value(line.tree)
    left, right = _zero_like(left, right), _zero_like(right, left)
    if left.shape != right.shape:
        shapes = ["×".join(map(str, side.shape)) for side in (left, right)]
        raise CheckFailed("the left side is {} and the right side is {}".format(*shapes))

    slack = value(_half_units(line.tree)) if line.relation == r"\approx" else None
    for seed in range(2 if line.relation in ("=", r"\approx") else INEQUALITY_POINTS):
        point = Trial(symbols, seed)
        _compare(left, line.relation, right, slack, point)
        if not point.values:
            break

    if line.relation == "=":
        for difference in left - right:
            if at_points:
                zero = all(symbols.graph.vanishes_at(difference, s) for s in range(EXACT_POINTS))
            else:
                zero = symbols.graph.proves_zero(difference)
            if not zero:
                raise CheckFailed("no counterexample was found, but no proof either")
        # A derivative may be the same for all inputs, and then no number was drawn for them.
        if point.values or rests_on_inputs(typed(before.tree)):
            return Method.POINTS if at_points else Method.PROVED
    if point.values:
        return Method.SAMPLED
    return Method.ARITHMETIC if slack is None else Method.ROUNDED


def _zero_like(side: sp.Matrix, other: sp.Matrix) -> sp.Matrix:
    """A plain 0 stands for zeros of any shape."""
    return sp.zeros(*other.shape) if len(side) == 1 and side[0] == 0 else side


def _compare(
    left: sp.Matrix, relation: str, right: sp.Matrix, slack: sp.Matrix | None, point: Trial
) -> None:
    verdicts = []
    try:
        for at, (a, b) in enumerate(zip(left, right, strict=True)):
            gap: Any = point.number(sp.Add(a, -b, evaluate=False))
            if not isinstance(gap, mpmath.mpf) or not mpmath.isfinite(gap):
                raise ZeroDivisionError
            if slack is not None:
                verdicts.append(abs(gap) <= point.number(slack[at]) * (1 + 1e-12))
            else:
                floor = 1e-15 if relation == r"\neq" else 1  # saturated units differ very little
                noise = _ROUNDOFF * (floor + abs(point.number(a)))
                verdicts.append(_COMPARISONS[relation](gap if abs(gap) > noise else 0, 0))
    except ZeroDivisionError:
        raise CheckFailed(f"a side is not a real number with {point}") from None
    if not (any if relation == r"\neq" else all)(verdicts):
        sides = f"the left side is {point.show(left)}\nthe right side is {point.show(right)}"
        raise CheckFailed(f"with {point}\n{sides}" if point.values else sides)


def _half_units(node: Syntax) -> Syntax:
    """How far each printed number may be from the truth: half a unit of its last digit."""
    if node.kind == "number":
        return numeral("0." + "0" * len(node.text.partition(".")[2]) + "5")
    if node.kind == "negate":
        return _half_units(node.args[0])
    if node.kind == "product" and [arg.kind for arg in node.args] == ["number", "power"]:
        return node.put(0, _half_units(node.args[0]))  # 3.5 × 10^{-15}
    if node.kind in ("rows", "list", "transpose"):
        return node.having(*map(_half_units, node.args))
    raise ValueError("Only a rounded number, or a matrix of them, may follow ≈.")
