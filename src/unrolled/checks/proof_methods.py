"""The words beside an equation that say how it was checked."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any

from unrolled.checks.evaluator import Evaluator
from unrolled.checks.tree import Chain
from unrolled.checks.writing import plain

EXACT_POINTS = 5
INEQUALITY_POINTS = 100


class Method(IntEnum):
    """How a step was settled. An equation is marked with the last of these that it needed."""

    ARITHMETIC = 0
    ROUNDED = 1
    PROVED = 2
    POINTS = 3
    SAMPLED = 4


def called_for(meaning: Evaluator[Any], chain: Chain, at_points: bool) -> Iterator[Method]:
    """The methods that a chain of this form calls for. Nothing is checked."""
    before = chain.lines[0]
    for line in chain.lines[1:]:
        if line.relation == r"\approx":
            yield Method.ROUNDED
            continue
        if not any(meaning.rests_on_inputs(side.tree) for side in (before, line)):
            yield Method.ARITHMETIC
        elif line.relation == "=":
            yield Method.POINTS if at_points else Method.PROVED
        else:
            yield Method.SAMPLED
        before = line


def mark(
    method: Method, meaning: Evaluator[Any], declared: Mapping[str, int | Sequence[int]]
) -> str:
    sizes = ", ".join(f"{name} = {_values(n)}" for name, n in declared.items())
    if not sizes:  # they may be written into the shapes and ranges as plain numbers
        shapes = {"×".join(map(plain, r.args)) for r in meaning.rules.values() if r.op == "input"}
        fixed = [f"size {shape}" for shape in sorted(shapes - {"1"})]
        spans = [f"{i} = {plain(r[0])}..{plain(r[1])}" for i, r in meaning.ranges.items() if r]
        sizes = ", ".join(fixed + spans)
    at = f" at {sizes}" if sizes else ""
    return {
        Method.ARITHMETIC: "worked in exact arithmetic",
        Method.ROUNDED: "computed, and rounded as shown",
        Method.PROVED: f"proved symbolically{at}" if sizes else "proved in general",
        Method.POINTS: f"compared exactly at {EXACT_POINTS} random points{at}",
        Method.SAMPLED: f"tried at {INEQUALITY_POINTS} random points{at}, not proved",
    }[method]


def _values(size: int | Sequence[int]) -> str:
    """The values that a size took, as in "3", "2 and 5" or "1 to 5"."""
    values = [size] if isinstance(size, int) else list(size)
    if len(values) > 2 and values == list(range(values[0], values[-1] + 1)):
        return f"{values[0]} to {values[-1]}"
    return " and ".join(map(str, values))
