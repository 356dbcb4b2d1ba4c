"""Name the slip in a formula: the first edit that makes it right at every point.

The reader's own names are written out first, so that the slip is found in whichever line it is.
"""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, cast

import numpy as np

from unrolled.checks.algebra.arrays import Missing
from unrolled.checks.algebra.numbers import TooLarge
from unrolled.checks.algebra.operations import OPERATIONS
from unrolled.checks.algebra.shapes import Misfit, squeezed
from unrolled.checks.algebra.tree import Node
from unrolled.checks.answers import edits, index_edits
from unrolled.checks.answers.asked import form, quantities
from unrolled.checks.answers.claim import Claim, NoStep
from unrolled.checks.answers.edits import ONE, Edit, Edits, applied, values
from unrolled.checks.answers.marking import Fault, Marking
from unrolled.checks.answers.routes import lost_route
from unrolled.checks.notation.arithmetic import is_test
from unrolled.checks.notation.context import Role
from unrolled.checks.notation.definitions import Definition, mentions
from unrolled.checks.notation.namespace import LOSS
from unrolled.checks.notation.reader import Unsettled
from unrolled.checks.notation.syntax import Syntax, letters_in, name, numeral
from unrolled.checks.notation.writing import plain
from unrolled.checks.slips import RESHAPED, Slip

_LAYOUT = " Here a gradient is shaped like its variable, and a Jacobian has a row an output."
_STAGE = 30_000  # the effort for each kind of slip
_MOST_PARTS = 300  # of a formula with the reader's own names written out
_FAILS = (Misfit, Missing, NoStep, Unsettled, ValueError)


def slip_of(marking: Marking, fault: Fault) -> tuple[Slip | None, tuple[int, int] | None]:
    """With the place of the part that had to change. Simple slips are tried before deep ones."""
    search, effort = _Search(marking, fault), marking.bench.effort
    used = {it.data for it in fault.claim.nodes if it.op == "name"}
    own = [it for each in marking.names.every if each.quantity in used for it in each.definitions]
    inner = [
        _Search(marking, fault, it) for it in own if it.is_general and it.key in mentions([it])
    ]
    stages = [search.whole, search.local, *(it.local for it in inner[:2]), search.terms]
    stages += [search.steps, search.slopes, search.routes, search.quantities]
    stages += [stage for it in inner[:2] for stage in (it.steps, it.slopes)]
    # Among a few fixed numbers, too many edits would hit the right one by chance.
    is_fixed = not any(it.op == "input" for it in fault.claim.nodes)
    for stage in [search.whole, search.routes] if is_fixed else stages:
        effort.left, at = _STAGE, cast(Any, stage).__self__
        with suppress(TooLarge, Missing, RecursionError):
            for edit in stage():
                if edit.is_seen or (
                    edit.new is not edit.old and at.is_right(applied(at.tree, edit))
                ):
                    effort.left = _STAGE
                    words = (
                        edit.words.format(*map(at.shown, edit.parts)) if edit.parts else edit.words
                    )
                    is_local = edit.old is not search.tree and edit.old.end > edit.old.start
                    return Slip(edit.kind, words), (
                        edit.old.start,
                        edit.old.end,
                    ) if is_local else None
    return None, None


class _Search:
    """In the line that is wrong or, given a `recursion` of the reader's that it uses, in that."""

    def __init__(self, marking: Marking, fault: Fault, recursion: Definition | None = None) -> None:
        self.marking, self.fault, self.claim, self.typed = marking, fault, fault.claim, fault.typed
        self.draft, self.effort = marking.network.draft, marking.bench.effort
        self.tree, self.reader, self.recursion = fault.syntax, fault.typed.reader, recursion
        self._room = _MOST_PARTS
        if recursion:
            bound = self.reader.bound | dict.fromkeys(recursion.letters, 1)
            self.tree, self.reader = recursion.value, self.reader.copy(bound=bound)
        else:
            with suppress(OverflowError):
                self.tree = self._written_out(fault.syntax, fault.line.place, {})
                self.reader = self.reader.copy(place=-1)
        self.left = fault.line.left or self.typed.ask.left  # type: ignore[union-attr]
        self._own = form(self.typed.left)

    def _written_out(self, node: Syntax, place: float, done: dict[Any, Syntax]) -> Syntax:
        """A name that was found to be right is left as the gradient that it is."""
        self._room -= 1
        if self._room < 0:
            raise OverflowError
        names = self.marking.names
        found = (
            names.find(node.text, len(node.args), place)
            if node.kind == "name" and node.text not in self.reader.bound
            else None
        )
        if node.kind == "derivative" or not found or found[0] is not names:
            args = (
                node.args
                if node.kind == "derivative"
                else [self._written_out(it, place, done) for it in node.args]
            )
            return node.having(*args)
        version, it = found[1], found[1].first
        if version.place >= place and it.before:
            return it.before
        if truth := next(
            (
                line.left
                for line in self.marking.sheet.lines
                if line.variable is it and version.quantity in self.marking.working.stands_for
            ),
            None,
        ):
            return truth.new("entry", truth, *node.args) if node.args else truth
        is_recursive = it.steps and any(part.text == it.key for part in it.value)
        if (
            version.definitions[1:]
            or is_recursive
            or len(node.args) < len(it.steps)
            or any(step.kind != "name" for step in it.steps)
        ):
            return node
        if it not in done:
            done[it] = self._written_out(it.value, version.place, done)
        else:
            self._room -= len([*done[it]])
        body = done[it].swap(
            {old: new for old, new in zip(it.steps, node.args, strict=False) if old != new}
        )
        rest = node.args[len(it.steps) :]
        return node.new("entry", body, *rest) if rest else node.new("group", body)

    def node(self, syntax: Syntax, role: Role = Role.VALUE) -> Node | None:
        try:
            return self.reader.node(syntax, role)
        except _FAILS:
            self.effort.spend(0)
            return None

    def read(self, tree: Syntax) -> Node | None:
        self.effort.spend(6)
        try:
            if self.recursion:
                return self.marking.with_value(self.recursion, tree, self.fault)
            return next(
                (it.node for it in self.marking.readings(self.typed, tree, self.reader)), None
            )
        except _FAILS:
            self.effort.spend(0)
            return None

    def is_right(self, tree: Syntax) -> bool:
        node = self.read(tree)
        return (
            node is not None
            and self.claim.is_right(node)
            and all(form(it) != self._own for it in quantities(node))
        )

    def shown(self, part: Syntax) -> str:
        node = self.node(
            part,
            Role.COUNT
            if part.kind in ("name", "add") and part.text in letters_in(self.tree)
            else Role.VALUE,
        )
        return plain(node) if node else self.marking.sheet.source.quoted(part.start, part.end)

    def _found(self, slip: Slip) -> Edit:
        """A slip that was seen in another way than by undoing it."""
        return Edit(*slip, self.tree, self.tree, is_seen=True)

    def whole(self) -> Edits:
        tree = self.tree
        for is_turned in (False, True):
            candidate = edits.turned(tree) if is_turned else tree
            for factor, text in [(ONE, "")] * is_turned + [
                (ONE.new("negate", ONE), "-1"),
                *self._constants(candidate, candidate),
            ]:
                said = ["is transposed"] * is_turned
                said += (
                    []
                    if not text
                    else [
                        "has the wrong sign"
                        if text == "-1"
                        else f"is the right one times a constant factor of {text}"
                    ]
                )
                kind = "transpose" if is_turned else "sign" if text == "-1" else "factor"
                words = f"Your answer {' and '.join(said)}." + _LAYOUT * (said == ["is transposed"])
                yield Edit(kind, words, tree, edits.divided(candidate, factor))
        mine = self.node(tree)
        if (
            mine
            and mine.shape != self.typed.left.shape
            and math.prod(mine.shape) == math.prod(self.typed.left.shape)
        ):
            yield Edit(*RESHAPED, tree, Syntax("typed", node=mine.reshape(*self.typed.left.shape)))

    def _constants(self, tree: Syntax, part: Syntax) -> Iterator[tuple[Syntax, str]]:
        """The number, size or root of one by which this part of the formula seems too large."""
        whole = self.read(tree)
        rest = (
            whole
            and part is not tree
            and self.read(applied(tree, Edit("", "", part, edits.scaled(part, numeral(0)))))
        )
        if whole is None or rest is None:
            return
        ratios = []
        try:
            for point in self.claim.points[:2]:
                case = max(
                    itertools.islice(self.claim.cases(point, whole), 6),
                    key=lambda it: it.gaps[:12].max(),
                )
                others = point.value(rest, case.bound).array if rest else 0
                mine, true = (
                    np.broadcast_to(it - others, (*case.true.shape[:-1], len(case.holds)))[
                        ..., case.holds
                    ][..., :12].ravel()
                    for it in (case.mine, case.true)
                )
                k = abs(true).argmax() if true.size else None
                if (
                    k is None
                    or len(np.unique(abs(true[abs(true) > 1e-9]).round(9))) < 2
                    or not np.allclose(mine * true[k], true * mine[k], 1e-6, 1e-12)
                ):
                    return  # one number is a multiple of any other
                ratios.append((mine[k] / true[k], point.sizes | self.marking.network.pinned))
        except _FAILS:
            self.effort.spend(0)
            return
        ratio, sizes = ratios[0]
        plain_units = [(name(key), n) for key, n in sizes.items() if n > 1]
        units = [(ONE, 1.0), *plain_units, (Syntax("call", (numeral(2),), "log"), math.log(2))]
        units += [
            (Syntax("call", (it,), "sqrt"), n**0.5) for it, n in [*plain_units, (numeral(2), 2)]
        ]
        for count in (2, 3):
            units += [
                (
                    Syntax("product", tuple(it for it, _ in some), " " * (count - 1)),
                    math.prod(n for _, n in some),
                )
                for some in itertools.combinations_with_replacement(plain_units, count)
            ]
        units += [
            (Syntax("divide", (a, b), "/"), m / n)
            for (a, m), (b, n) in itertools.permutations(plain_units, 2)
        ]
        units += [
            (Syntax("divide", (it, edits.plus(it, -1)), "/"), n / (n - 1)) for it, n in plain_units
        ]
        for (unit, n), power in (
            itertools.product(units, (1, -1)) if 1e-9 < abs(ratio) < 1e9 else ()
        ):
            exact = ratio / n**power
            simple = Fraction(exact).limit_denominator(1000 if unit is ONE else 4)
            if (
                simple
                and abs(simple / exact - 1) < 1e-9
                and (unit is not ONE or (power > 0 and abs(simple) != 1))
                and (unit is ONE or abs(simple) <= 4)
            ):
                typed = Syntax("typed", node=self.node(unit, Role.COUNT))
                top, bottom = (
                    [numeral(k)] * (k != 1) + [typed] * (unit is not ONE and power == way)
                    for k, way in ((simple.numerator, 1), (simple.denominator, -1))
                )
                above, below = (
                    Syntax("product", tuple(it), " ") if it[1:] else it[0] if it else ONE
                    for it in (top, bottom)
                )
                factor = above if below is ONE else edits.divided(above, below)
                text = self.shown(factor)
                yield factor, text[1:-1] if below is not ONE else text

    def local(self) -> Edits:
        parts = values(self.tree)
        for edit in (
            edits.repeats,
            edits.signs,
            edits.transposes,
            edits.axes,
            edits.kinds_of_product,
            edits.orders,
        ):
            yield from (it for part in parts for it in edit(part))
        yield from edits.misplaced(self.tree)

    def steps(self) -> Edits:
        facts = self.marking.names.facts
        loose = sorted(
            letters_in(self.tree) - self.reader.bound.keys() - facts.sizes.keys() - facts.counts
        )
        ranges = {
            letter: tuple(numeral(it) if isinstance(it, int) else name(str(it)) for it in span)
            for letter, span in self.draft.ranges.items()
        }
        yield from index_edits.sums(self.tree, loose, ranges) if loose else ()  # type: ignore[arg-type]
        yield from index_edits.indices(self.tree, self.left)
        yield from index_edits.sums(self.tree, (), ranges) if not loose else ()  # type: ignore[arg-type]

    def _steps_in(self) -> list[Syntax]:
        used = (it for node in (*self.left, *self.tree) for it in index_edits.subscripts(node))
        return [*dict.fromkeys(it for it in used if it.kind not in ("slice", "word"))][:5]

    def slopes(self) -> Edits:
        steps, found = self._steps_in(), dict[Any, tuple[str, Syntax]]()
        for it in self.draft.definitions:
            for words, slope in _activations(it.value):
                letter = [name(k) for k in sorted(it.letters)][:1]
                ways = (
                    [
                        slope.swap({letter[0]: step})
                        for step in (*steps, *(edits.plus(s, 1) for s in steps[:1]))
                    ]
                    if letter
                    else [slope]
                )
                entries = [step for step in steps if step.kind == "name"]
                ways += [
                    way.new("entry", way, *some)
                    for way in ways
                    for n in (1, 2)
                    for some in itertools.permutations(entries, n)
                ]
                for way in ways:
                    if (node := self.node(way)) and not set(node.free) - {
                        f"#{k}" for k in self.reader.bound.keys() | {*(s.text for s in steps)}
                    }:
                        found.setdefault(
                            way, (words or f"the slope of {self.shown(slope.args[0].args[0])}", way)
                        )
        for words, slope in found.values():
            yield from edits.slopes(self.tree, words, slope)

    def routes(self) -> Edits:
        mine = self.fault.mine
        with suppress(Missing, NoStep):
            if self.fault.case and mine and (slip := lost_route(self.claim, mine)):
                yield self._found(slip)

    def terms(self) -> Edits:
        parts = values(self.tree)
        for term in (
            term
            for node in parts
            if node.kind == "add" or node.kind == "put"
            for term in edits.operands(node)
        ):
            for factor, text in self._constants(self.tree, term):
                yield Edit(
                    "factor",
                    f"One term of your answer is off by a constant factor of {text}.",
                    term,
                    edits.divided(term, factor),
                )
        for node in (it for it in parts if it.kind == "call" and it.text in ("sum", "mean")):
            other = {"sum": "mean", "mean": "sum"}[node.text]
            yield Edit(
                "factor",
                f"Your answer has a {node.text} where a {other} belongs.",
                node,
                Syntax("call", node.args, other, node.library, form=node.form),
            )

    def quantities(self) -> Edits:
        steps = self._steps_in()
        found = [name(key) for key in self.draft.known.sizes if not key.isdigit()]
        for it in (it for it in self.draft.definitions if it.key != LOSS and not it.is_alias):
            found += [name(it.key, *it.steps)] * (
                not it.letters & {step.text for step in it.steps}
            ) + [name(it.key, step) for step in steps]
            found += [name(it.key, *pair) for pair in itertools.permutations(steps[:3], 2)]
        found = [it for it in dict.fromkeys(found) if self.node(it)]
        defined = [
            it
            for it in found
            if it.text not in self.draft.known.inputs and self.draft.known.is_quantity(it.text)
        ]
        gradients = [Syntax("derivative", (Syntax("loss"), it)) for it in defined]

        def alike(old: Syntax, new: Syntax) -> bool:
            a, b = self.node(old), self.node(new)
            return b is not None and (
                self.fault.is_misshapen or not a or squeezed(a.shape) == squeezed(b.shape)
            )

        masks = [it for it in found if not it.args and is_test(self.reader.node(it))]
        yield from edits.lost_factors(self.tree, masks, entrywise=True)
        yield from edits.names(self.tree, found, alike)
        yield from (it for part in values(self.tree) for it in edits.extra_factors(part))
        pieces = [
            part
            for it in self.draft.definitions
            for part in values(it.value)
            if part.kind in ("group", "call", "compare") and not it.letters and not it.is_lazy
        ]
        factors = found + [it for it in pieces if self.node(it)][:6]
        yield from edits.lost_factors(self.tree, factors, entrywise=True)
        yield from edits.names(self.tree, gradients, alike)
        yield from edits.lost_factors(self.tree, factors, entrywise=False)
        right, mine = self.typed.ask and self.typed.ask.right, self.fault.mine
        if right and mine and self.fault.case:
            same = Claim(self.claim.bench, mine, self.claim.conditions, None, False)
            for edit in (it for part in values(right) for it in edits.lost_parts(part)):
                if (node := self.read(applied(right, edit))) and same.is_right(node):
                    yield self._found(Slip(edit.kind, edit.words))


def _activations(value: Syntax) -> Iterator[tuple[str, Syntax]]:
    """Each activation of a definition, with its slope; even one written as log(1 + exp(a))."""
    for node in values(value):
        function = (
            {"max": "maximum", "bars": "abs"}.get(node.text, node.text.partition(" ")[0])
            if node.kind == "call"
            else ""
        )
        if function in OPERATIONS and (words := OPERATIONS[function].activation):
            first = sorted(node.args, key=lambda arg: arg.kind == "number")
            yield (
                f"the slope of {words.format(data=node.text[4:].lstrip(chr(92)))}",
                node.new("slope", node.having(*first) if function == "maximum" else node),
            )
            continue
        read = {it for it in values(node) if it.kind == "name"}
        is_curved = (node is value and node.kind in ("divide", "power")) or function in (
            "own",
            "log",
            "exp",
            "where",
        )
        if (
            is_curved
            and len(read) == 1
            and not any(it.text in ("sum", "mean") or it.kind == "repeat" for it in values(node))
        ):
            yield (
                "",
                node.new(
                    "derivative", Syntax("call", (node,), "sum", "python", form="library"), *read
                ),
            )
