"""What a formula means: a matrix of scalars, be they symbols or numbers."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from typing import Generic, TypeVar

import numpy as np

from unrolled.checks import matrices, operations
from unrolled.checks.matrices import COMPARISONS, Matrix, Scalars, each, is_vector, matrix
from unrolled.checks.tree import EACH, REPEATS, Node, name, subscripts, walk
from unrolled.checks.verdict import CheckFailed
from unrolled.checks.writing import plain, raised_step

Bound = Mapping[str, int]  # the present value of each index
Rules = Mapping[Node, Node]  # each name's definition or, for an input, its kind and shape
Ranges = Mapping[str, tuple[Node, Node] | None]  # None: as far as the entries that it picks go
S = TypeVar("S", bound=Scalars)


class NoSuchStep(CheckFailed):
    """A formula speaks of a step before the first, or after the last."""


class Evaluator(Generic[S]):
    """The quantities of a forward pass at fixed sizes, each built when it is first mentioned."""

    def __init__(self, sizes: Mapping[str, int], ranges: Ranges, rules: Rules, scalars: S) -> None:
        self.sizes, self.ranges, self.rules, self.scalars = sizes, ranges, rules, scalars
        self.inputs: dict[tuple[str, int | None], Matrix] = {}
        self._built: dict[tuple[str, int | None], Matrix | None] = {}
        self._known: dict[tuple[Node, tuple[tuple[str, int], ...]], Matrix] = {}
        self._spans: dict[tuple[str, tuple[Node, ...]], range] = {}
        self._heads: dict[str, list[Node]] = {}
        for head in sorted(rules, key=lambda h: (bool(self.letter(h)), rules[h].op == "input")):
            self._heads.setdefault(head.text, []).append(head)

    def letter(self, head: Node) -> str:
        """The index that the left side of a rule runs over, as t for h_{t+1}; or ""."""
        found = (node.text for arg in head.args[:1] for node in walk(arg))
        return next((text for text in found if text in self.ranges), "")

    def is_sequence(self, text: str) -> bool:
        return any(len(head.args) == 1 for head in self._heads.get(text, ()))

    def range_of(self, index: str, *where: Node) -> range:
        """An index that picks entries runs over them all, whichever size it was declared with."""
        if (index, where) not in self._spans:
            declared = self.ranges.get(index)
            whole = declared is None or (declared[0].text == "1" and declared[1].text in self.sizes)
            uses = (use for tree in where for use in self._uses(index, tree)) if whole else ()
            found = dict(reversed(list(uses)))
            if "entries" in found or (found and not declared):
                span = found.get("entries") or found["steps"]
            elif declared:
                span = range(self.integer(declared[0], {}), self.integer(declared[1], {}) + 1)
            else:
                raise ValueError(f"Say which values {index} takes.")
            self.scalars.spend(len(span))
            self._spans[index, where] = span
        return self._spans[index, where]

    def _uses(self, index: str, node: Node) -> Iterator[tuple[str, range]]:
        if node.op in REPEATS and node.text == index:
            return
        picks = subscripts(node)
        stepped = node.op == "name" and self.is_sequence(node.text)
        with suppress(CheckFailed):
            if stepped and picks and name(index) in walk(picks[0]):
                steps = self.steps(node.text)
                entrywise = any(
                    self.ranges.get(self.letter(h), 1) is None for h in self._heads[node.text]
                )
                yield "entries" if entrywise else "steps", range(max(1, steps[0]), steps[-1] + 1)
            if name(index) in picks[stepped:]:
                holder = self._holder(node)
                axis = picks[stepped:].index(name(index))
                lone = len(picks[stepped:]) == 1 and is_vector(holder)
                yield "entries", range(1, 1 + (holder.size if lone else holder.shape[min(axis, 1)]))
        for arg in node.args:
            yield from self._uses(index, arg)

    def _holder(self, node: Node) -> Matrix:
        """Something of the shape that these subscripts pick from."""
        if node.op == "entry":
            letters = {n.text for n in walk(node) if n.op == "name"} - {*self._heads, *self.sizes}
            for value in (1, 2):
                with suppress(NoSuchStep):
                    return self.of(node.args[0], dict.fromkeys(letters, value))
            raise CheckFailed("its entries cannot be counted")
        if not self.is_sequence(node.text):
            return self._quantity(node.text, None)
        fixed = node.args[0].op == "number"
        steps = [self.integer(node.args[0], {})] if fixed else self.steps(node.text)
        ready = [step for step in steps if self._built.get((node.text, step), 0) is not None]
        return self._quantity(node.text, (ready or steps)[0])

    def steps(self, text: str) -> list[int]:
        """Every step that a sequence has."""
        heads = [head for head in self._heads[text] if len(head.args) == 1]
        return sorted({self.integer(h.args[0], b) for h in heads for b in self._bounds(h)})

    def _bounds(self, head: Node) -> list[Bound]:
        index = self.letter(head)
        where = [] if self.ranges.get(index) else [self.rules[head]]
        return [{index: n} for n in self.range_of(index, *where)] if index else [{}]

    def rests_on_inputs(self, tree: Node) -> bool:
        """Whether a formula, or a definition behind it, mentions an input."""
        waiting, seen = [tree], set()
        while waiting:
            node = waiting.pop()
            if node.op == "input":
                return True
            waiting += node.args
            if node.op == "name" and node.text not in seen:
                seen.add(node.text)
                waiting += self._rules_in_use(node.text)
        return False

    def _rules_in_use(self, text: str) -> Iterator[Node]:
        """The rule for x_t is out of use once x_1, x_2, … each have their own."""
        for head in self._heads.get(text, ()):
            stepped = len(head.args) == 1 and self.letter(head)
            if not stepped or any(self._rule(text, n)[0] == head for n in self.steps(text)):
                yield self.rules[head]

    def integer(self, node: Node, bound: Bound) -> int:
        if node.op == "name" and node.text in bound and not node.args:
            return bound[node.text]
        value = self.of(node, bound)
        whole = self.scalars.whole(value[0, 0]) if value.size == 1 else None
        if whole is None:
            raise CheckFailed("an index must be a whole number")
        return whole

    def of(self, node: Node, bound: Bound) -> Matrix:
        key = node, tuple(bound.items())
        self.scalars.spend(3)
        if (value := self._known.get(key)) is None:
            value = self._known[key] = self._work_out(node, bound)
            self.scalars.spend(10 + value.size * (40 if node.op == "power" else len(node.args)))
        return value

    def _work_out(self, node: Node, bound: Bound) -> Matrix:
        s = self.scalars
        match node.op:
            case "number":
                return matrix([s.number(node.text)])
            case "name":
                return self._name(node, bound)
            case "entry":
                return self._entry(self.of(node.args[0], bound), node.args[1:], bound)
            case "sum" | "product" | "greatest":
                return self._repeat(node, bound)
            case "condition":
                return self._condition(node, bound)
            case "cases":
                return self._cases(node.args, bound)
            case "pull":  # a gradient times a Jacobian, of however many axes
                upstream, (top, by) = node.args[0], node.args[1].args
                held = operations.evaluate(s, "stop", self.of(upstream, bound))
                total = matrices.hadamard(s, held, self.of(top, bound)).sum(keepdims=True)
                return self.derivative(total, self.of(by, bound))
            case "hadamard":
                self._refuse_two_readings(node, bound)
            case "derivative" if node.args[1].op == "name" and node.args[1].text not in self._heads:
                raise ValueError(f"{plain(node.args[1])} is neither an input nor defined.")
            case "refused":
                raise ValueError(node.text)
        operands = [self.of(arg, bound) for arg in node.args]
        match node.op:
            case "call":
                return operations.evaluate(s, node.text, *operands)
            case "slope":
                return self._slope(node.text, operands)
            case "derivative":
                return self.derivative(*operands)
            case op if node.text == EACH:
                return reduce(lambda a, b: each(matrices.ENTRYWISE[op], a, b), operands)
            case op if op in matrices.OPERATIONS:
                return matrices.OPERATIONS[op](s, *operands)
        raise ValueError("An index or a limit may hold only whole numbers, added or multiplied.")

    def _refuse_two_readings(self, node: Node, bound: Bound) -> None:
        for product in (arg for arg in node.args if arg.op == "multiply"):
            if sum(self.of(factor, bound).size > 1 for factor in product.args) > 1:
                raise ValueError("A b ⊙ c has two readings: add parentheses.")

    def _name(self, node: Node, bound: Bound) -> Matrix:
        text, indices = node.text, node.args
        if not indices and (text in bound or text in self.sizes):
            return matrix([self.scalars.number(bound[text] if text in bound else self.sizes[text])])
        if indices and self.is_sequence(text):
            member = self._quantity(text, self.integer(indices[0], bound))
            return self._entry(member, indices[1:], bound)
        return self._entry(self._quantity(text, None), indices, bound)

    def _rule(self, text: str, step: int | None) -> tuple[Node, Bound]:
        """The rule for a name, or for one step of it: h_0 has its own, or h_t covers it."""
        for head in self._heads[text]:
            if step is None and len(head.args) != 1:
                return head, {}
            for bound in self._bounds(head) if step is not None and len(head.args) == 1 else ():
                if self.integer(head.args[0], bound) == step:
                    return head, bound
        raise NoSuchStep(f"there is no {label(text, step)}")

    def _quantity(self, text: str, step: int | None) -> Matrix:
        if text not in self._heads:
            raise ValueError(f"{plain(name(text))} is neither an input nor defined.")
        if (text, step) not in self._built:
            if step is None and all(len(head.args) == 1 for head in self._heads[text]):
                return self._stacked(text)
            head, bound = self._rule(text, step)
            self._built[text, step] = None
            try:
                if (rule := self.rules[head]).op == "input":
                    value = self.inputs[text, step] = self._input(label(text, step), rule)
                else:
                    value = each(lambda e: self.scalars.wire(text, e), self._defined(head, bound))
            finally:
                del self._built[text, step]
            self._built[text, step] = value
        built = self._built[text, step]
        if built is None:
            raise ValueError(f"{label(text, step)} is defined in terms of itself.")
        return built

    def _stacked(self, text: str) -> Matrix:
        """p, where the forward pass defines each p_i."""
        members = [self._quantity(text, step) for step in self.steps(text) if step > 0]
        if not members or any(len(member) > 1 for member in members):
            raise ValueError(f"{plain(name(text))} has one value at each step: which do you mean?")
        return matrices.OPERATIONS["stack"](self.scalars, *members)

    def _defined(self, head: Node, bound: Bound) -> Matrix:
        if len(head.args) < 2:
            return self.of(self.definition(head, bound), bound)
        letters = [index.text for index in head.args]  # a matrix, defined entry by entry
        rule = self.definition(head, bound)
        spans = [self.range_of(letter, rule) for letter in letters]
        entries = [self.of(rule, b) for b in self.settings(letters, spans)]
        if any(entry.size > 1 for entry in entries):
            raise CheckFailed(f"an entry of {head.text} must be a single number")
        return matrix((entry[0, 0] for entry in entries), *map(len, spans))

    def settings(self, letters: Iterable[str], spans: Iterable[range]) -> Iterator[Bound]:
        for values in itertools.product(*spans):
            self.scalars.spend(10)
            yield dict(zip(letters, values, strict=True))

    def definition(self, head: Node, bound: Bound) -> Node:
        return self.rules[head]

    def _input(self, shown: str, rule: Node) -> Matrix:
        rows, columns, *_ = [*(self.integer(size, {}) for size in rule.args), 1]
        if min(rows, columns) < 1:
            raise CheckFailed(f"{shown} would have no entries")
        width = columns if columns > 1 else rows  # each row of a matrix is a distribution
        starts = range(0, rows * columns, width)
        parts = (self.scalars.inputs(shown, range(k, k + width), rule.text) for k in starts)
        return matrix(itertools.chain.from_iterable(parts), rows, columns)

    def _entry(self, value: Matrix, indices: tuple[Node, ...], bound: Bound) -> Matrix:
        if len(indices) == 1 and not is_vector(value) and indices[0].op == "number":
            indices = tuple(Node("number", text=digit) for digit in indices[0].text)  # E_{32}
        return self.pick(
            value, [None if i.op == "all" else self.integer(i, bound) for i in indices]
        )

    def pick(self, value: Matrix, picks: list[int | None]) -> Matrix:
        return matrices.entry(value, picks)

    def _repeat(self, node: Node, bound: Bound) -> Matrix:
        index, (body, *limits) = node.text, node.args
        if len(limits) == 2:
            span = range(self.integer(limits[0], bound), self.integer(limits[1], bound) + 1)
            self.scalars.spend(10 * len(span))
            limits = []
        else:
            span = self.range_of(index, body)
        inside = ({**bound, index: step} for step in span)
        terms = [self.of(body, b) for b in inside if all(self.integer(c, b) for c in limits)]
        if not terms:
            return matrix([self.scalars.number(int(node.op == "product"))])
        if node.op == "greatest":
            return operations.evaluate(self.scalars, "max", terms[0], *terms)
        self.scalars.spend(sum(term.size for term in terms))
        return matrices.OPERATIONS["add" if node.op == "sum" else "multiply"](self.scalars, *terms)

    def _condition(self, node: Node, bound: Bound) -> Matrix:
        s, (left, right) = self.scalars, (self.of(side, bound) for side in node.args)
        if node.text not in COMPARISONS:
            raise ValueError("A condition compares by =, ≠, <, ≤, > or ≥.")
        gap = each(lambda a, b: a - b, left, right)
        if node.text in ("=", r"\neq") or not self.rests_on_inputs(node):
            wholes = [s.whole(entry) for entry in gap.flat]
            if node.text in ("=", r"\neq") or None not in wholes:
                held = (COMPARISONS[node.text](1 if n is None else n, 0) for n in wholes)
                return matrix((s.number(int(each)) for each in held), *gap.shape)
        above = operations.evaluate(s, "step", gap if node.text in (">", r"\le") else -gap)
        return above if node.text in "<>" else 1 - above

    def _cases(self, parts: tuple[Node, ...], bound: Bound) -> Matrix:
        """A case that does not hold is not worked out, since its steps may not exist."""
        if not parts:
            return matrix([self.scalars.number(0)])
        holds = self.of(parts[1], bound)
        settled = {self.scalars.whole(entry) for entry in holds.flat}
        if holds.size == 1 and settled <= {0, 1}:
            return self.of(parts[0], bound) if 1 in settled else self._cases(parts[2:], bound)
        values = self.of(parts[0], bound), self._cases(parts[2:], bound)
        return operations.evaluate(self.scalars, "where", holds, *values)

    def _slope(self, function: str, operands: list[Matrix]) -> Matrix:
        """σ'(a): the slope of each output against its own input."""
        s = self.scalars
        if not operands or function in operations.OF_VECTORS:
            raise ValueError(f"{function} has a Jacobian, and no one slope: write it out.")
        at = each(lambda entry: s.wire("at", entry), operands[0])
        return each(s.derivative, operations.evaluate(s, function, at, *operands[1:]), at)

    def derivative(self, top: Matrix, by: Matrix) -> Matrix:
        """A gradient has the shape of what it differentiates by; a Jacobian has a row an output."""
        if not all(map(self.scalars.is_wire, by.flat)):
            raise ValueError("A derivative is taken by a named quantity, or by entries of one.")
        single = 1 in (top.size, by.size)
        if not single and not (is_vector(top) and is_vector(by)):
            raise CheckFailed("this derivative has three or more axes, so it is not a matrix")
        self.scalars.spend(top.size * by.size)
        entries = (self.scalars.derivative(out, entry) for out in top.flat for entry in by.flat)
        sides = max(top, by, key=np.size).shape if single else (top.size, by.size)
        return matrix(entries, *sides)


def label(text: str, step: int | None) -> str:
    """The name as a message shows it: h_2, W_h^(2)."""
    stem, brackets = raised_step(text)
    if step is None or brackets is None:
        return stem if step is None else f"{text}_{step}"
    return f"{stem}^{brackets[0]}{step}{brackets[1]}"
