"""The other fair ways to take a text, each of which is tried before a line is called wrong."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from unrolled.checks.algebra.numbers import Effort
from unrolled.checks.algebra.shapes import is_number
from unrolled.checks.algebra.tree import Node, Quantity, below
from unrolled.checks.answers.asked import Ask, derivative_in
from unrolled.checks.answers.marking import Fault, Marking
from unrolled.checks.answers.sheet import Sheet
from unrolled.checks.notation.namespace import question
from unrolled.checks.notation.network import Network
from unrolled.checks.notation.writing import in_words, unicode
from unrolled.checks.verdict import Ambiguous, Unreadable

_TARGETS = {
    "one-hot": "one-hot. Say so among the shapes, as in {}: one-hot K",
    "binary": "0 or 1. Say so among the shapes, as in {}: binary n",
    "signs": "1 or −1. Say so among the shapes, as in {}: ±1 n",
}


def marking_of(
    sheet: Sheet, network: Network, asks: Sequence[Ask], effort: Effort, kinds: Any = None
) -> Marking:
    """In code a bare n has one axis, unless only a column or a row fits."""
    ways = (
        ["", "column", *["row"] * network.has_rows]
        if any(it.is_loose for it in network.names.every)
        else [""]
    )
    markings = (Marking(sheet, network, asks, effort, way, kinds) for way in ways)
    first = next(markings)
    return first if first.fits() else next((it for it in markings if it.fits()), first)


def sizes_written_out(sheet: Sheet, network: Network) -> Iterator[dict[str, int]]:
    """The sizes that were given values, for which a number in the text may stand, as 3 for T."""
    values = sheet.formulas + [it.value for it in network.draft.definitions]
    exponents = {
        id(it.args[1])
        for value in values
        for it in value
        if it.kind == "power" and it.args[1].text == "2"
    }
    numbers = {
        Fraction(it.text)
        for value in values
        for it in value
        if it.kind == "number" and id(it) not in exponents
    } - {0, 1}
    given = {
        key: n
        for key, n in network.draft.sizes.items()
        if isinstance(n, int) and key not in network.pinned
    }

    def is_near(x: Fraction, key: str, n: int) -> bool:
        x = max(x, 1 / x)
        return (
            str(x) != key
            and n > 0
            and (
                abs(x - n) <= (n > 2)
                or (x > 2 and n % x == 0)
                or abs(x * x / n - 1) < 1e-3
                or abs(x / n - round(x / n)) < 1e-3 * (x > n)
            )
        )

    related = {key: n for key, n in given.items() if any(is_near(x, key, n) for x in numbers)}
    dividing = {
        it.text
        for value in values
        for part in value
        if part.kind == "divide"
        for it in part.args[1]
    }
    related |= {key: n for key, n in given.items() if n == 1 or (n <= 12 and key in dividing)} | (
        {key: n for key, n in given.items() if key.isdigit()}
        if any(map(str.isdigit, related))
        else {}
    )
    apart = {
        key: n for n, key in {n: key for key, n in related.items()}.items()
    }  # no two made equal
    ways = [{key: n} for key, n in related.items() if not key.isdigit()][:3] + [apart] * bool(apart)
    yield from (network.pinned | way for k, way in enumerate(ways) if way not in ways[:k])


def ask_if_in_doubt(marking: Marking, fault: Fault, effort: Effort) -> None:
    sheet, network = marking.sheet, marking.network

    def is_right(flipped: Any = (), kinds: Any = None) -> bool:
        with suppress(Unreadable):
            other = Network(network.draft, network.pinned, flipped) if flipped else network
            return marking_of(sheet, other, (), effort, kinds).run() is None
        return False

    doubts = network.names.doubts
    for flipped in [[it] for it in doubts][:4] + [[*doubts]] * (len(doubts) > 1):
        if is_right(flipped):
            raise flipped[0].source.refusal(
                *flipped[0].span, question(*doubts[flipped[0]]), Ambiguous
            )
    for quantity, kinds in _targets(network, fault.typed.left):
        for kind in (it for it in kinds if is_right(kinds={quantity: it})):
            shown = unicode(quantity.tex.replace("#", "t"))
            first = next(it.first for it in network.names.every if it.quantity is quantity)
            words = f"your answer is right only if the target {shown} is {_TARGETS[kind]}."
            raise first.source.refusal(*first.span, words.replace("{}", shown))
    given = {
        it.text
        for line in sheet.lines
        for member in line.members
        for it in member
        if it.kind == "derivative" and it.text
    }
    if (
        not network.draft.is_stated
        and len(given) > 1
        and network.draft.last
        and f"d{network.draft.last.key}" in given
        and not fault.is_misshapen
        and _uses_both(fault, network)
    ):
        words = (
            f"the forward pass has no loss, so {in_words(sorted(given))} were taken as total "
            "gradients. If each comes from above, list them among the shapes. Otherwise define L."
        )
        raise sheet.source.refusal(*fault.line.span, words)


def _uses_both(fault: Fault, network: Network) -> bool:
    """Whether it adds the gradient of the last quantity to that of one which leads to it."""
    sums = (it for it in fault.syntax if it.kind == "add")
    last = f"d{network.draft.last.key}"  # type: ignore[union-attr]
    return any(
        any(term.kind == "derivative" and term.text not in ("", last) for term in it.args)
        and any(part.text == last for part in it)
        for it in sums
    )


def _targets(network: Network, left: Node) -> Iterator[tuple[Quantity, list[str]]]:
    """The inputs that only a loss reads, which may be labels though the shapes do not say so."""
    if not (found := derivative_in(left)):
        return
    by = {it.data for it in found if it.op == "name"}
    rules = [rule.body for it in network.names.every for rule in it.quantity.rules]
    for body in (it for it in rules if is_number(it.shape)):
        ops = {it.op for it in body}
        if ops & {
            "log",
            "logsoftmax",
            "logsumexp",
            "maximum",
            "relu",
            "softplus",
            "log1p",
            "logsigmoid",
        }:
            for node in below(body, lambda it: it.args):
                is_free = (
                    node.op == "name"
                    and node.data.input
                    and node.data.input.kind in ("", "ids")
                    and node.data.input.classes is None
                    and node.data not in by
                )
                if (
                    is_free
                    and sum(any(it.data is node.data for it in other) for other in rules) == 1
                ):
                    by.add(node.data)
                    yield node.data, [*_TARGETS][is_number(node.shape) :]
