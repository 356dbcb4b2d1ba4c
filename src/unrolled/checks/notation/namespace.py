"""Turn definitions into typed quantities, and say which of them a name means at each place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from unrolled.checks.algebra import jacobians, lengths
from unrolled.checks.algebra.lengths import INDEX, Shape, symbol
from unrolled.checks.algebra.shapes import Misfit, is_number, is_vector, said, squeezed
from unrolled.checks.algebra.tree import Input, Node, Quantity, Rule, make, number
from unrolled.checks.notation import indexing
from unrolled.checks.notation.arithmetic import fit
from unrolled.checks.notation.context import CHARITY, Facts, Reading, Role, fitting, mixes
from unrolled.checks.notation.definitions import Definition
from unrolled.checks.notation.reader import Reader, Unsettled
from unrolled.checks.notation.spellings import LOSSES
from unrolled.checks.notation.syntax import Syntax, name
from unrolled.checks.notation.writing import plain, tex, unicode
from unrolled.checks.verdict import Ambiguous

LOSS = "the loss"  # the key of what dW is the gradient of


@dataclass(eq=False)
class Version:
    """A name, from one assignment to the next. A sequence may have several definitions."""

    definitions: list[Definition]
    place: int
    quantity: Quantity
    shape: Shape | None = None
    is_open: bool = False  # whether it is being typed
    is_loose: bool = False  # whether it is a vector that was never said to have one axis
    hint: Shape | None = None

    @property
    def first(self) -> Definition:
        return self.definitions[0]


@dataclass(eq=False)
class Namespace:
    """The forward pass's names or, with a `parent`, those that an answer brings in.

    With `vectors` as "column" or "row", a vector whose shape was a bare n has two axes.
    A definition among the `flipped` takes its second reading. Those that have one are `doubts`.
    """

    definitions: Sequence[Definition]
    facts: Facts
    parent: "Namespace | None" = None
    vectors: str = ""
    flipped: Sequence[Definition] = ()
    doubts: dict[Definition, tuple[Node, Node]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.versions: dict[tuple[str, int], list[Version]] = {}
        self._keys, self._has_guessed = {it.key for it in self.definitions}, False
        for place, it in enumerate(self.definitions):
            versions = self.versions.setdefault((it.key, len(it.steps)), [])
            is_again = versions and any(
                old.steps == it.steps and old.conditions == it.conditions
                for old in versions[-1].definitions
            )
            if not versions or is_again:
                quantity = Quantity(it.key, it.tex, is_alias=it.is_alias, is_own=bool(self.parent))
                versions.append(Version([], place, quantity))
            versions[-1].definitions.append(it)
        self.every = sorted(
            (it for each in self.versions.values() for it in each), key=lambda it: it.place
        )

    def knows(self, key: str) -> bool:
        return key in self._keys or bool(self.parent and self.parent.knows(key))

    def guessed(self) -> None:
        self._has_guessed = True

    def type_all(self) -> None:
        """A recurrence with no first step is typed twice: without itself, to learn its shape."""
        for _ in range(3):
            self._has_guessed = False
            for version in (it for it in self.every if not it.first.is_lazy):
                try:
                    self._type(version)
                except Unsettled:
                    if version.hint is not None or not version.first.steps:
                        raise version.first.refusal("is defined in terms of itself") from None
                    version.hint, self._has_guessed = (), True
            if not self._has_guessed:
                return
            for version in self.every:
                version.hint = version.hint if version.shape is None else version.shape
                version.shape = None

    def _type(self, version: Version) -> Shape:
        if version.shape is not None:
            return version.shape
        if version.is_open:
            if version.hint is None:
                raise Unsettled
            return version.hint
        version.is_open, rules = True, {}
        try:
            # A first step such as h_0 gives the shape that the general step needs.
            for it in sorted(version.definitions, key=lambda it: (not it.declared, it.is_general)):
                rules[it] = self._rule(version, it)
                if version.hint is None and rules[it].body.length is None and it.steps:
                    version.hint = rules[it].body.shape
        except Unsettled:
            if version.hint is None:
                raise
            return version.hint
        finally:
            version.is_open = False
        last = [rule.body for rule in rules.values() if rule.body.length is None] or [number(0)]
        shape = last[-1].shape
        ordered = sorted(rules, key=lambda it: (it.is_general, bool(it.declared)))
        version.quantity.rules = [
            rules[it]._replace(body=_shaped(it, rules[it].body, shape)) for it in ordered
        ]
        version.quantity.by_entries = (
            all(
                it.is_general and not it.declared and not it.letters & self.facts.steps
                for it in ordered
            )
            and is_number(shape)
            and not version.first.implicit
        )
        version.shape = shape
        self._has_guessed |= version.hint not in (None, shape)
        version.is_loose = len(shape) == 1 and any(map(self._is_loose, version.definitions))
        return shape

    def _is_loose(self, definition: Definition) -> bool:
        if definition.declared:
            return definition.declared.is_bare
        mentioned = (
            self.find(it.text, len(it.args), math.inf)
            for it in definition.value
            if it.kind == "name"
        )
        return not definition.value.library or any(it and it[1].is_loose for it in mentioned)

    def _rule(self, version: Version, it: Definition) -> Rule:
        place = self.definitions.index(it)
        bound = dict.fromkeys(sorted(it.letters), self.facts.origin)
        read = Reader(self, it.source, place, bound)
        try:
            head = tuple(read.length(step) for step in it.steps) + tuple(
                symbol(INDEX + k) for k in it.implicit
            )
            body = (
                self._input(it)
                if it.declared
                else self._chosen(version, it, read.readings(it.value))
            )
            tests = [read.node(test, Role.TEST) for test in it.conditions]
        except Misfit as misfit:
            misfit.source = getattr(misfit, "source", it.source)
            raise
        if loose := [index[1:] for index in body.free if index[1:] not in bound]:
            raise it.refusal(
                f"uses the index {loose[0]}, which is neither on its left side nor summed over"
            )
        spans = {}
        for k, index in enumerate(dict.fromkeys(lengths.indices_in(head))):
            ends = {
                test.op: test.args[1].length
                for test in tests
                if test.args[:1] and test.args[0].length == symbol(index)
            }
            span = (
                (ends["at least"], ends["at most"])
                if {"at least", "at most"} <= ends.keys()
                else None
            )
            if it.lengths and not span:
                first = self.facts.origin
                span = first, lengths.at(it.lengths[k], self.facts.sizes) + first - 1
            span = span or indexing.span_of(self.facts, index[1:], [body], self.facts.origin)
            if span is None or None in span:
                raise it.refusal(
                    f"does not say which values {index[1:]} takes. Add “for {index[1:]} = 1..n”"
                )
            spans[index] = span
        if any(
            len(lengths.indices_in(step)) > 1 or lengths.coefficient(step, k) != 1
            for step in head
            for k in lengths.indices_in(step)
        ):
            raise it.refusal("needs a plain index on its left side, such as t or t + 1")
        return Rule(head, spans, body, math.prod(tests[1:], start=tests[0]) if tests else None)

    def _input(self, it: Definition) -> Node:
        assert it.declared
        shape = lengths.at(it.declared.shape, self.facts.sizes)
        if len(shape) == 1 and it.declared.is_bare and self.vectors:
            shape = (*shape, 1) if self.vectors == "column" else (1, *shape)
        given = Input(
            it.declared.kind,
            classes=lengths.at(it.declared.classes, self.facts.sizes),
            origin=it.declared.origin,
        )
        return Node("input", data=given, shape=shape)

    def _chosen(self, version: Version, it: Definition, found: list[Reading]) -> Node:
        """The likeliest reading of a definition, among those of the shape that it should have."""
        wanted = (
            lengths.at(it.expected, self.facts.sizes) if it.expected is not None else version.hint
        )
        if wanted is None and it.key in LOSSES and not self.parent:
            wanted, found = (), [one for one in found if one.cost <= found[0].cost + CHARITY]
        shaped = [
            one
            for one in found
            if wanted is not None and squeezed(one.node.shape) == squeezed(wanted)
        ]
        if it.expected is not None and not shaped and not self._has_guessed:
            raise it.refusal(
                f"is {said(found[0].node.shape)}, but the shapes say that it is "
                f"{said(wanted or ())}"
            )
        best, *others = shaped or found
        if (
            others
            and others[0].cost <= best.cost + CHARITY
            and plain(best.node) != plain(others[0].node)
        ):
            self.doubts[it] = best.node, others[0].node
            if it in self.flipped:
                return others[0].node
            if others[0].cost == best.cost and not self.parent:
                raise it.source.refusal(*it.span, question(*self.doubts[it]), Ambiguous)
        return best.node

    def written(self) -> dict[int, str]:
        """Each definition as it was understood, in LaTeX, by where it starts."""
        found: dict[int, str] = {}
        for version in self.every:
            ordered = sorted(version.definitions, key=lambda it: (it.is_general, bool(it.declared)))
            for it, rule in zip(ordered, version.quantity.rules, strict=False):
                if not (it.is_lazy or it.declared or it.key == LOSS):
                    line = (
                        f"{it.tex.replace('#', ','.join(map(str, rule.head)))} = {tex(rule.body)}"
                    )
                    found[it.span[0]] = (
                        f"{found[it.span[0]]}\n{line}" if it.span[0] in found else line
                    )
        return dict(sorted(found.items()))

    def find(
        self, key: str, count: int, place: float, is_by: bool = False
    ) -> "tuple[Namespace, Version] | None":
        """The latest version before this place or, with definitions in any order, the next."""
        for arity in [*range(min(count, 4), -1, -1), *range(count + 1, 5)]:
            if versions := self.versions.get((key, arity)):
                earlier = [it for it in versions if it.place < place]
                inherited = self.parent and self.parent.find(key, count, math.inf, is_by)
                if inherited and (
                    is_by or not earlier or (arity == 0 < count and inherited[1].first.steps)
                ):
                    return inherited
                if is_by and versions[0].first.declared:
                    return self, versions[0]  # dx is by the input, whatever x is later set to
                return self, earlier[-1] if earlier else versions[0]
        return self.parent.find(key, count, math.inf, is_by) if self.parent else None

    def mention(
        self, read: Reader, syntax: Syntax, parts: tuple[Syntax, ...], in_brackets: bool
    ) -> list[Reading]:
        key = LOSS if syntax.kind == "loss" else syntax.text
        found = self.find(key, len(parts), read.place, read.is_by)
        if found is None:
            read.refuse(syntax, "is a gradient, but the forward pass has no loss")
        home, version = found
        if version.place >= read.place and home is self and version.first.before:
            return read.readings(version.first.before)  # dx, used before it is first assigned
        if version.first.is_alias and parts and self.knows(key + parts[0].text):
            return read.readings(name(key + parts[0].text, *parts[1:]))
        shape, count = home._type(version), len(version.first.steps)
        if key == LOSS and version.quantity.rules[0].body.op == "name":
            return [Reading(0, version.quantity.rules[0].body)]
        is_whole = len(parts) < count or any(part.kind == "slice" for part in parts[:count])
        steps = (
            [self._step(read, version, k, part) for k, part in enumerate(parts[:count])]
            if not is_whole
            else []
        )
        steps += [number(symbol(INDEX + letter), letter) for letter in version.first.implicit]
        node = (
            self._whole(read, syntax, version)
            if is_whole
            else Node("name", tuple(steps), version.quantity, shape)
        )
        node = indexing.padded(read, node, steps) if version.quantity.by_entries else node
        if self.vectors and self.parent and version.is_loose:
            node = fit(node, *((*shape, 1) if self.vectors == "column" else (1, *shape)))
        rest = parts if is_whole else parts[count:]
        pick = indexing.take if in_brackets and syntax.library and rest else indexing.entry
        if (
            rest
            and not in_brackets
            and len(rest) == 1
            and rest[0].text in self.facts.steps
            and version.first.declared
        ) and self.facts.ranges[rest[0].text][1] not in node.shape:
            read.refuse(
                syntax,
                (
                    "has no shape. Among the shapes, write it with its step, as in "
                    f"{key}_{rest[0].text}: n"
                ),
            )
        return [Reading(0, pick(read, node, rest, in_brackets))]

    def _step(self, read: Reader, version: Version, k: int, part: Syntax) -> Node:
        rule = next((it for it in reversed(version.quantity.rules) if it.spans), None)
        index = lengths.indices_in(rule.head[k]) if rule else []
        first, last = rule.spans[index[0]] if rule and index else (1, None)
        node = indexing.place(
            read.copy(is_left=False) if read.is_left and not version.quantity.by_entries else read,
            part,
            last,
        )
        if last is not None and isinstance(first, int):
            indexing.use_as_ids(self.facts, node, last - first + 1, first)
        if (
            node.length is not None
            and not node.free
            and lengths.is_negative(node.length)
            and last is not None
            and part.library
        ):
            return node + (last + 1)  # h[-1]
        return fit(node) if is_number(node.shape) else read.refuse(part, "is not one step")

    def _whole(self, read: Reader, syntax: Syntax, version: Version) -> Node:
        """p, where the forward pass defines each p_i."""
        rule = next((it for it in reversed(version.quantity.rules) if it.spans), None)
        shape = version.shape or ()
        if (
            rule is None
            or len(rule.spans) < len(rule.head)
            or not (
                is_number(shape)
                or shape[:-1] == (1,)
                or not rule.spans.keys() & {INDEX + it for it in self.facts.steps}
            )
        ):
            shown = unicode(version.quantity.tex.replace("#", "t"))
            read.refuse(
                syntax,
                (
                    "has one value at each step: which do you mean? Write it with its step, as "
                    f"in {shown}"
                ),
            )
        letters = [f"{INDEX}{k}" for k in range(len(rule.head))]
        node = Node("name", tuple(number(symbol(it)) for it in letters), version.quantity, shape)
        node = node.reshape(*squeezed(shape)) if is_vector(shape) else node
        for letter, head, (index, span) in reversed(
            [*zip(letters, rule.head, rule.spans.items(), strict=True)]
        ):
            node = jacobians.stacked(
                letter, tuple(lengths.at(head, {index: end}) for end in span), node
            )
        return Node("whole", data=version.quantity, expansion=node)

    def derivative(self, read: Reader, syntax: Syntax) -> list[Reading]:
        top, by = syntax.args
        root = self.parent or self
        if top.kind == "name" and top.text == root.facts.loss and not top.args:
            top = top.new("loss")
        named = read.copy(is_by=True)
        is_of_loss = top.kind == "loss" or (top.text == root.facts.last and not top.args)
        stand_in = (
            is_of_loss and by.kind == "name" and self.find(f"d{by.text}", len(by.args), read.place)
        )
        is_own = self.parent and by.kind == "name" and not root.knows(by.text)
        if is_own and not stand_in:
            read.refuse(
                syntax,
                "is taken by a name that is not in the forward pass. Give it a line of its own",
            )
        other = (
            read.readings(by.new("name", *by.args, text=f"d{by.text}"))
            if stand_in
            and (is_own or (stand_in[1].first.declared and not read.is_left and top.kind == "loss"))
            else []
        )
        if is_own:
            return other
        pairs = mixes([named.readings(top), named.readings(by)])
        try:
            found = fitting((cost, partial(jacobians.derivative, *nodes)) for cost, nodes in pairs)
        except ValueError as error:
            read.refuse(syntax, f"cannot be taken. {str(error)[:-1]}")
        # A gradient that is given from above is meant, until a line has found the total one.
        is_given = other and f"d{by.text}" not in self.facts.claimed
        return (
            [*other, *(Reading(CHARITY, it.node) for it in found)]
            if is_given
            else found + [Reading(CHARITY, it.node) for it in other]
        )


def _shaped(definition: Definition, body: Node, shape: Shape) -> Node:
    """Every step of a sequence has one shape. A first step may be a plain 0."""
    if body.shape == shape:
        return body
    if body.op == "input" and squeezed(body.shape) == squeezed(shape):
        return Node("input", data=body.data, shape=shape)
    if body.length is None and squeezed(body.shape) != squeezed(shape):
        raise definition.refusal(f"is {said(body.shape)}, but its other steps are {said(shape)}")
    return make("stretch", body, data=shape) if body.length is not None else fit(body, *shape)


def question(one: Node, other: Node) -> str:
    return f"this has two readings: do you mean {plain(one)}, or {plain(other)}? Write it as that."
