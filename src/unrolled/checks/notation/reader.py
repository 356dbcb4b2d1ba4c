"""Give a formula its types: from syntax to the readings whose shapes fit, the likeliest first."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NoReturn, Protocol

from unrolled.checks.algebra import lengths
from unrolled.checks.algebra.lengths import INDEX, symbol
from unrolled.checks.algebra.shapes import (
    Misfit,
    broadcast,
    is_number,
    is_vector,
    square,
)
from unrolled.checks.algebra.tree import Node, make, number
from unrolled.checks.notation import arithmetic, calls, indexing
from unrolled.checks.notation.arithmetic import COMPARISONS, body_of, combined
from unrolled.checks.notation.context import (
    CHARITY,
    LESS_LIKELY,
    Facts,
    Reading,
    Role,
    Way,
    fitting,
    mixes,
)
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.syntax import NONE, Syntax


class Unsettled(Exception):
    """A recurrence needs its own shape, which its other terms will have to give."""


class Names(Protocol):
    """See namespace.py."""

    facts: Facts

    def knows(self, key: str) -> bool: ...
    def mention(
        self, reader: "Reader", syntax: Syntax, parts: tuple[Syntax, ...], in_brackets: bool
    ) -> list[Reading]: ...
    def derivative(self, reader: "Reader", syntax: Syntax) -> list[Reading]: ...
    def guessed(self) -> None: ...


class Reader:
    """`place` says which definitions came before. `bound` has the first value of each set index.

    A `strict` reader takes a page of the book, which gets no charity. `is_left` is for a left side.
    """

    def __init__(
        self,
        names: Names,
        source: Source,
        place: float,
        bound: dict[str, int] | None = None,
        strict: bool = False,
        is_left: bool = False,
    ) -> None:
        self.names, self.facts, self.source, self.place = names, names.facts, source, place
        self.bound, self.strict, self.is_left = bound or {}, strict, is_left
        self.values: dict[str, Any] = {}  # the arguments of a function of the reader's own
        self.is_by = False  # whether it reads a half of a derivative
        self._known: dict[tuple[int, Role], tuple[Syntax, list[Reading] | Misfit]] = {}
        self._inner: dict[tuple[str, int], Reader] = {}

    def copy(self, **changes: Any) -> "Reader":
        other = Reader(self.names, self.source, self.place, self.bound, self.strict, self.is_left)
        vars(other).update({"values": self.values} | changes)
        return other

    def with_values(self, values: dict[str, Any]) -> "Reader":
        return self.copy(values=values)

    def inside(self, letter: str, origin: int) -> "Reader":
        if (letter, origin) not in self._inner:
            self._inner[letter, origin] = self.copy(bound=self.bound | {letter: origin})
        return self._inner[letter, origin]

    def refuse(self, syntax: Syntax, why: str) -> NoReturn:
        span = syntax.start, syntax.end
        raise self.source.refusal(*span, f"{self.source.quoted(*span)} {why}.")

    def readings(self, syntax: Syntax, role: Role = Role.VALUE) -> list[Reading]:
        """Never empty: if nothing fits, this raises `Misfit` at the smallest part."""
        if (id(syntax), role) not in self._known:
            self.facts.effort.spend(4)
            found: list[Reading] | Misfit
            try:
                found = getattr(self, f"_{syntax.kind}")(syntax, role)
            except Misfit as misfit:
                if misfit.start < 0:
                    misfit.start, misfit.end = syntax.start, syntax.end
                found = misfit
            self._known[id(syntax), role] = syntax, found
        found = self._known[id(syntax), role][1]
        if isinstance(found, Misfit):
            raise found.with_traceback(None)
        return found

    def node(self, syntax: Syntax, role: Role = Role.VALUE) -> Node:
        return self.readings(syntax, role)[0].node

    def length(self, syntax: Syntax) -> Any:
        length = indexing.length_of(self.node(syntax, Role.COUNT))
        if not isinstance(length, int | lengths.Polynomial):
            self.refuse(syntax, "must be a whole number, or be made of sizes")
        return length

    def _each(self, ways: Any, *parts: Syntax, role: Role = Role.VALUE) -> list[Reading]:
        """`ways` takes one reading of each part, and gives the ways to put them together."""
        found = mixes([self.arrays(part, role) for part in parts])
        return fitting((cost + more, way) for cost, nodes in found for more, way in ways(*nodes))

    def arrays(self, syntax: Syntax, role: Role = Role.VALUE) -> list[Reading]:
        found = self.readings(syntax, role)
        return (
            found
            if body_of(found[0].node).op != "tuple"
            else self.refuse(syntax, "is not one array")
        )

    def _typed(self, syntax: Syntax, role: Role) -> list[Reading]:
        return [Reading(0, syntax.node)]

    def _number(self, syntax: Syntax, role: Role) -> list[Reading]:
        digits, _, exponent = syntax.text.lower().partition("e")
        if len(digits) > 40 or abs(int(exponent[:9] or 0)) > 100:
            self.refuse(syntax, "is too large or too long a number")
        return [
            Reading(
                0, number(self.facts.sizes.get(syntax.text) or Fraction(syntax.text), syntax.text)
            )
        ]

    def _word(self, syntax: Syntax, role: Role) -> list[Reading]:
        if syntax.text not in ("True", "False"):
            self.refuse(syntax, "is not a value")
        return [Reading(0, number(int(syntax.text == "True")))]

    _string = _keyword = _slice = _word

    def _refused(self, syntax: Syntax, role: Role) -> NoReturn:
        self.refuse(syntax, syntax.text)

    def _group(self, syntax: Syntax, role: Role) -> list[Reading]:
        return self.readings(syntax.args[0], role)

    def _name(self, syntax: Syntax, role: Role) -> list[Reading]:
        key, facts = syntax.text, self.facts
        if key in self.values:
            return [Reading(0, indexing.entry(self, self.values[key], syntax.args))]
        is_quantity = self.names.knows(key)
        for meaning in ("quantity",) if syntax.args else role.value:
            if meaning == "quantity" and is_quantity:
                if (
                    role is not Role.COUNT
                    or syntax.args
                    or key in facts.counts
                    or len(key) > 1
                    or (not self.is_left and key not in facts.ranges)
                ):
                    found = self.names.mention(self, syntax, syntax.args, False)
                    is_both = (
                        role is Role.VALUE
                        and key in facts.sizes
                        and not (syntax.args or syntax.library or self.is_by)
                    )
                    return (
                        [*found, Reading(2 * CHARITY, number(facts.sizes[key], key))]
                        if is_both
                        else found
                    )
            elif (
                meaning == "size"
                and key in facts.sizes
                and not (is_quantity and key in facts.counts)
            ):
                return [Reading(0, number(facts.sizes[key], facts.known.sizes.get(key, key)))]
            elif meaning == "index" and key in self.bound:
                break
        if (
            syntax.args
            or (len(key) > 1 and key not in self.bound and not key.islower())
            or key in facts.known.functions
        ):
            self.refuse(syntax, "is neither an input nor defined")
        return [Reading(0, number(symbol(INDEX + key), key if len(key) == 1 else f"\\{key}"))]

    def _add(self, syntax: Syntax, role: Role) -> list[Reading]:
        found: list[Reading] = []
        for term in syntax.args:
            is_subtracted = bool(found) and term.kind == "negate"
            try:
                right = self.arrays(term.args[0] if is_subtracted else term, role)
            except Unsettled:
                self.names.guessed()
                continue
            op = "subtract" if is_subtracted else "add"
            found = combined(self, op, found, right, bool(syntax.library)) if found else right
        if not found:
            raise Unsettled
        return found

    def _negate(self, syntax: Syntax, role: Role) -> list[Reading]:
        return [Reading(cost, -node) for cost, node in self.arrays(syntax.args[0], role)]

    def _product(self, syntax: Syntax, role: Role) -> list[Reading]:
        return arithmetic.product(self, syntax, [self.arrays(it, role) for it in syntax.args])

    def _divide(self, syntax: Syntax, role: Role) -> list[Reading]:
        if syntax.text == "//":
            top, bottom = map(self.length, syntax.args)
            is_known = isinstance(top, int) and isinstance(bottom, int) and bottom
            whole = top // bottom if is_known else lengths.quotient(top, bottom)
            self.facts.wholes.append(whole)
            return (
                [Reading(0, number(whole))]
                if whole is not None
                else self.refuse(syntax, "divides by a sum")
            )
        above, below = (self.arrays(it, role) for it in syntax.args)
        return combined(self, "divide", above, below, bool(syntax.library))

    def _power(self, syntax: Syntax, role: Role) -> list[Reading]:
        bases, exponents = self.arrays(syntax.args[0], role), self.arrays(syntax.args[1], Role.TEST)
        return fitting(
            (cost + more, way)
            for cost, (base, exponent) in mixes([bases, exponents])
            for more, way in arithmetic.power(
                self, syntax, base, exponent, indexing.length_of(exponent)
            )
        )

    def _transpose(self, syntax: Syntax, role: Role) -> list[Reading]:
        is_numpy = syntax.text == ".T" and syntax.library
        return [
            Reading(cost, x.T if is_numpy else make("turn", x))
            for cost, x in self.arrays(syntax.args[0], role)
        ]

    def _either(self, syntax: Syntax, role: Role) -> list[Reading]:
        if syntax.text == "T":  # a number is raised to T, and anything else is transposed
            base = syntax.args[1].args[0]
            is_raised = base.bare.kind == "name" and is_number(self.node(base).shape)
            return self.readings(syntax.args[is_raised], role)
        costs = [CHARITY * int(digit) for digit in syntax.text]
        found, first = [], None
        for option, cost in zip(syntax.args, costs, strict=True):
            try:
                found += [Reading(cost + more, node) for more, node in self.readings(option, role)]
            except Misfit as misfit:
                first = first or misfit
        if first and not found:
            raise first
        return sorted(found, key=lambda it: it.cost)

    def _compare(self, syntax: Syntax, role: Role) -> list[Reading]:
        if syntax.text not in COMPARISONS:
            self.refuse(syntax, "is no condition. Compare by =, ≠, <, ≤, > or ≥")
        op = COMPARISONS[syntax.text]

        def ways(a: Node, b: Node) -> Iterator[Way]:
            if op in ("equal", "unequal"):
                a, b = self._as_labels(a, b), self._as_labels(b, a)
            return arithmetic.entrywise(op, a, b, bool(syntax.library))

        return self._each(ways, *syntax.args, role=Role.COUNT if role is Role.COUNT else Role.TEST)

    def _as_labels(self, a: Node, b: Node) -> Node:
        """What is equal to another thing is a label, and is counted from where the other is."""
        given = body_of(a)
        if (
            given.op == "input"
            and not given.data.kind
            and b.length in (0, 1)
            and self.facts.defining
        ):
            given.data.kind = "binary"
        for counter in (it for it in b if it.op == "arange"):
            indexing.use_as_ids(self.facts, a, counter.data, 0)
        is_behind = indexing.origin_of(self, a) == 0 and indexing.origin_of(self, b) == 1
        return Node("fit", (a,), expansion=a + 1) if is_behind else a

    def _entry(self, syntax: Syntax, role: Role) -> list[Reading]:
        return self._each(
            lambda x: [(0, partial(indexing.entry, self, x, syntax.args[1:]))], syntax.args[0]
        )

    def _index(self, syntax: Syntax, role: Role) -> list[Reading]:
        base, *parts = syntax.args
        while (
            base.kind == "index"
            and all(it.kind in ("name", "add") for it in base.args[1:])
            and base.args[0].text in self.facts.known.stepped
        ):
            base, parts = base.args[0], [*base.args[1:], *parts]  # h[t][i]
        if (
            base.kind == "name"
            and not base.args
            and base.text in self.facts.known.stepped
            and base.text not in self.values
        ):
            return self.names.mention(self, base, tuple(parts), True)
        if (
            base.text in ("max", "min")
            and base.library == "torch"
            and base.args[1:]
            and [it.text for it in parts] == ["0"]
        ):
            return self.readings(base)  # PyTorch gives the values, and then their places
        if (whole := body_of(self.node(base))).op == "tuple":
            return [Reading(0, self._member(whole, syntax))]
        runs = (
            len(parts) == 1
            and parts[0].kind != "slice"
            and any(it.text in self.bound for it in parts[0])
        )
        is_along_row = runs and self.node(base).shape[:1] == (1,)
        pick = indexing.take if syntax.library and not is_along_row else indexing.entry
        return self._each(lambda x: [(0, partial(pick, self, x, tuple(parts), True))], base)

    def _member(self, whole: Node, syntax: Syntax) -> Node:
        (part, *more), count = syntax.args[1:], len(whole.args)
        ends: list[Any] = [
            None if it == NONE else self.length(it)
            for it in (part.args if part.kind == "slice" else [part])
        ]
        if more or not all(isinstance(it, int | None) for it in ends):
            self.refuse(syntax, "must pick by a whole number")
        if part.kind == "slice":
            return Node("tuple", whole.args[slice(*ends)])
        if not -count <= ends[0] < count or syntax.text not in ("", str(count)):
            raise Misfit(f"there are {count} values here")
        return whole.args[ends[0]]

    def _put(self, syntax: Syntax, role: Role) -> list[Reading]:
        old, new, *parts = syntax.args
        return [Reading(0, indexing.put(self, self.node(old), tuple(parts), new, syntax.text))]

    def _shared(self, syntax: Syntax, role: Role) -> list[Reading]:
        """Another name for an array sees a change made in place. A number is never changed so."""
        return self.readings(syntax.args[not self.node(syntax.args[1]).shape])

    def _tuple(self, syntax: Syntax, role: Role) -> list[Reading]:
        return [Reading(0, Node("tuple", tuple(self.node(it, role) for it in syntax.args)))]

    def _list(self, syntax: Syntax, role: Role) -> list[Reading]:
        def ways(*entries: Node) -> Iterator[Way]:
            if syntax.library:
                yield (
                    0,
                    lambda: make(
                        "concatenate", *(it.reshape(1, *it.shape) for it in entries), data=0
                    ),
                )
                return
            yield 0, partial(arithmetic.blocks, [[*entries]])
            if not self.strict:  # [h, x] may join two columns into one
                yield CHARITY, partial(arithmetic.blocks, [[it] for it in entries])

        return self._each(ways, *syntax.args)

    def _rows(self, syntax: Syntax, role: Role) -> list[Reading]:
        def ways(*entries: Node) -> Iterator[Way]:
            left = iter(entries)
            yield (
                0,
                partial(arithmetic.blocks, [[next(left) for _ in row.args] for row in syntax.args]),
            )

        return self._each(ways, *(entry for row in syntax.args for entry in row.args))

    def _ones(self, syntax: Syntax, role: Role) -> list[Reading]:
        sizes = [*map(self.length, syntax.args)] or self.facts.lengths
        made = [
            make("eye", data=n) if syntax.kind == "identity" else make("ones", data=(n,))
            for n in sizes
        ]
        return [
            *(Reading(0, node) for node in made),
            Reading(LESS_LIKELY if not made else CHARITY + 1, number(1)),
        ]

    _identity = _ones

    def _call(self, syntax: Syntax, role: Role) -> list[Reading]:
        if (
            syntax.text == "sum"
            and len(syntax.args) == 1
            and self._loose(self.node(syntax.args[0]))
        ):
            return self._repeat(syntax.new("repeat", syntax.args[0], NONE, NONE, text="sum "), role)
        return calls.read(self, syntax, role if syntax.text in ("max", "min") else Role.VALUE)

    def _slope(self, syntax: Syntax, role: Role) -> list[Reading]:
        """σ'(a): the slope of each output against its own input."""
        (call,) = syntax.args
        if not call.args or call.text in ("softmax", "logsoftmax", "layernorm"):
            self.refuse(syntax, "has a Jacobian, and no one slope. Write it out")
        at = self.node(call.args[0])
        held = Node("held", (at,), shape=at.shape)
        value = self.node(call.put(0, Syntax("typed", node=held)))
        slope = Node("derivative", (value.sum(), held), shape=at.shape)
        return [Reading(0, Node("slope", (value, at), expansion=slope))]

    def _cases(self, syntax: Syntax, role: Role) -> list[Reading]:
        found = number(0)
        for value, test in reversed([*zip(syntax.args[::2], syntax.args[1::2], strict=True)]):
            try:
                yes, holds = self.node(value), self.node(test, Role.TEST)
            except Unsettled:
                self.names.guessed()
                continue
            shape = broadcast(holds.shape, yes.shape, found.shape)
            found = yes if holds.length == 1 else Node("case", (holds, yes, found), shape=shape)
        return [Reading(0, found)]

    def _loose(self, node: Node) -> list[str]:
        return [index[1:] for index in node.free if index[1:] not in self.bound]

    def _repeat(self, syntax: Syntax, role: Role) -> list[Reading]:
        """A bare Σ runs over the indices that nothing else sets, or else over all entries."""
        kind, _, letter = syntax.text.partition(" ")
        term, first, last, *tests = syntax.args
        if not letter:
            for loose in self._loose(self.node(term)):
                term = syntax.new("repeat", term, first, last, text=f"{kind} {loose}")
            if term is syntax.args[0] and kind != "sum":
                self.refuse(syntax, "needs an index")
            return self.readings(
                syntax.new("call", term, text="sum") if term is syntax.args[0] else term
            )
        ends = [None if it == NONE else self.node(it, Role.COUNT) for it in (first, last)]
        lowest = ends[0].length if ends[0] else None
        inner = self.inside(letter, lowest if lowest in (0, 1) else self.facts.origin)
        conditions = [inner.node(test, Role.TEST) for test in tests]
        return fitting(
            (cost, partial(inner.repeated, syntax, kind, letter, node, ends, conditions))
            for cost, node in inner.arrays(term, Role.VALUE)
        )

    def repeated(
        self, syntax: Syntax, kind: str, letter: str, term: Node, ends: list[Any], tests: list[Node]
    ) -> Node:
        if None in ends:
            span = indexing.span_of(self.facts, letter, [term, *tests], self.bound[letter])
            if span is None and ends[1] is None:
                self.refuse(syntax, f"does not say which values {letter} takes. Give its limits")
            ends = [end or number(usual) for end, usual in zip(ends, span or (1, 1), strict=True)]
        for test in (it for part in (term, *tests) for it in part if it.op in ("equal", "unequal")):
            for mine, other in (test.args, test.args[::-1]):
                if (
                    mine.length == symbol(INDEX + letter)
                    and isinstance(ends[0].length, int)
                    and ends[1].length is not None
                ):
                    indexing.use_as_ids(
                        self.facts, other, ends[1].length - ends[0].length + 1, ends[0].length
                    )
        if kind == "product" and not is_vector(term.shape):
            square(term.shape)
        starts, stops = ({it.text for it in end if it.kind == "name"} for end in syntax.args[1:3])
        sizes = self.facts.sizes.keys() - self.bound.keys()
        is_counted = (
            not starts | stops and NONE not in syntax.args[1:3] and ends[0].length > ends[1].length
        )
        is_down = is_counted or bool(
            starts
            and syntax.args[2] != NONE
            and (not stops or (starts <= sizes and not stops & sizes))
            and (starts & sizes or ends[1].length in (0, 1))
        )
        return Node(
            "repeat",
            (term, *ends, *tests),
            (kind, INDEX + letter, is_down and not self.strict),
            term.shape,
        )

    def _derivative(self, syntax: Syntax, role: Role) -> list[Reading]:
        return self.names.derivative(self, syntax)

    def _loss(self, syntax: Syntax, role: Role) -> list[Reading]:
        return self.names.mention(self, syntax, (), False)
