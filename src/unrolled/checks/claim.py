"""Compare formulas in numbers with the quantity that they claim to equal."""

import random
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, Overflow
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unrolled.checks import sizes
from unrolled.checks.definitions import Definitions
from unrolled.checks.evaluator import Bound, Evaluator, NoSuchStep
from unrolled.checks.matrices import Matrix
from unrolled.checks.sizes import Sizes
from unrolled.checks.tape import Draw, Effort, Tape
from unrolled.checks.tree import REPEATS, Node, free_indices, subscripts, walk
from unrolled.checks.verdict import CheckFailed

Point = Evaluator[Tape]
_ROUNDOFF, _NOTHING = Decimal("1e-40"), Decimal("1e-50")  # the numbers carry 60 digits
_CORNERS = 12  # how many are crossed on purpose


def fine(seed: int, positive: bool = False) -> Draw:
    """Values of many digits, so that two formulas do not agree by chance."""

    def draw(entry: str, kind: str) -> Decimal:
        low, high = {"": (-150, 150), "loss": (-99, 99), "positive": (20, 150)}.get(kind, (1, 15))
        low = 5 if positive and not kind else low
        return Decimal(random.Random(f"{seed} {entry}").randint(1000 * low, 1000 * high)) / 10**5

    return draw


class Case(NamedTuple):
    """Both sides at one point, for one setting of the free indices."""

    point: Point
    bound: Bound
    mine: Matrix
    true: Matrix

    @property
    def is_real(self) -> bool:
        """A point outside the domain of the forward pass shows nothing."""
        return not any(entry.number.is_nan() for entry in self.true.flat)

    def differs(self, tolerance: Decimal = _ROUNDOFF) -> bool:
        if self.mine.shape != self.true.shape:
            return True
        pairs = ((a.number, b.number) for a, b in zip(self.mine.flat, self.true.flat, strict=True))
        close = (abs(a - b) <= tolerance * (abs(a) + abs(b)) + _NOTHING for a, b in pairs)
        return self.is_real and not all(close)


class Claim:
    """The left side of an equation, for every index that meets the conditions.

    `right` is the book's own answer, if it has one. Where it has none, a case that speaks of a
    step that does not exist is passed over, as δ_{t+1} does at t = T.
    """

    def __init__(
        self,
        forward: Definitions,
        left: Node,
        conditions: tuple[Node, ...],
        mine: Node,
        right: Node | None,
        effort: Effort,
    ) -> None:
        self.forward, self.left, self.conditions = forward, left, conditions
        self.mine, self.right, self.effort = mine, right, effort
        self.skipped = False
        self._telling: Case | None = None

    def cases(self, point: Point, mine: Node, lenient: bool = False) -> Iterator[Case]:
        trees = (self.left, *self.conditions, mine)
        letters = self.forward.scope.index_letters(*trees)
        free = sorted({index for tree in trees for index in free_indices(tree, letters)})
        count, missing = 0, None
        self.effort.spend(sum(8 for tree in trees for _ in walk(tree)))
        for bound in point.settings(free, [point.range_of(index, *trees) for index in free]):
            if all(point.integer(condition, bound) for condition in self.conditions):
                try:
                    true = point.of(self.left, bound)
                except NoSuchStep:
                    continue
                try:
                    value = point.of(mine, bound)
                except NoSuchStep as error:
                    if not lenient or self.right is not None:
                        raise
                    self.skipped, missing = True, error
                    continue
                count += 1
                zero = value.size == 1 and point.scalars.is_zero(value[0, 0])
                yield Case(
                    point, bound, np.broadcast_to(value, true.shape) if zero else value, true
                )
        if not count and not (missing or self.conditions):
            raise ValueError(
                "The left side has no value at any step. A new name needs its step, as in D_t, and "
                "a gradient needs its meaning, as in δ_t = ∂L/∂a_t."
            )
        if not count:
            raise missing or ValueError("No index meets the conditions.")

    def holds_at(self, trial: Sizes) -> bool:
        """Whether the left side, and the book's answer, make sense at these sizes."""
        with suppress(CheckFailed, ValueError):
            for draw in (fine(0), fine(0, positive=True)):
                cases = list(self.cases(self.at(trial, draw), self.right or self.left))
                if all(case.is_real for case in cases):
                    return not any(case.differs() for case in cases)
        self.effort.spend(0)  # raises again if it was the effort that ran out
        return False

    def at(self, trial: Sizes, draw: Draw) -> Point:
        return self.forward.at(trial, draw, self.effort)

    @cached_property
    def fixed(self) -> set[str]:
        """The sizes that a formula is written out for, as T = 3 is by h_3 or by L_1 + L_2 + L_3."""
        rules = [
            part for pair in self.forward.rules.items() if pair[1].op != "input" for part in pair
        ]
        nodes = [n for tree in (self.left, self.mine, *self.conditions, *rules) for n in walk(tree)]
        if any(n.op == "beside" and any(arg.op == "number" for arg in n.args) for n in nodes):
            return set(self.forward.sizes)  # a matrix is written out in numbers
        places = [i for n in nodes for i in (n.args[2:] if n.op in REPEATS else subscripts(n))]
        written = [int(Decimal(i.text)) for i in places if i.op == "number"]
        largest = max(written, default=0)
        ends = {n.text for span in self.forward.ranges.values() if span for n in walk(span[1])}
        first = sizes.every(self.forward.sizes)[0]
        return {k for k, n in first.items() if n <= largest or (k in ends and largest > 1)}

    @cached_property
    def sizes(self) -> list[Sizes]:
        """The given sizes, or small ones in their place, and then others."""
        given = sizes.every(self.forward.sizes)
        if len(given) > 8:
            given = given[:: len(given) // 7]
        reduced = [sizes.small(each) for each in given]
        found = reduced if reduced == given or self.holds_at(reduced[-1]) else given
        other = sizes.others(found[-1], self.fixed, self.holds_at)
        return [each for k, each in enumerate([*found, other]) if each not in found[:k]]

    @cached_property
    def points(self) -> list[Point]:
        """Three at the first sizes, one at each of the others, and any that corners call for."""
        first, *rest = self.sizes
        found = []
        for trial, seeds in [(first, range(3)), *((each, [3]) for each in rest)]:
            for seed in seeds:
                for draw in (fine(seed), fine(seed + 9), fine(seed, positive=True)):
                    point = self.at(trial, draw)
                    if all(case.is_real for case in self.cases(point, self.left)):
                        found.append(point)
                        break
        if not found:
            raise ValueError(
                "The left side is not a real number at any point tried. "
                'Declare an input that must be positive as, say, "positive H".'
            )
        with suppress(CheckFailed):
            for point in found:
                list(self.cases(point, self.mine, lenient=True))
            found += self._beyond_corners([p for p in found if p.sizes == found[0].sizes])
        return found

    def _beyond_corners(self, points: list[Point]) -> list[Point]:
        """A point on the other side of each corner that all these have on one side."""
        corners = list(points[0].scalars.corners)
        found: list[Point] = []
        for k in range(len(corners)):
            sides = {
                p.scalars.corners[k].number > 0 for p in points + found if p.scalars.corners[k:]
            }
            if len(sides) == 1 and len(found) < _CORNERS:
                with suppress(Overflow, IndexError):
                    found += self._cross(points[0], k)
        return found

    def _cross(self, point: Point, k: int) -> list[Point]:
        """Newton's method on the corner's gap, overshooting by half."""
        side = point.scalars.corners[k].number > 0
        for _ in range(3):
            tape, gap = point.scalars, point.scalars.corners[k]
            slopes = {text: tape.derivative(gap, leaf).number for text, leaf in tape.leaves.items()}
            steepness = sum(slope * slope for slope in slopes.values())
            if not steepness > 0:
                break
            step = gap.number * Decimal("1.4873") / steepness
            moved = {text: tape.leaves[text].number - step * s for text, s in slopes.items()}
            point = self.at(dict(point.sizes), _instead(moved, tape.draw))
            list(self.cases(point, self.left))
            list(self.cases(point, self.mine, lenient=True))
            if (point.scalars.corners[k].number > 0) != side:
                return [point]
        return []

    def failure(self, mine: Node) -> Case | None:
        """The first case in which a formula is not the left side. A misfit raises CheckFailed."""
        cases = (case for point in self.points for case in self.cases(point, mine, lenient=True))
        return next((case for case in cases if case.differs()), None)

    def is_right(self, candidate: Node) -> bool:
        """A formula that makes no sense is not."""
        try:
            if case := self._telling:  # most guesses are wrong where the last one was
                with suppress(NoSuchStep, ValueError):
                    value = case.point.of(candidate, case.bound)
                    if value.shape == case.true.shape and case._replace(mine=value).differs():
                        return False
            case = self.failure(candidate)
            self._telling = case or self._telling
            return case is None
        except (CheckFailed, ValueError, Overflow):
            self.effort.spend(0)
            return False


def _instead(values: dict[str, Decimal], draw: Draw) -> Draw:
    return lambda entry, kind: values[entry] if entry in values else draw(entry, kind)
