"""What an exercise asks for, and whether a true answer has been worked out that far."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from unrolled.checks.algebra import lengths
from unrolled.checks.algebra.arrays import Missing
from unrolled.checks.algebra.lengths import Values, symbol
from unrolled.checks.algebra.point import Point
from unrolled.checks.algebra.tape import Value, ancestors
from unrolled.checks.algebra.tree import Node, Quantity, below
from unrolled.checks.answers.claim import Claim
from unrolled.checks.notation.namespace import LOSS
from unrolled.checks.notation.syntax import Syntax
from unrolled.checks.notation.writing import in_words, plain

Kind = tuple[str, ...]  # a name, or the two names of a derivative; each without its steps
_UNSEEN = ("fit", "padded", "stretch")


class Ask(NamedTuple):
    """One line of an exercise, as its page has it."""

    left: Syntax
    conditions: tuple[Syntax, ...] = ()
    right: Syntax | None = None  # the book's answer
    may_use: tuple[Syntax, ...] | None = None  # None: all but the unworked


def _definition(name: Node) -> tuple[Node, dict[str, Any]] | None:
    """A name's definition, and what its indices are at this mention."""
    for rule in name.data.rules:
        steps = [step.length for step in name.args]
        pairs = [
            (lengths.indices_in(head), head, step)
            for head, step in zip(rule.head, steps, strict=True)
        ]
        if None not in steps and all(indices or head == step for indices, head, step in pairs):
            return rule.body, {at[0]: step - head + symbol(at[0]) for at, head, step in pairs if at}
    return None


def form(node: Node, indices: Mapping[str, Any] | None = None) -> Any:
    """What a formula says, however it was spelled: δ_{t+1-1} and ∂L/∂a_t have the same form."""
    indices = indices or {}
    if node.length is not None:
        return lengths.at(node.length, indices)
    if node.op in _UNSEEN:
        return form(node.args[0], indices)
    if node.op == "name" and (found := _definition(node)) and found[0].op == "partial":
        return form(
            found[0], {index: lengths.at(step, indices) for index, step in found[1].items()}
        )
    data = node.data.key if node.op in ("name", "whole") else node.data if node.op != "take" else ()
    op = "times" if node.op in ("matmul", "dot") else node.op
    return (op, data, *(form(arg, indices) for arg in node.args))


def renaming(one: Node, other: Node) -> dict[str, str] | None:
    """How to change the index letters of one quantity to get the other, if they are the same."""
    mine, theirs = ([*dict.fromkeys(lengths.indices_in(form(it)))] for it in (one, other))
    changed = lengths.at(form(one), {a: symbol(b) for a, b in zip(mine, theirs, strict=False)})
    is_same = len(mine) == len(theirs) and changed == form(other)
    return {a[1:]: b[1:] for a, b in zip(mine, theirs, strict=True)} if is_same else None


def derivative_in(node: Node) -> Node | None:
    """The derivative that a node is, or that a name such as δ_t stands for."""
    while node.op in (*_UNSEEN, "take", "turn"):
        node = node.args[0]
    bodies = [rule.body for rule in node.data.rules] if node.op in ("name", "whole") else [node]
    return next((body for body in bodies if body.op == "partial"), None)


def kind_of(node: Node) -> Kind:
    def stem(part: Node) -> str:
        named = next((it for it in part if it.op in ("name", "whole")), None)
        return "ℓ" if part.op == "loss" or named is None else named.data.key

    found = derivative_in(node)
    return tuple(map(stem, found.args)) if found else (stem(node),)


def quantities(node: Node) -> Iterator[Node]:
    """The names and derivatives that a formula is written in, and not their indices."""

    def parts(it: Node) -> Any:
        return () if it.op in ("partial", "name") else it.args[:1] if it.op == "take" else it.args

    return (it for it in below(node, parts) if it.op in ("partial", "name", "whole"))


def _derivatives(
    point: Point, node: Node, bound: Values, known: Any
) -> Iterator[tuple[Node, Value | None, Value]]:
    """What a formula reads at these indices: each name's value, and each derivative's two."""
    point.numbers.effort.spend(1)
    if node.op == "partial":
        for inner in below(node.expansion, lambda it: () if it.op == "derivative" else it.args):  # type: ignore[arg-type]
            if inner.op == "derivative" and set(inner.free) <= bound.keys():
                top = point.value(inner.args[0], bound)
                while top.op in ("route", "reshape") and isinstance(top.data, tuple):
                    top = top.args[0]
                yield node, top, point.by(inner, bound)
    elif node.op == "name":
        member = point.member_of(node, bound)
        rule, steps = point.rule_for(member)
        if rule.body.op == "partial":
            yield from ((node, *it[1:]) for it in _derivatives(point, rule.body, steps, known))
        elif member[0].is_own and member not in known:
            known.add(member)
            yield from _derivatives(point, rule.body, steps, known)
        else:
            yield node, None, point.member(member)
    else:
        for term in point.terms(node, bound) if node.op == "repeat" else [bound]:
            for arg in node.args[: 1 if node.op in ("repeat", "take") else None]:
                with suppress(Missing):
                    yield from _derivatives(point, arg, term, known)


class Working:
    """What the lines so far have worked out."""

    def __init__(self, losses: set[str]) -> None:
        self.losses = losses | {"ℓ", LOSS}
        self.steps: dict[Kind, Node] = {}
        self.stands_for: dict[Quantity, Node] = {}  # such as the reader's dz, for ∂L/∂z

    def note(self, left: Node, mine: Node) -> None:
        self.steps[kind_of(left)] = mine

    def circle(self, claim: Claim, mine: Node) -> str:
        """A sentence, if the answer needs the left side, or a gradient that comes from it."""
        point, left = claim.points[0], claim.left
        if left.op in ("times", "matmul", "add") and form(left) in map(form, mine):
            return f"It has {plain(left)} on both sides. Write it in other quantities."
        if derivative_in(left) is None and kind_of(left) not in map(
            kind_of, self._spelled_out(mine)
        ):
            return ""
        for case in [*claim.cases(point, mine)][:12]:
            own = next(_derivatives(point, left, case.bound, set()), None)
            if own is None or (own[1] is None and left.op != "name"):
                continue
            earlier = {*ancestors(own[2])} if own[1] else set()
            for node, top, by in _derivatives(point, mine, case.bound, set()):
                if (
                    top is own[1]
                    and by is own[2]
                    and (left.op != "take" or form(node) == form(left.args[0]))
                ):
                    is_entry = (found := derivative_in(left)) and any(
                        it.op == "take" for it in found.args
                    )
                    if not is_entry or form(node) == form(left):
                        return f"It has {plain(left)} on both sides. Write it in other quantities."
                elif top and top is own[1] and by in earlier and kind_of(node) not in self.steps:
                    return (
                        f"It uses {plain(node)}, which is itself found from {plain(left)}. Start "
                        "from the gradients that come after."
                    )
        return ""

    def _spelled_out(self, mine: Node) -> Iterator[Node]:
        def parts(it: Node) -> Any:
            return (
                [rule.body for rule in it.data.rules]
                if it.op == "name" and it.data.is_own
                else ()
                if it.op == "partial"
                else it.args
            )

        return (it for it in below(mine, parts) if it.op in ("name", "partial"))

    def left_to_do(
        self, claim: Claim, mine: Node, right: Node | None, may_use: Sequence[Node] | None
    ) -> str:
        """A sentence on what a true line still lacks, or "". `right` is the book's own answer."""
        left = claim.left
        if (circle := self.circle(claim, mine)) and not (
            right and "both sides" not in circle and self.circle(claim, right)
        ):
            return circle
        found = _definition(left) if left.op == "name" else None
        if may_use is None and found and form(*found) == form(mine) != (right and form(right)):
            return f"It only restates the definition of {plain(left)}."
        listed = [*(may_use if may_use is not None else quantities(right) if right else ())]
        allowed, own = {kind_of(node) for node in listed}, kind_of(left)

        def is_allowed(kind: Kind) -> bool:
            if kind in allowed or may_use is not None:
                return kind in allowed
            if right is not None:
                return len(kind) == 1 and kind != own
            return (
                len(kind) == 1
                or kind[0] in self.losses
                or kind[0] == own[0]
                or (kind[1:] == own[1:] and own[0] not in self.losses)
            )

        if not (extra := dict.fromkeys(map(plain, self._beyond(mine, is_allowed, set())))):
            return ""
        if right is None and may_use is None:
            return (
                f"It still holds {in_words([*extra])}. Put in what "
                f"{'they are' if len(extra) > 1 else 'it is'}."
            )
        wanted = [node for node in listed if len(kind_of(node)) > 1 or len(listed) < 9]
        rest = ["the values of the forward pass"] * (len(wanted) < len(listed) or may_use is None)
        return (
            f"It still holds {in_words([*extra])}, and may use only "
            f"{in_words([*dict.fromkeys(map(plain, wanted)), *rest])}."
        )

    def _beyond(self, tree: Node, is_allowed: Any, seen: set[Any]) -> Iterator[Node]:
        for node in quantities(tree):
            is_own = node.op != "partial" and node.data.is_own and derivative_in(node) is None
            kind = kind_of(self.stands_for.get(node.data, node) if is_own else node)
            if is_allowed(kind) and (not is_own or node.data in self.stands_for):
                continue
            earlier = (
                [rule.body for rule in node.data.rules]
                if is_own
                else [*filter(None, [self.steps.get(kind)])]
            )
            mark = node.data if is_own else kind
            if not earlier or (mark in seen and not is_own):
                yield node
            elif mark not in seen:
                seen.update([mark] * is_own)  # a name of the reader's own is looked into once
                for body in earlier:
                    yield from self._beyond(body, is_allowed, seen if is_own else seen | {mark})
