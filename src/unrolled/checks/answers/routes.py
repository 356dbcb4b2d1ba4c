"""Find the route that a gradient leaves out: cut one, and see if the reader's answer results."""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from unrolled.checks.algebra.point import Point
from unrolled.checks.algebra.tree import Node, Quantity, Rule, below
from unrolled.checks.answers.asked import derivative_in
from unrolled.checks.answers.claim import Case, Claim
from unrolled.checks.notation.namespace import LOSS
from unrolled.checks.notation.writing import plain, unicode
from unrolled.checks.slips import LAST_STEP, Slip

_SOFTMAX = Slip(
    "route",
    "Your answer leaves out the routes through the softmax's sum: each logit moves every output, "
    "so its Jacobian is not diagonal.",
)


class Use(NamedTuple):
    """One place where a definition reads a quantity."""

    source: Node
    head: Quantity
    rule: Rule
    term: Node | None  # the term that holds it, if the definition reads it in others too

    @property
    def ends(self) -> str:
        head = unicode(self.head.tex.replace("#", ",".join(map(str, self.rule.head))))
        return f"from {plain(self.source)} to {head}"

    @property
    def is_through_time(self) -> bool:
        return bool(self.source.args) and self.rule.head not in (
            (),
            tuple(it.length for it in self.source.args),
        )

    def __str__(self) -> str:
        if self.head.key == LOSS:
            return f"the gradient that comes from above to {plain(self.source)}"
        return self.ends + (f", through the term {plain(self.term)}" if self.term else "")


def _terms(node: Node) -> list[Node]:
    return (
        [term for arg in node.args for term in _terms(arg)]
        if node.op in ("add", "subtract")
        else [node]
    )


def _uses(claim: Claim, by: Quantity) -> list[Use]:
    """Those on a way from `by` to the top, with its own first."""
    rules = [
        (it, rule)
        for it in dict.fromkeys(n.data for n in claim.nodes if n.op == "name")
        for rule in it.rules
        if not it.is_own
    ]
    uses = []
    for head, rule in rules:
        terms = _terms(rule.body)
        names = [
            (it, term)
            for term in terms
            for it in below(
                term, lambda it: [*it.args, *([it.expansion] if it.op == "whole" else [])]
            )
            if it.op == "name"
        ]
        uses += [
            Use(
                it,
                head,
                rule,
                term
                if terms[1:]
                and sum(plain(it) == plain(other) for other, _ in names if other.data is it.data)
                > 1
                else None,
            )
            for it, term in names
        ]
    after = {by}
    for _ in rules:
        after |= {use.head for use in uses if use.source.data in after}
    return sorted(
        (use for use in uses if use.source.data in after), key=lambda use: use.source.data is not by
    )


def _cuts(uses: list[Use]) -> Iterator[tuple[Slip, list[Use]]]:
    """One use; then all of a quantity's in one definition; then all of its but one."""
    for use in uses:
        yield Slip("route", f"Your answer leaves out a route: {use}."), [use]
    yield _SOFTMAX, []
    for use in uses:
        same = [it for it in uses if it.source.data is use.source.data]
        if len(here := [it for it in same if it.head is use.head]) > 1 and here[0] is use:
            yield Slip("route", f"Your answer leaves out the routes {use.ends}."), here
        if len(same) > 2:
            yield (
                Slip("route", f"Your answer has one route alone: {use}."),
                [it for it in same if it is not use],
            )
    if len(through_time := [it for it in uses if it.is_through_time]) > 1:
        yield (
            Slip("route", "Your answer leaves out the routes from each step to the next."),
            through_time,
        )


def _with_cut(claim: Claim, case: Case, cut: Callable[[Any], bool]) -> Any:
    twin = copy.copy(case.point)
    twin._known = {}
    twin.derivative = partial(Point.derivative, twin, cut=cut)  # type: ignore[method-assign]
    node, bound = claim.left, case.bound
    if node.op == "name":
        rule, bound = case.point.rule_for(case.point.member_of(node, bound))
        node = rule.body
    return twin.value(node, bound).array


def lost_route(claim: Claim, mine: Node) -> Slip | None:
    left = derivative_in(claim.left)
    by = left and next((it for it in left.args[1] if it.op in ("name", "whole")), None)
    if by is None:
        return None
    cases = [case for point in claim.points[:2] for case in claim.cases(point, mine)]
    cases.sort(key=lambda case: -case.gaps[:12].max())  # a wrong cut fails soonest where the gap is

    def explains(cut: list[Use], at_own_step: bool) -> bool:
        sources, is_shown = {use.source for use in cut}, False
        for case in cases[:8]:
            own = (
                tuple(case.point.at(it.length, case.bound) for it in claim.left.args)
                if claim.left.op == "name"
                else tuple(case.point.at(it.length, case.bound) for it in by.args)
            )

            def is_cut(label: Any, own: Any = own) -> bool:
                if not isinstance(label, tuple):
                    return label == "softmax" and not cut
                return label[0] in sources and (not at_own_step or label[1] == own)

            true = _with_cut(claim, case, is_cut)
            if case._replace(true=true).gaps[:12].max() > 1e-7:
                return False
            is_shown |= bool(true.any())
        return is_shown

    for slip, cut in _cuts(_uses(claim, by.data)):
        if explains(cut, False):
            # With time cut and no sum taken, a shared weight is left with the term of its last use.
            is_one_step = cut and all(use.is_through_time for use in cut) and not by.args
            is_stepped = any(it.op == "name" and it.args for it in mine) and all(
                it.op != "repeat" for it in mine
            )
            return LAST_STEP if is_one_step and is_stepped else slip
        if by.args and cut and explains(cut, True):
            return slip
    return None
