"""Let shapes settle what a sign means.

A formula is worked out at one sample point, in every way that its signs allow. Each way that fits
is a reading, with a cost: 0 if that is what the signs usually mean, and more if it takes charity.
"""

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from unrolled.checks import operations
from unrolled.checks.evaluator import Bound, Evaluator, NoSuchStep, Ranges, Rules
from unrolled.checks.matrices import Matrix, is_vector, matrix
from unrolled.checks.names import INDEX_LETTERS
from unrolled.checks.tape import Effort, Tape, TooLarge
from unrolled.checks.tree import (
    EACH,
    REPEATS,
    Node,
    apply,
    bare,
    call,
    free_indices,
    name,
    number,
    operands,
    several,
    swap,
    values,
    walk,
)
from unrolled.checks.verdict import Ambiguous, CheckFailed
from unrolled.checks.writing import plain

LOOSE = ("chain", "either", "identity", "ones")  # these have no meaning until they are read
_KEPT = 6  # readings of any one part
_FACTORS = 16


class Reading(NamedTuple):
    tree: Node
    cost: int


def turned(node: Node) -> Node:
    return node.args[0] if node.op == "transpose" else apply("transpose", node)


def literal(node: Node, sizeless: bool = False) -> Node:
    """The reading that takes no notice of shapes. I and the ones may stay `sizeless`."""
    node = node._replace(args=tuple(literal(arg, sizeless) for arg in node.args))
    if node.op == "either":
        return node.args[0]
    if node.op == "chain":
        runs = [[node.args[0]]]
        for sign, factor in zip(node.text, node.args[1:], strict=True):
            runs.append([factor] if sign in "⊙⊗×" else [*runs.pop(), factor])
        return several("hadamard", [_wrapped(several("multiply", run)) for run in runs])
    if node.op in LOOSE and not sizeless:
        return number(1)
    return node._replace(args=tuple(map(_wrapped, node.args))) if node.op == "hadamard" else node


def _wrapped(node: Node) -> Node:
    return apply("group", node) if node.op in ("multiply", "hadamard") else node


class ReadingPoint(Evaluator[Tape]):
    """A point that serves only to read formulas. It takes the nearest step or entry that exists."""

    def __init__(self, sizes: Mapping[str, int], ranges: Ranges, rules: Rules, effort: Effort):
        def draw(text: str, kind: str) -> Decimal:
            return Decimal(random.Random(text).randint(10**4, 10**5)) / (
                10**5 if not kind else 10**6
            )

        super().__init__(sizes, ranges, rules, Tape(draw, effort))
        self.read: dict[Node, Node] = {}  # each definition, as it was understood
        self.turns_vectors = False  # whether the forward pass takes a vector as a row where it must
        self._inner = False  # whether every · between vectors is a dot product
        self._free: set[str] = set()
        self._letters = {*ranges, *INDEX_LETTERS - {*self._heads, *sizes}}  # each may be an index

    def definition(self, head: Node, bound: Bound) -> Node:
        if head not in self.read:
            rule = self.rules[head]
            try:
                found = self.readings(rule, {n.text for n in walk(head)} - {head.text}, bound)
                self.read.setdefault(head, choose(found).tree if found else literal(rule))
                self.turns_vectors |= any(self._turns(node) for node in walk(self.read[head]))
            except Ambiguous as question:
                self.read[head] = Node("refused", text=str(question))
        return self.read[head]

    def _turns(self, node: Node) -> bool:
        return node.text == EACH and any(arg.op == "transpose" for arg in node.args)

    def _rule(self, text: str, step: int | None) -> tuple[Node, Bound]:
        try:
            return super()._rule(text, step)
        except NoSuchStep:
            building = any(value is None for value in self._built.values())
            if step is None or building or not self.steps(text):
                raise
            return super()._rule(text, min(self.steps(text), key=lambda n: abs(n - step)))

    def pick(self, value: Matrix, picks: list[int | None]) -> Matrix:
        lone = len(picks) == 1 and is_vector(value)
        if len(picks) == 2 and None not in picks and is_vector(value) and 1 not in picks:
            raise CheckFailed("a vector has one index")
        limits = [*([value.size] if lone else value.shape), *[1] * len(picks)]
        return super().pick(
            value, [p and max(1, min(p, n)) for p, n in zip(picks, limits, strict=False)]
        )

    def _condition(self, node: Node, bound: Bound) -> Matrix:
        return super()._condition(node, bound) * 0 + matrix([self.scalars.number("0.7")])

    def readings(
        self, tree: Node, free: Iterable[str], bound: Bound | None = None
    ) -> list[Reading]:
        """Those that fit and differ, cheapest first. The `free` indices are not to be summed."""
        outer = self._inner, self._free
        self._inner = bound is None and self._dot_habit(tree)
        self._free = set(free)
        used = {node.text for node in walk(tree) if node.op in ("name", *REPEATS)} & self._letters
        try:
            return self._options(tree, dict.fromkeys(sorted(used), 2) | dict(bound or {}))
        finally:
            self._inner, self._free = outer

    def _dot_habit(self, tree: Node) -> bool:
        """Whoever has another sign for entry by entry means a dot product by ·."""
        dotted = any(n.text == "inner" for rule in self.read.values() for n in walk(rule))
        own = any(n.op == "hadamard" or set(n.text) & set("⊙*⊗") for n in walk(tree))
        return dotted or own

    def value(self, node: Node, bound: Bound) -> Matrix | None:
        try:
            return self.of(node, bound)
        except CheckFailed:
            return None

    def _fitting(self, candidates: Iterable[Reading], bound: Bound) -> list[Reading]:
        kept: dict[object, Reading] = {}
        for reading in sorted(candidates, key=lambda each: each.cost):
            self.scalars.spend(sum(2 for _ in walk(reading.tree)) + 20)
            if (value := self.value(reading.tree, bound)) is not None:
                digits = (f"{v.number:.20e}" if abs(v.number) > 1e-40 else "" for v in value.flat)
                kept.setdefault((value.shape, *digits), reading)
        return list(kept.values())[:_KEPT]

    def _options(self, node: Node, bound: Bound) -> list[Reading]:
        self.scalars.spend(20)
        if node.op in ("chain", "multiply", "hadamard") and node.text != EACH:
            return self._products(*_flat(node), bound)
        if node.op == "either":
            return self._fitting(self._either(node, bound), bound)
        if node.op in ("identity", "ones") or node == turned(number(1)):
            made = [
                call("eye" if node.op == "identity" else "ones", size) for size in self._lengths()
            ]
            made = [turned(each) for each in made] if node.op == "transpose" else made
            return self._fitting([*(Reading(m, 0) for m in made), Reading(number(1), 1)], bound)
        if node.op == "call" and node.text == "onehot" and len(node.args) == 1:
            sized = (node._replace(args=(*node.args, size)) for size in self._lengths())
            return self._fitting((Reading(each, 0) for each in sized), bound)
        if node.op in REPEATS and not node.text:
            node = self._over_what(node)
        if node.op in REPEATS and len(node.args) == 3:
            node = self._downward(node)
        if node.op == "add":
            node = self._within_sum(node)
        outer, count = self._free, len(operands(node)) or 2 * (node.op == "derivative")
        self._free = outer | {node.text} if node.op in REPEATS else outer
        parts = [self._options(arg, bound) for arg in node.args[:count]]
        self._free = outer
        mixes = itertools.islice(itertools.product(*parts), 40)
        trees = [(tuple(p.tree for p in mix), sum(p.cost for p in mix)) for mix in mixes]
        candidates = (
            Reading(tree, cost + more)
            for args, cost in trees
            for tree, more in self._ways(node._replace(args=args + node.args[count:]), bound)
        )
        return self._fitting(candidates, bound)

    def _lengths(self) -> list[Node]:
        return [size for rule in self.rules.values() if rule.op == "input" for size in rule.args]

    def _either(self, node: Node, bound: Bound) -> Iterator[Reading]:
        for k, option in enumerate(node.args):
            for tree, cost in self._options(option, bound):
                if node.text == "T":  # a number is raised to T, and anything else is transposed
                    number_ = self.of(tree, bound).size == 1 and bare(tree.args[0]).op == "name"
                    yield Reading(tree, cost + 2 * (number_ != k))
                else:
                    yield Reading(tree, cost + int(node.text[k]))

    def _loose_indices(self, node: Node) -> list[str]:
        return sorted(free_indices(node, self._letters) - self._free)

    def _over_what(self, node: Node) -> Node:
        """A bare Σ runs over the indices that nothing else sets, or else over all entries."""
        body = node.args[0]
        for index in self._loose_indices(body):
            body = Node(node.op, (body,), index)
        return call("sum", body) if body is node.args[0] else body

    def _downward(self, node: Node) -> Node:
        """A sum or a product from T down to 1 is not an empty one."""
        body, first, last = node.args
        starts, ends = ({n.text for n in walk(each) if n.op == "name"} for each in (first, last))
        counted = not starts | ends and self.integer(first, {}) > self.integer(last, {})
        if not counted and not (starts and starts <= {*self.sizes} and not ends & {*self.sizes}):
            return node
        mirrored = apply("add", first, last, apply("negate", name(node.text)))
        return node._replace(args=(swap(body, {name(node.text): mirrored}), last, first))

    def _within_sum(self, node: Node) -> Node:
        """In Σ_t a_t + b_t, the second term is inside the sum too."""
        for k, term in enumerate(node.args[:-1]):
            rest = node.args[k + 1 :]
            if term.op == "sum" and term.text in self._loose_indices(rest[0]):
                inside = apply("group", apply("add", term.args[0], *rest))
                return several(
                    "add", [*node.args[:k], term._replace(args=(inside, *term.args[1:]))]
                )
        return node

    def _ways(self, node: Node, bound: Bound) -> Iterator[tuple[Node, int]]:
        """What one operation may mean, once its operands have been read."""
        shapes = [self.of(arg, bound).shape for arg in operands(node)]
        if node.op == "call" and len(shapes) == 1:
            function, by_rows = node.text.removesuffix(" by rows"), node.text.endswith(" by rows")
            if by_rows and shapes[0][1] == 1:  # NumPy's vectors have one axis
                node = node._replace(text=function)
            elif function in operations.OF_VECTORS and 1 not in shapes[0]:
                node = node._replace(text=f"{function} by rows")
        yield node, 0
        if node.op in ("add", "divide", "hadamard"):
            yield from self._stretched(node, shapes, 1)
        if node.op == "power" and 1 not in shapes[0]:
            yield node._replace(text=EACH), 1
        if node.op == "stack" and len(node.args) == 1 and len(node.args[0].args) > 1:
            yield apply("stack", *(apply("beside", arg) for arg in node.args[0].args)), 1
        if node.op == "beside" and len(shapes) > 1 and all(rows > 1 == n for rows, n in shapes):
            yield apply("stack", *node.args), 1  # [h, x] joins two columns into one

    def _stretched(
        self, node: Node, shapes: list[tuple[int, ...]], cost: int
    ) -> Iterator[tuple[Node, int]]:
        """Broadcasting. Beside a matrix, a column may also stand for a row."""
        if len(set(shapes)) > 1:
            yield node._replace(text=EACH), cost
        if any(1 not in shape for shape in shapes):
            pairs = zip(node.args, shapes, strict=True)
            args = tuple(turned(arg) if rows > 1 == n else arg for arg, (rows, n) in pairs)
            if args != node.args:
                yield Node(node.op, args, EACH), cost + 1

    def _products(self, factors: list[Node], signs: str, bound: Bound) -> list[Reading]:
        """Every way to bracket a product. Python's is from the left."""
        if len(factors) > _FACTORS:
            raise ValueError(f"A product may have {_FACTORS} factors, and this has {len(factors)}.")
        spans = {(k, k + 1): self._options(factor, bound) for k, factor in enumerate(factors)}
        python = bool(set(signs) & set("@×"))
        for width in range(2, len(factors) + 1):
            for a in range(1 if python else len(factors) - width + 1):
                b, candidates = a + width, list[Reading]()
                for k in range(b - 1, b - 2 if python else a, -1):
                    self.scalars.spend(5)
                    for left, right in itertools.product(spans[a, k], spans[k, b]):
                        ways = self._times(left.tree, signs[k - 1], right.tree, bound)
                        candidates += [Reading(t, c + left.cost + right.cost) for t, c in ways]
                    for left in spans[a, k] if b - k == 1 else ():
                        candidates += self._pulled(left, factors[k], bound)
                    for right in spans[k, b] if k - a == 1 else ():
                        candidates += self._pulled(right, factors[a], bound)
                spans[a, b] = self._fitting(candidates, bound)
        return spans[0, len(factors)]

    def _pulled(self, upstream: Reading, jacobian: Node, bound: Bound) -> list[Reading]:
        """The chain rule, written with no care for the layout of its factors."""
        if bare(jacobian).op != "derivative":
            return []
        jacobian = literal(bare(jacobian))
        top = self.value(jacobian.args[0], bound)
        fits = top is not None and top.size > 1
        return [Reading(apply("pull", upstream.tree, jacobian), upstream.cost + 1)] * fits

    def _times(self, a: Node, sign: str, b: Node, bound: Bound) -> Iterator[tuple[Node, int]]:
        x, y = self.of(a, bound), self.of(b, bound)
        product = apply("multiply", *(a.args if a.op == "multiply" else [_wrapped(a)]), _wrapped(b))
        if 1 in (x.size, y.size) and not (sign == "⊙" and x.size == y.size):
            yield product, int(sign == "⊙")
            return
        parts = [*(a.args if a.op == "hadamard" and not a.text else [_wrapped(a)]), _wrapped(b)]
        entrywise, fits = apply("hadamard", *parts), x.shape[1] == len(y)
        vectors, outer = is_vector(x) and x.shape == y.shape, x.shape[1] == 1 == len(y)
        if sign in " ·*@" or (outer and x.size > 1):
            yield product, 0
        if sign == "@" and x.shape[1] == 1:  # NumPy's vectors have one axis
            yield call("inner", a, b) if vectors else turned(apply("multiply", turned(a), b)), 1
        if sign in "×⊗" and is_vector(x) and is_vector(y) and (sign == "⊗" or x.shape != y.shape):
            yield call("outer", *((a, b) if sign == "⊗" or len(x) > 1 else (b, a))), 1
        if sign == "·" and vectors:
            inner = self._inner or self._are_weights(a, b)
            yield from [(call("inner", a, b), int(not inner)), (entrywise, int(inner))]
        elif sign in "⊙⊗*×" or sign == "·" or (sign == " " and not fits):
            yield entrywise, int(sign == " " or (sign == "·" and fits))
        if sign in "⊙⊗*×" or (sign == "·" and not fits):
            pair = apply("hadamard", _wrapped(a), _wrapped(b))
            yield from self._stretched(pair, [x.shape, y.shape], 1 + (sign == "·"))

    def _are_weights(self, *factors: Node) -> bool:
        """w · x is a dot product, but what a gate or a gradient multiplies goes entry by entry."""

        def is_gate(node: Node) -> bool:
            rules = [self.rules[head] for head in self._heads.get(node.text, ())]
            return node.text in ("f", "i", "o") or any(
                n.text in operations.ACTIVATIONS or n.op == "derivative" for n in [node, *rules]
            )

        return not any(is_gate(node) for factor in factors for node in values(factor))


def _flat(node: Node) -> tuple[list[Node], str]:
    """The factors of a product, and the sign between each two."""
    if node.op == "chain":
        return list(node.args), node.text
    if node.op == "multiply":
        return list(node.args), " " * (len(node.args) - 1)
    runs = [_flat(arg) if arg.op == "multiply" else ([arg], "") for arg in node.args]
    return [factor for run, _ in runs for factor in run], "⊙".join(signs for _, signs in runs)


def choose(readings: list[Reading]) -> Reading:
    """The cheapest reading, if there is only one."""
    if readings[1:] and readings[0].cost == readings[1].cost:
        raise question(readings[0].tree, readings[1].tree)
    return readings[0]


def question(one: Node, other: Node) -> Ambiguous:
    return Ambiguous(
        f"This has two readings: do you mean {plain(one)}, or {plain(other)}? Write it as that."
    )


def understand(rules: Rules, samples: Iterable[ReadingPoint]) -> ReadingPoint:
    """Read every definition, at the first sizes at which most of them fit."""
    best, most = None, -1
    for sample in samples:
        fitting = 0
        for head in rules:
            try:
                with suppress(CheckFailed):
                    for step in sample.steps(head.text) if len(head.args) == 1 else [None]:
                        sample._quantity(head.text, step)
                    fitting += 1
            except TooLarge:
                raise
            except ValueError:  # it is raised again when a formula needs this definition
                continue
        if fitting > most:
            best, most = sample, fitting
        if fitting == len(rules):
            break
    assert best is not None
    return best
