"""The words beside an equation that say how it was checked."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Protocol

from unrolled.checks.algebra.lengths import at
from unrolled.checks.algebra.tree import Node, Quantity, below
from unrolled.checks.notation.network import Network
from unrolled.checks.notation.syntax import Chain, Syntax

EXACT_POINTS = 5
INEQUALITY_POINTS = 100


class Method(IntEnum):
    """How a step was settled. An equation is marked with the last of these that it needed."""

    ARITHMETIC = 0
    ROUNDED = 1
    PROVED = 2
    POINTS = 3
    SAMPLED = 4


class Pass(Protocol):
    """See forward_pass.py."""

    @property
    def sizes(self) -> dict[str, int | Sequence[int]]: ...
    @property
    def first(self) -> Network: ...
    def typed(self, tree: Syntax) -> Node: ...


def rests_on_inputs(node: Node) -> bool:
    """Whether a formula, or a definition behind it, mentions an input."""

    def in_use(quantity: Quantity) -> Iterator[Node]:
        """The rule for x_t is out of use once x_1, x_2, … each have their own."""
        fixed = {rule.head[0] for rule in quantity.rules if len(rule.head) == 1 and not rule.spans}
        for rule in quantity.rules:
            spans = [
                {at(rule.head[0], {k: n}) for n in range(a, b + 1)}
                for k, (a, b) in rule.spans.items()
            ]
            if len(spans) != 1 or not spans[0] <= fixed:
                yield rule.body

    def parts(it: Node) -> list[Node]:
        return [
            *it.args,
            *filter(None, [it.expansion]),
            *(in_use(it.data) if it.op == "name" else ()),
        ]

    return any(it.op == "input" for it in below(node, parts))


def called_for(forward: Pass, chain: Chain, at_points: bool) -> Iterator[Method]:
    """The methods that a chain of this form calls for. Nothing is checked."""
    before = chain.lines[0]
    for line in chain.lines[1:]:
        if line.relation == r"\approx":
            yield Method.ROUNDED
            continue
        if not any(rests_on_inputs(forward.typed(side.tree)) for side in (before, line)):
            yield Method.ARITHMETIC
        elif line.relation == "=":
            yield Method.POINTS if at_points else Method.PROVED
        else:
            yield Method.SAMPLED
        before = line


def mark(method: Method, forward: Pass) -> str:
    sizes = ", ".join(f"{name} = {_values(n)}" for name, n in forward.sizes.items())
    if not sizes:  # they may be written into the shapes and ranges as plain numbers
        shapes = {"×".join(map(str, it.shape)) for it in forward.first.nodes if it.op == "input"}
        spans = [
            f"{i} = {first}..{last}" for i, (first, last) in forward.first.facts.ranges.items()
        ]
        sizes = ", ".join([f"size {shape}" for shape in sorted(shapes - {""})] + spans)
    where = f" at {sizes}" if sizes else ""
    return {
        Method.ARITHMETIC: "worked in exact arithmetic",
        Method.ROUNDED: "computed, and rounded as shown",
        Method.PROVED: f"proved symbolically{where}" if sizes else "proved in general",
        Method.POINTS: f"compared exactly at {EXACT_POINTS} random points{where}",
        Method.SAMPLED: f"tried at {INEQUALITY_POINTS} random points{where}, not proved",
    }[method]


def _values(size: int | Sequence[int]) -> str:
    """The values that a size took, as in "3", "2 and 5" or "1 to 5"."""
    values = [size] if isinstance(size, int) else list(size)
    if len(values) > 2 and values == list(range(values[0], values[-1] + 1)):
        return f"{values[0]} to {values[-1]}"
    return " and ".join(map(str, values))
