"""Check one chain: look for a counterexample in numbers, and then prove that there is none."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

import mpmath
import sympy as sp

from unrolled.checks.evaluator import Bound, Evaluator, label
from unrolled.checks.graph import Graph
from unrolled.checks.matrices import COMPARISONS, shape
from unrolled.checks.proof_methods import EXACT_POINTS, INEQUALITY_POINTS, Method
from unrolled.checks.tree import Chain, Line, Node, free_indices
from unrolled.checks.verdict import CheckFailed

_ROUNDOFF = 1e-40  # relative; the numbers carry 60 digits


class Point:
    """Small random values for the inputs, drawn as they are asked for."""

    def __init__(self, meaning: Evaluator[Graph], seed: int) -> None:
        self.meaning, self.values = meaning, dict[sp.Symbol, sp.Rational]()
        self._seed = seed
        self.number = meaning.scalars.numbers(self._value)

    def _value(self, symbol: sp.Symbol) -> sp.Rational:
        draw = random.Random(f"{self._seed} {symbol.name}")
        if symbol.is_positive:  # small, so that the last entry of a distribution is positive too
            value = sp.Rational(draw.randint(1, 19), 100)
        else:
            scale = (10, 10, 10, 100, 2)[self._seed % 5]
            value = sp.Rational(draw.choice([-1, 1]) * draw.randint(1, 15), scale)
        return self.values.setdefault(symbol, value)

    def __str__(self) -> str:
        used = [
            item for item in self.meaning.inputs.items() if self.values.keys() & set(item[1].flat)
        ]
        return ", ".join(
            sorted(f"{label(*name)} = {self.show(sp.Matrix(matrix))}" for name, matrix in used)
        )

    def show(self, matrix: sp.Matrix) -> str:
        rows = [", ".join(mpmath.nstr(self.number(e), 6) for e in row) for row in matrix.tolist()]
        if matrix.cols == 1:
            return rows[0] if matrix.rows == 1 else f"[{', '.join(rows)}]ᵀ"
        return f"[{'; '.join(rows)}]"


def cases(chain: Chain, meaning: Evaluator[Graph]) -> Iterator[Bound]:
    """Every setting of the chain's free indices that its conditions allow."""
    trees = [*(line.tree for line in chain.lines), *chain.conditions]
    names = sorted({index for tree in trees for index in free_indices(tree, meaning.ranges)})
    for values in itertools.product(
        *(meaning.range_of(n, *trees[:1] * (not meaning.ranges[n])) for n in names)
    ):
        bound = dict(zip(names, values, strict=True))
        if all(meaning.integer(condition, bound) for condition in chain.conditions):
            yield bound


def verify(chain: Chain, meaning: Evaluator[Graph], at_points: bool = False) -> set[Method]:
    """Check every step in every case. Raises CheckFailed with the step and a counterexample."""
    methods = set()
    for bound in cases(chain, meaning):
        before = chain.lines[0]
        for number, line in enumerate(chain.lines[1:], start=1):
            try:
                methods.add(_step(before, line, meaning, bound, at_points))
            except CheckFailed as failure:
                where = ", ".join(f"{k} = {v}" for k, v in {**meaning.sizes, **bound}.items())
                raise CheckFailed(
                    f"Step {number} does not hold{where and ' at ' + where}:\n"
                    f"    {before.tex}  {line.relation}  {line.tex}\n{failure}"
                ) from None
            if line.relation != r"\approx":  # a rounded value is never built upon
                before = line
    return methods


def _step(
    before: Line, line: Line, meaning: Evaluator[Graph], bound: Bound, at_points: bool
) -> Method:
    if before.tree == line.tree:
        raise ValueError(f"“{line.tex}” stands on both sides, which checks nothing.")
    left, right = (sp.Matrix(meaning.of(side.tree, bound)) for side in (before, line))
    left, right = _zero_like(left, right), _zero_like(right, left)
    if left.shape != right.shape:
        raise CheckFailed(f"the left side is {shape(left)} and the right side is {shape(right)}")

    slack = _half_units(line.tree, meaning) if line.relation == r"\approx" else None
    for seed in range(2 if line.relation in ("=", r"\approx") else INEQUALITY_POINTS):
        point = Point(meaning, seed)
        _compare(left, line.relation, right, slack, point)
        if not point.values:
            break

    if line.relation == "=":
        for difference in left - right:
            if at_points:
                zero = all(meaning.scalars.vanishes_at(difference, s) for s in range(EXACT_POINTS))
            else:
                zero = meaning.scalars.proves_zero(difference)
            if not zero:
                raise CheckFailed("no counterexample was found, but no proof either")
        # A derivative may be the same for all inputs, and then no number was drawn for them.
        if point.values or meaning.rests_on_inputs(before.tree):
            return Method.POINTS if at_points else Method.PROVED
    if point.values:
        return Method.SAMPLED
    return Method.ARITHMETIC if slack is None else Method.ROUNDED


def _zero_like(side: sp.Matrix, other: sp.Matrix) -> sp.Matrix:
    """A plain 0 stands for zeros of any shape."""
    return sp.zeros(*other.shape) if len(side) == 1 and side[0] == 0 else side


def _compare(
    left: sp.Matrix, relation: str, right: sp.Matrix, slack: sp.Matrix | None, point: Point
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
                verdicts.append(COMPARISONS[relation](gap if abs(gap) > noise else 0, 0))
    except ZeroDivisionError:
        raise CheckFailed(f"a side is not a real number with {point}") from None
    if not (any if relation == r"\neq" else all)(verdicts):
        sides = f"the left side is {point.show(left)}\nthe right side is {point.show(right)}"
        raise CheckFailed(f"with {point}\n{sides}" if point.values else sides)


def _half_units(node: Node, meaning: Evaluator[Graph]) -> sp.Matrix:
    """How far each printed number may be from the truth: half a unit of its last digit."""

    def half_unit(node: Node) -> Node:
        if node.op == "number":
            return Node("number", text="0." + "0" * len(node.text.partition(".")[2]) + "5")
        if node.op == "negate":
            return half_unit(node.args[0])
        if node.op == "multiply" and [arg.op for arg in node.args] == ["number", "power"]:
            return node._replace(args=(half_unit(node.args[0]), node.args[1]))  # 3.5 × 10^{-15}
        if node.op in ("stack", "beside", "transpose"):
            return node._replace(args=tuple(map(half_unit, node.args)))
        raise ValueError("Only a rounded number, or a matrix of them, may follow ≈.")

    return sp.Matrix(meaning.of(half_unit(node), {}))
