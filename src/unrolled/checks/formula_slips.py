"""Name the slip in a formula: the first one whose undoing makes it right at every point."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from unrolled.checks import tree_slips as edits
from unrolled.checks.asked import spelled_out
from unrolled.checks.claim import Claim
from unrolled.checks.readings import turned
from unrolled.checks.routes import lost_route
from unrolled.checks.slips import Slip
from unrolled.checks.tape import TooLarge
from unrolled.checks.tree import (
    Node,
    apply,
    call,
    free_indices,
    name,
    number,
    several,
    subscripts,
    swap,
    values,
    walk,
)
from unrolled.checks.tree_slips import ONE, Edits, everywhere
from unrolled.checks.verdict import Ambiguous, CheckFailed
from unrolled.checks.writing import plain

_LAYOUT = " Here a gradient is shaped like its variable, and a Jacobian has a row an output."


def slip_of(
    claim: Claim, readings: list[Node], misfit: Node | None, read: Callable[[Node], list[Node]]
) -> Slip | None:
    """`readings` are the ways to take a wrong formula. Simple slips are tried before deep ones.

    A `misfit` has no reading, so it is mended first and `read` afterwards.
    """
    with suppress(TooLarge, ArithmeticError):
        # Among a few fixed numbers, too many edits would hit the right one by chance.
        fixed = not claim.points[0].inputs
        for search in (_whole, _routes) if fixed else _SEARCHES:
            for slip, mended in itertools.chain(*(search(claim, tree) for tree in readings)):
                if mended is None or claim.is_right(mended):
                    return slip
            for slip, edited in _local(claim, misfit) if misfit and search is _local else ():
                with suppress(Ambiguous):
                    if any(map(claim.is_right, read(edited)[:1])):
                        return slip
    return None


def _whole(claim: Claim, tree: Node) -> Edits:
    for turn in (False, True):
        candidate = turned(tree) if turn else tree
        factors = [ONE] * turn + [apply("negate", ONE), *_constants(claim, candidate, candidate)]
        for factor in factors:
            said = ["is transposed"] * turn
            if factor.op == "negate" and factor.args == (ONE,):
                kind, said = "sign", [*said, "has the wrong sign"]
            elif factor != ONE:
                kind = "factor"
                said.append(f"is the right one times a constant factor of {_spoken(factor)}")
            sentence = f"Your answer {' and '.join(said)}." + _LAYOUT * (said == ["is transposed"])
            yield Slip("transpose" if turn else kind, sentence), apply("divide", candidate, factor)


def _spoken(factor: Node) -> str:
    text = plain(factor)
    return text[1:-1] if factor.op == "divide" else text


def _constants(claim: Claim, tree: Node, part: Node) -> Iterator[Node]:
    """The number, size or root of one by which this part of the formula seems too large."""
    try:
        cases = [case for point in claim.points[:2] for case in claim.cases(point, tree, True)]
        without = swap(tree, {part: edits.scaled(part, number(0))})
        rows = [
            (whole.number - rest.number, true.number - rest.number)
            for case in cases
            if case.mine.shape == case.true.shape
            for whole, true, rest in zip(
                case.mine.flat,
                case.true.flat,
                case.point.of(without, case.bound).flat,
                strict=False,
            )
        ]
    except (CheckFailed, ValueError):
        claim.effort.spend(0)
        return
    rows = [(mine, true) for mine, true in rows if abs(true) > 1e-30 and abs(mine) > 1e-30]
    if len({f"{abs(true):.9e}" for _, true in rows}) < 2:
        return  # one number is a multiple of any other
    ratio = rows[0][0] / rows[0][1]
    sizes = [(name(letter), Decimal(n)) for letter, n in claim.points[0].sizes.items() if n]
    units = [(ONE, Decimal(1)), *sizes, (call("log", number(2)), Decimal(2).ln())]
    units += [(call("sqrt", size), n.sqrt()) for size, n in [*sizes, (number(2), Decimal(2))]]
    units += [
        (apply("multiply", a, b), m * n) for (a, m), (b, n) in itertools.combinations(sizes, 2)
    ]
    for (unit, n), power in itertools.product(units, (1, -1)) if 1e-9 < abs(ratio) < 1e9 else ():
        exact = Fraction(ratio / n**power)
        simple = exact.limit_denominator(1000 if unit == ONE else 4)
        if simple and abs(simple - exact) < 1e-30 and (unit, abs(simple)) != (ONE, 1):
            top, bottom = [number(simple.numerator)], [number(simple.denominator)]
            (top if power > 0 else bottom).append(unit)
            above, below = (_product(side) for side in (top, bottom))
            yield above if below == ONE else apply("divide", above, below)


def _product(factors: list[Node]) -> Node:
    return several("multiply", [factor for factor in factors if factor != ONE] or [ONE])


def _local(claim: Claim, tree: Node) -> Edits:
    for edit in (edits.signs, edits.transposes, edits.dot_products, edits.orders):
        yield from everywhere(tree, edit)
    yield from edits.misplaced(tree)


def _steps(claim: Claim, tree: Node) -> Edits:
    letters = claim.forward.scope.index_letters(tree, claim.left)
    loose = sorted(free_indices(tree, letters) - free_indices(claim.left, letters))
    yield from edits.indices(tree, claim.left, {n.text for n in walk(tree)} & letters)
    yield from edits.sums(tree, loose, claim.forward.ranges)


def _steps_in(claim: Claim, tree: Node) -> list[Node]:
    trees = (spelled_out(claim.forward, claim.left), tree)
    used = [i for each in trees for node in walk(each) for i in subscripts(node) if i.op != "all"]
    return [*dict.fromkeys(used)][:5]


def _slopes(claim: Claim, tree: Node) -> Edits:
    steps = _steps_in(claim, tree)
    later = [apply("add", step, ONE) for step in steps[:1]]
    slopes = [*dict.fromkeys(edits.activations(claim.forward.rules, steps + later or [ONE]))]
    for edit in (edits.lost_slope, edits.wrong_slope):
        for words, slope in slopes:
            if _has_value(claim, tree, slope):
                yield from edit(tree, words, slope)


def _has_value(claim: Claim, tree: Node, node: Node) -> bool:
    letters = claim.forward.scope.index_letters(tree, claim.left)
    for value in (1, 2):
        with suppress(CheckFailed, ValueError):
            return claim.points[0].of(node, dict.fromkeys(letters, value)) is not None
    return False


def _routes(claim: Claim, tree: Node) -> Iterator[tuple[Slip, Node | None]]:
    if tree == claim.mine:
        with suppress(CheckFailed):
            if slip := lost_route(claim):
                yield slip, None
    for term in dict.fromkeys(t for node in values(tree) if node.op == "add" for t in node.args):
        for factor in _constants(claim, tree, term):
            words = f"One term of your answer is off by a constant factor of {_spoken(factor)}."
            yield Slip("factor", words), swap(tree, {term: apply("divide", term, factor)})


def _quantities(claim: Claim, tree: Node) -> Iterator[tuple[Slip, Node | None]]:
    forward, steps = claim.forward, _steps_in(claim, tree)
    found = [*map(name, forward.sizes)]
    for head in forward.rules:
        stepped = [name(head.text, step) for step in steps] if head.args else []
        entries = [name(head.text, step) for step in steps if step.op == "name"]
        found += [head] * (not forward.outline.letter(head)) + stepped + entries
    itself = spelled_out(forward, claim.left)
    found = [q for q in dict.fromkeys(found) if spelled_out(forward, q) != itself]
    found = [q for q in found if _has_value(claim, tree, q)]
    yield from edits.extra_factors(tree)
    for slip, mended in edits.names(tree, found):
        if all(spelled_out(forward, node) != itself for node in values(mended)):
            yield slip, mended
    yield from edits.factors(tree, found)
    if claim.right is not None:
        same = Claim(forward, tree, claim.conditions, tree, None, claim.effort)
        same.points = claim.points
        yield from (
            (s, None) for s, lost in everywhere(claim.right, edits.losses) if same.is_right(lost)
        )


_SEARCHES = (_whole, _local, _steps, _slopes, _routes, _quantities)
