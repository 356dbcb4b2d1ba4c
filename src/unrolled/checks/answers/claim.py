"""Compare formulas in numbers with the quantity that they claim to equal. A tick has to be earned.

Many points are tried in float64. Fifty digits are used only where round-off could be the cause of a
difference. Every corner on either side must have been seen from both of its sides.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from unrolled.checks.algebra.arrays import Array, Missing
from unrolled.checks.algebra.lengths import INDEX, Values
from unrolled.checks.algebra.numbers import Digits, Effort, Floats
from unrolled.checks.algebra.operations import OPERATIONS
from unrolled.checks.algebra.point import Point
from unrolled.checks.algebra.tape import Value, backward
from unrolled.checks.algebra.tree import Input, Node, Quantity, reached
from unrolled.checks.answers.points import Inputs, Sizes, given_inputs
from unrolled.checks.notation.indexing import span_of
from unrolled.checks.notation.network import Network

SAME, VISIBLE = 1e-10, 1e-4  # relative gaps: what round-off may leave, and what it rarely could
_SMOOTH, _CORNERED = 12, 32  # points in a trial
_BESIDE = (0.3, 1e-5, 1e-5, 1e-5)  # how near to a corner the points are put, in each round


class Bench:
    """The points of one verdict, which all its lines share."""

    def __init__(self, network: Network, effort: Effort, kinds: Mapping[Quantity, str]) -> None:
        self.network, self.effort, self.kinds = network, effort, kinds
        self.order = [it.quantity for it in network.names.every]
        self._points: dict[Any, Point] = {}

    def point(self, sizes: Values, count: int, seed: int, inputs: type[Inputs] = Inputs) -> Point:
        key = (*sizes.items(), count, seed, inputs)
        if key not in self._points:
            draw = inputs(self.order, sizes, count, seed, self.kinds)
            self._points[key] = Point(sizes, Floats(self.effort, count), draw)
        return self._points[key]


class Case(NamedTuple):
    """Both sides at all the points of a trial, for one setting of the free indices."""

    point: Point
    bound: Values
    mine: Array
    true: Array
    holds: Array  # the points at which the left side has a value, and the conditions are met

    @property
    def gaps(self) -> Array:
        """The relative difference at each point."""
        axes = tuple(range(self.true.ndim - 1))
        size = np.maximum(abs(self.true), abs(self.mine)).max(axes, initial=0)
        gaps = abs(self.mine - self.true).max(axes, initial=0) / (size + 1e-3)
        return np.where(self.holds, np.where(gaps == gaps, gaps, 1.0), 0.0)


class NoStep(Exception):
    """The answer speaks of a step or an entry that does not exist."""


class Claim:
    """The left side of an equation, for every index that meets the conditions.

    Unless it `covers_all`, a case is passed over if it needs a step that does not exist, as
    δ_{t+1} does at t = T.
    """

    def __init__(
        self, bench: Bench, left: Node, conditions: list[Node], mine: Node | None, covers_all: bool
    ) -> None:
        self.bench = bench
        self.left = left
        self.conditions = conditions
        self.covers_all = covers_all
        self.nodes = [*reached(Node("tuple", (left, *conditions, *filter(None, [mine]))))]
        facts = bench.network.facts
        self.sizes = Sizes([*self.nodes, *bench.network.nodes], facts.wholes, facts.known.sizes)
        self.corners = [it for it in self.nodes if it.op in OPERATIONS and OPERATIONS[it.op].corner]
        self.has_skipped, self.unseen = False, list[Node]()
        self._spans: dict[str, Any] = {}
        self._telling: Case | None = None

    def spans(self, mine: Node) -> dict[str, Any]:
        facts, nodes = self.bench.network.facts, [self.left, *self.conditions, mine]
        free = sorted({index for node in nodes for index in node.free})
        for index in (it for it in free if it not in self._spans):
            letter = index.removeprefix(INDEX)
            span = span_of(facts, letter, nodes[:1], facts.origin) or span_of(
                facts, letter, nodes, facts.origin
            )
            if span is None:
                raise ValueError(f"Say which values {letter} takes.")
            self._spans[index] = span
        return {index: self._spans[index] for index in free}

    def cases(self, point: Point, mine: Node) -> Iterator[Case]:
        count = 0
        missing: Exception = ValueError("No index meets the conditions.")
        for bound in point.settings(self.spans(mine), {}):
            holds = np.ones(point.numbers.points, bool)
            for condition in self.conditions:
                test = point.value(condition, bound).array
                holds = holds & (test != 0).reshape(-1, test.shape[-1]).all(0)
            if not holds.any():
                continue
            try:
                true = point.value(self.left, bound).array
            except Missing as error:
                missing = error
                continue
            try:
                value = point.value(mine, bound).array
            except Missing as error:
                missing = NoStep(str(error))
                if self.covers_all or not self.left.free:
                    raise missing from None
                self.has_skipped = True
                continue
            count += 1
            point.numbers.effort.spend(6)
            is_real = abs(true).reshape(-1, true.shape[-1]).max(0, initial=0) < 1e30
            yield Case(point, bound, value, true, holds & is_real.astype(bool))
        if not count:
            raise missing

    @cached_property
    def points(self) -> list[Point]:
        """One trial at each of two settings of the sizes, and one more if ids are drawn."""
        count = _CORNERED if self.corners else _SMOOTH
        trials = [*self.sizes.trials()]
        ids = [it for it in self.nodes if it.op == "input" and it.data.kind == "ids"]
        entries = max(
            (
                np.prod(self.bench.point(trials[1], 1, 0).at(it.shape, {}), dtype=float)
                for it in self.nodes
                if it.op == "input"
            ),
            default=1,
        )
        count = count if entries < 3000 else 4
        for many in (count, 96):
            found = [
                self.bench.point(sizes, many, k)
                for k, sizes in enumerate(trials + trials[1:] * bool(ids))
            ]
            real = [
                np.any([case.holds for case in self.cases(it, self.left)], axis=0).sum()
                for it in found
            ]
            if min(real) >= min(3, count - 2):
                return found
        if not sum(real):
            raise ValueError(
                "The left side is not a real number at any point tried. Say among the shapes "
                "which inputs are positive, as in x: positive n."
            )
        return found

    def failure(self, mine: Node) -> Case | None:
        """A case in which a formula is not the left side. `holds` marks the points that show it."""
        for point in self.points:
            if case := self._differing(point, mine):
                return case
        if self.corners and (case := self._at_corners(mine)):
            return case
        return None

    def _differing(self, point: Point, mine: Node) -> Case | None:
        doubtful: list[tuple[float, Any, Case]] = []
        for case in self.cases(point, mine):
            gaps = case.gaps
            if gaps.max() > SAME:
                if (
                    3 * (gaps > VISIBLE).sum() > max(case.holds.sum(), 3)
                    and gaps[:12].max() > VISIBLE
                ):
                    return case._replace(holds=gaps > VISIBLE)
                # The first points are the calmest, so a gap there is the likeliest to be true.
                doubtful += [
                    (gaps[k] * (100 if k < 12 else 1), k, case) for k in np.flatnonzero(gaps > SAME)
                ]
        worst = {k: case for _, k, case in sorted(doubtful, key=lambda it: it[0])}
        likeliest = dict.fromkeys(k for _, k, _ in sorted(doubtful, key=lambda it: -it[0]))
        for k in [*likeliest][:6]:
            if self._differs_exactly(case := worst[k], k, mine):
                return case._replace(holds=np.arange(len(case.holds)) == k)
        return None

    def _differs_exactly(self, case: Case, k: int, mine: Node) -> bool:
        numbers = Digits(self.bench.effort)
        inputs = {
            member: numbers.exact(it.array[..., min(k, it.array.shape[-1] - 1)])
            for member, it in case.point.inputs.items()
        }
        point = Point(case.point.sizes, numbers, given_inputs(inputs, case.point.draw))
        try:
            true, value = (point.value(side, case.bound).array for side in (self.left, mine))
            return bool(abs(true - value).max() > 1e-25 * (1 + abs(true).max()))
        except (ArithmeticError, TypeError):  # a pole, or a number that is not real
            return bool(case.gaps[k] == 1 and k < 12)

    def _at_corners(self, mine: Node) -> Case | None:
        """Move points to just beside each corner, on either side, by Newton's method."""
        points = [*self.points]
        for distance in _BESIDE:
            if (
                moved := self._moved(
                    points[-1] if points[len(self.points) :] else points[0], distance
                )
            ) is None:
                break
            points.append(moved)
            if case := self._differing(moved, mine):
                return case
            if distance < _BESIDE[0] and not self._unseen(points, mine):
                return None
        self.unseen = self._unseen(points, mine)
        return None

    def _gaps(self, point: Point, corner: Node) -> list[Value]:
        rule = OPERATIONS[corner.op].corner
        return [rule(*value.args) for value in point.corners.get(corner, ())] if rule else []

    def _moved(self, point: Point, distance: float) -> Point | None:
        count, total, wanted = point.numbers.points, None, np.zeros(point.numbers.points)
        sites = [gaps for corner in self.corners if (gaps := self._gaps(point, corner))]
        for n, gaps in enumerate(sites):
            own = np.flatnonzero(np.arange(count) // 2 % len(sites) == n)
            for m, gap in enumerate(gaps[: max(1, len(own) // 2)]):
                chosen = own[np.arange(len(own)) // 2 % min(len(gaps), max(1, len(own) // 2)) == m]
                flat = np.nan_to_num(abs(gap.array).reshape(-1, count), nan=np.inf)
                weights = np.zeros_like(flat)
                weights[np.where(flat == 0, np.inf, flat).argmin(0)[chosen], chosen] = 1
                term = (gap * Value(point.numbers, weights.reshape(gap.array.shape))).sum()
                total = term if total is None else total + term
                wanted[chosen] = distance * (-1.0) ** chosen
        if total is None:
            return None
        slopes = backward(total)
        free = {
            member: slopes[it].array * np.ones_like(it.array)
            for member, it in point.inputs.items()
            if it in slopes
            and not self.bench.kinds.get(member[0], (member[0].input or Input()).kind)
        }
        steepness = sum((it * it).reshape(-1, count).sum(0) for it in free.values())
        step = np.nan_to_num((wanted - total.array) / steepness, posinf=0, neginf=0)
        inputs = {
            member: it.array + np.nan_to_num(step * free[member]) if member in free else it.array
            for member, it in point.inputs.items()
        }
        return Point(point.sizes, point.numbers, given_inputs(inputs, point.draw))

    def _unseen(self, points: list[Point], mine: Node) -> list[Node]:
        """The corners that lack a side, or all of them if the gradient was nowhere alive."""
        sides, is_alive = {corner: set[bool]() for corner in self.corners}, False
        for point in points:
            cases = [*self.cases(point, mine)]
            holds = np.any([case.holds for case in cases], axis=0)
            is_alive |= any((case.true * case.holds != 0)[..., case.holds].any() for case in cases)
            for corner in self.corners:
                for gap in self._gaps(point, corner):
                    # What rests on a corner, as a ReLU's output does, may have no other side.
                    gaps = gap.array[..., holds]
                    sides[corner].update(
                        side for side, seen in ((True, gaps >= 0), (False, gaps <= 0)) if seen.any()
                    )
        met = [corner for corner, seen in sides.items() if seen]
        return [corner for corner in met if len(sides[corner]) < 2] or (
            [] if is_alive or (mine.length == 0 and self._is_cut_off()) else met[:1]
        )

    def _is_cut_off(self) -> bool:
        """Whether the left side is a derivative by something that its top was not made from."""
        derivatives = [it for it in reached(self.left) if it.op == "derivative"]
        return all(
            it.args[1].data not in {n.data for n in reached(it.args[0]) if n.op == "name"}
            for it in derivatives
        )

    def is_right(self, candidate: Node) -> bool:
        """For a guess at what was meant. One that makes no sense is not."""
        with suppress(NoStep, Missing, ValueError):
            if (case := self._telling) and set(candidate.free) <= case.bound.keys():
                value = case.point.value(candidate, case.bound).array  # most guesses fail here
                if case._replace(mine=value).gaps[:12].max() > 1e-6:
                    return False
            cases = (case for point in self.points for case in self.cases(point, candidate))
            case = next(
                (
                    case
                    for case in cases
                    if case.gaps[:12].max() > 1e-6 or (case.gaps > 1e-3).sum() > 1
                ),
                None,
            )
            self._telling = case or self._telling
            return case is None
        self.bench.effort.spend(0)  # which raises again if it was the effort that ran out
        return False
