"""Find the route that a gradient leaves out: cut one, and see if the reader's answer results."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from unrolled.checks.asked import spelled_out
from unrolled.checks.claim import Case, Claim
from unrolled.checks.evaluator import Bound, Evaluator
from unrolled.checks.matrices import Matrix, each
from unrolled.checks.slips import LAST_STEP, Slip
from unrolled.checks.tape import Tape
from unrolled.checks.tree import Node, bare, operands, put, walk
from unrolled.checks.writing import plain

_SOFTMAX = Slip(
    "route",
    "Your answer leaves out the routes through the softmax's sum: each logit moves every output, "
    "so its Jacobian is not diagonal.",
)


class Use(NamedTuple):
    """One place where a definition reads a quantity."""

    source: Node
    head: Node
    term: Node | None  # the term that holds it, if the definition reads it in others too

    def __str__(self) -> str:
        through = f", through the term {plain(self.term)}" if self.term else ""
        return f"from {plain(self.source)} to {plain(self.head)}{through}"


class _Marked(Evaluator[Tape]):
    def _work_out(self, node: Node, bound: Bound) -> Matrix:
        if node.op != "use":
            return super()._work_out(node, bound)
        tag = int(node.text), self.step_of(node.args[0], bound)
        return each(lambda entry: self.scalars.use(entry, tag), self.of(node.args[0], bound))

    def step_of(self, node: Node, bound: Bound) -> int | None:
        stepped = node.op == "name" and node.args and self.is_sequence(node.text)
        return self.integer(node.args[0], bound) if stepped else None


def _marked(claim: Claim) -> tuple[dict[Node, Node], list[Use]]:
    rules, uses = claim.forward.rules, list[Use]()
    defined = {head.text for head in rules}

    def mark(node: Node, head: Node, term: Node | None) -> Node:
        if node.op == "name" and node.text in defined:
            twice = sum(n == node for n in walk(rules[head])) > 1
            uses.append(Use(node, head, term if twice else None))
            return Node("use", (node,), str(len(uses) - 1))
        for k, arg in enumerate(operands(node)):
            node = put(node, k, mark(arg, head, term or (arg if node.op == "add" else None)))
        return node

    return {h: r if r.op == "input" else mark(r, h, None) for h, r in rules.items()}, uses


def _cuts(uses: list[Use], by: str) -> Iterator[tuple[Slip, set[Any]]]:
    """One use, those of the gradient's own quantity first; then all but one of a quantity's."""
    order = sorted(range(len(uses)), key=lambda k: uses[k].source.text != by)
    for k in order:
        yield Slip("route", f"Your answer leaves out a route: {uses[k]}."), {k}
    yield _SOFTMAX, {"softmax"}
    for k in order:
        same = {m for m in order if uses[m].source.text == uses[k].source.text}
        whole = f"from {plain(uses[k].source)} to {plain(uses[k].head)}"
        if len(here := {m for m in same if uses[m].head == uses[k].head}) > 1:
            yield Slip("route", f"Your answer leaves out the routes {whole}."), here
        if len(same) > 2:
            yield Slip("route", f"Your answer has one route alone: {uses[k]}."), same - {k}


def _one_step_alone(claim: Claim, by: Node, cut: list[Use]) -> bool:
    """With time cut and no sum taken, a shared weight is left with the term of its last use."""
    in_time = all(use.source.args and use.head.args not in ((), use.source.args) for use in cut)
    parts = list(walk(claim.mine))
    stepped = any(part.op == "name" and part.args for part in parts)
    return bool(cut) and in_time and stepped and not by.args and all(p.op != "sum" for p in parts)


def lost_route(claim: Claim) -> Slip | None:
    left = spelled_out(claim.forward, claim.left)
    if left.op != "derivative":
        return None
    rules, uses = _marked(claim)
    by = bare(left.args[1])
    twins = [
        _Marked(point.sizes, point.ranges, rules, Tape(point.scalars.draw, claim.effort))
        for point in claim.points
    ]

    def explains(cut: Callable[[Any, int | None], bool]) -> bool:
        shown = False
        for point, twin in zip(claim.points, twins, strict=True):
            for case in claim.cases(point, claim.mine, lenient=True):
                sides = [twin.of(side, case.bound) for side in left.args]
                step = twin.step_of(by, case.bound)
                twin.scalars.cut = lambda tag, step=step: cut(tag, step)  # type: ignore[misc]
                try:
                    true = twin.derivative(*sides)
                finally:
                    twin.scalars.cut = None
                if Case(point, case.bound, case.mine, true).differs():
                    return False
                shown |= any(entry.number for entry in true.flat)
        return shown

    stepped = by.op == "name" and claim.points[0].is_sequence(by.text)
    for slip, tags in _cuts(uses, by.text):
        if explains(lambda tag, _: tag[0] in tags):  # noqa: B023
            return (
                LAST_STEP
                if _one_step_alone(claim, by, [uses[k] for k in tags - {"softmax"}])
                else slip
            )
        if stepped and explains(lambda tag, step: tag[0] in tags and tag[1] == step):  # noqa: B023
            return slip
    return None
