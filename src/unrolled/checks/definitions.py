"""A forward pass: its definitions, the shapes of its inputs, and what they mean at each size."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal, Overflow, localcontext
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unrolled.checks import left_sides
from unrolled.checks.evaluator import Evaluator, label
from unrolled.checks.latex import read_page
from unrolled.checks.lines import statements
from unrolled.checks.names import Scope
from unrolled.checks.proof_methods import Method
from unrolled.checks.readings import LOOSE, ReadingPoint, choose, literal, understand
from unrolled.checks.sizes import Shape, Sizes, every, others, read_shape, small
from unrolled.checks.tape import CONTEXT, Draw, Effort, Tape
from unrolled.checks.tokens import refuse_lost_backslash
from unrolled.checks.tree import Chain, Node, free_indices, name, number, walk
from unrolled.checks.verdict import CheckFailed, Unreadable

if TYPE_CHECKING:
    from unrolled.checks.graph import Graph

LONGEST = 4000  # characters of definitions
_LOSS = name("L")
_READING = 800_000  # the effort of reading them: under a second


@contextmanager
def reading() -> Iterator[None]:
    """Work in the checker's decimals, and turn whatever stops the work into one sentence."""
    try:
        with localcontext(CONTEXT):
            yield
    except RecursionError:
        raise Unreadable("This formula is nested too deeply to read.") from None
    except Overflow:
        raise Unreadable("This formula is too large to check: an exponent overflows.") from None
    except ValueError as error:
        raise (error if isinstance(error, Unreadable) else Unreadable(str(error))) from None


class Definitions:
    """The arguments are those of `Forward`."""

    def __init__(
        self,
        definitions: str = "",
        *,
        inputs: Mapping[str, Shape] | None = None,
        sizes: Mapping[str, int | Sequence[int]] | None = None,
        indices: Mapping[str, str] | None = None,
    ) -> None:
        self.sizes, self.indices = dict(sizes or {}), dict(indices or {})
        self.written: dict[Node, Node] = {}  # each rule, before shapes have settled its signs
        self.sources: dict[Node, str] = {}
        self.scope = Scope()
        self._add(definitions, inputs or {})

    def given(
        self,
        definitions: str = "",
        *,
        inputs: Mapping[str, Shape] | None = None,
        sizes: Mapping[str, int | Sequence[int]] | None = None,
        indices: Mapping[str, str] | None = None,
    ) -> Self:
        """A copy with more definitions, or other ones. Numbers for inputs make a worked example."""
        copy = type(self)(sizes={**self.sizes, **(sizes or {})})
        copy.indices = {**self.indices, **(indices or {})}
        copy.written, copy.sources, copy.scope = dict(self.written), dict(self.sources), self.scope
        if _LOSS not in self.sources and self.scope.loss == _LOSS.text:
            del copy.written[_LOSS]  # it was unstated, and the copy may state one
        copy._add(definitions, inputs or {})
        return copy

    @reading()
    def _add(self, text: str, inputs: Mapping[str, Shape]) -> None:
        refuse_lost_backslash(text)
        if len(text) > LONGEST:
            raise ValueError(f"A forward pass may be {LONGEST} characters long, not {len(text)}.")
        shapes = {key: read_shape(key, shape, self.sizes) for key, shape in inputs.items()}
        self.scope = Scope(self.sizes, self.indices, called=dict(self.scope.called), defining=True)
        for letter in list(left_sides.step_letters(text, inputs, self.scope)):
            self.indices[letter] = "1..N" if letter == "l" else f"1..{letter.upper()}"
        self._declare(shapes)
        parts = statements(text, self._scope_of(list(self.written)))
        while True:
            named = self._scope_of([])
            given = {left_sides.head_of(key, named): shape for key, shape in shapes.items()}
            lefts = [left_sides.defined(part, named) for part in parts]
            self.scope = self._scope_of([*self.written, *given, *lefts])
            if not (letters := left_sides.entry_letters(parts, lefts, self.scope)):
                break
            self.indices |= dict.fromkeys(letters, "")
        self.written |= given
        self.scope = self._scope_of([*self.written, *lefts, *left_sides.implied(lefts)])
        for head in given:
            self.sources.pop(head, None)
        for k, (head, part) in enumerate(zip(lefts, parts, strict=True)):
            if head in lefts[:k]:
                raise ValueError(
                    f"{head.text} is defined twice. Give each value a name of its own."
                )
            self.written[head], self.sources[head] = (
                left_sides.right_side(part, self.scope),
                part.source,
            )
        self.written |= left_sides.implied(self.written)
        for letter in left_sides.targets(self.written, self.indices):
            del self.indices[letter], self.ranges[letter]
            self.sizes[letter] = 2
        if not self.scope.has("L") and not self.scope.loss:
            self.written |= left_sides.unstated_loss(self.written)
        self.scope = self._scope_of(list(self.written))
        self.scope.defining = False

    def _declare(self, shapes: Mapping[str, Node]) -> None:
        """Read the ranges, and give a small value of its own to each size that has none."""
        self.ranges: dict[str, tuple[Node, Node] | None] = {}
        for index, span in self.indices.items():
            ends = [read_shape(index, end, self.sizes).args[0] for end in span.split("..")]
            ends = [number(end.text) if end.text.isdigit() else end for end in ends]
            if span and len(ends) != 2:
                raise ValueError(f"The range of {index} is “{span}”. Write it as 1..T.")
            self.ranges[index] = (ends[0], ends[1]) if span else None
        for rule in shapes.values():
            self.sizes |= {
                n.text: int(n.text) for n in rule.args if n.op == "name" and n.text.isdigit()
            }
        lengths = [end for ends in self.ranges.values() for end in ends or ()]
        defined = {head.text for head in self.written}
        for tree in [*lengths, *shapes.values()]:
            for node in (n for n in walk(tree) if n.op == "name" and n.text not in defined):
                taken = list(self.sizes.values())
                self.sizes.setdefault(node.text, min((3, 2, 4, 5), key=taken.count))
        for letter, n in self.sizes.items():
            values = list(n) if isinstance(n, Sequence) else [n]
            if not values or not all(isinstance(v, int) and v >= 0 for v in values):
                raise ValueError(f"The size {letter} must be a whole number, not {n!r}.")

    def _scope_of(self, names: list[Node]) -> Scope:
        self.ranges |= {index: None for index in self.indices if index not in self.ranges}
        loss = left_sides.loss_of(names, self.written)
        return Scope(self.sizes, self.indices, names, loss, True, self.scope.called)

    @cached_property
    @reading()
    def sample(self) -> ReadingPoint:
        """A point at which the definitions have been read: at unequal sizes, if they fit there."""
        given, effort = max(every(self.sizes), key=lambda s: sum(s.values())), Effort(_READING)
        unequal = len(set(given.values()) - {1}) == len(given)
        trials = [] if unequal else [others(small(given), (), lambda _: True)]
        trials += [small(given), given] if small(given) != given else [given]
        return understand(
            self.written, (ReadingPoint(s, self.ranges, self.written, effort) for s in trials)
        )

    @cached_property
    def rules(self) -> dict[Node, Node]:
        return {h: self.sample.read.get(h) or literal(rule) for h, rule in self.written.items()}

    def at(self, sizes: Sizes, draw: Draw, effort: Effort) -> Evaluator[Tape]:
        """The forward pass in numbers."""
        return Evaluator(sizes, self.ranges, self.rules, Tape(draw, effort))

    @cached_property
    def outline(self) -> Evaluator[Tape]:
        """For what can be told without working anything out."""
        tape = Tape(lambda *_: Decimal(1), Effort(10**9))
        return Evaluator(every(self.sizes)[0], self.ranges, self.written, tape)

    @cached_property
    def _meanings(self) -> "list[Evaluator[Graph]]":
        from unrolled.checks.graph import Graph  # a reader's answer is checked without SymPy

        return [Evaluator(sizes, self.ranges, self.rules, Graph()) for sizes in every(self.sizes)]

    @reading()
    def tree(self, tex: str) -> Node:
        """A formula that is written as a page would have it."""
        return self.settled(read_page(tex, self.scope).lines()[0].tree)

    @reading()
    def settled(self, tree: Node) -> Node:
        if not any(node.op in LOOSE for node in walk(tree)):
            return tree
        self.sample.scalars.spend = Effort(_READING).spend
        found = self.sample.readings(tree, free_indices(tree, self.indices))
        return choose(found).tree if found else literal(tree)

    def check(self, chain: Chain, at_points: bool = False) -> set[Method]:
        """Check one chain at all the sizes, and say by which methods."""
        from unrolled.checks.verify import verify

        first, *rest = (line.tree for line in chain.lines)
        if rest in ([self.written.get(first)], [self.rules.get(first)]):
            raise ValueError(f"This only restates the definition of {chain.lines[0].tex}.")
        lines = tuple(line._replace(tree=self.settled(line.tree)) for line in chain.lines)
        chain = chain._replace(lines=lines)
        methods = {m for meaning in self._meanings for m in verify(chain, meaning, at_points)}
        if not methods:
            raise CheckFailed(f"No index meets the conditions on {chain.lines[0].tex}.")
        return methods

    def evaluate(
        self, formula: str | Node, values: Mapping[str, ArrayLike] | None = None, **indices: int
    ) -> NDArray[np.float64]:
        """The value of a formula, with axes of length 1 dropped.

        `values` holds an array for each input, under its declared name. The array of a sequence
        such as ``x_t`` has its steps first. Keywords give the formula's free indices.
        """
        known, absent = dict(self._entries(values or {})), list[str]()

        def value(seed: int) -> NDArray[np.float64]:
            def draw(entry: str, kind: str) -> Decimal:
                if entry not in known and kind != "loss":
                    absent.append(entry)
                spare = random.Random(f"{seed * (kind != 'loss')} {entry}").randint(1, 99)
                return known.get(entry, Decimal(spare) / 1000)

            meaning = self.at(every(self.sizes)[0], draw, Effort(10**9))
            found = meaning.of(self.tree(formula) if isinstance(formula, str) else formula, indices)
            return np.array([float(entry.number) for entry in found.flat]).reshape(found.shape)

        with reading():
            result = value(0)
            if absent and not np.allclose(result, value(1), rtol=1e-12, atol=1e-45):
                raise ValueError(f"No value was given for {absent[0]}.")
        return result.squeeze()

    def _entries(self, values: Mapping[str, ArrayLike]) -> Iterator[tuple[str, Decimal]]:
        for text, given in values.items():
            head, array = left_sides.head_of(text, self.scope), np.asarray(given, dtype=float)
            index = self.outline.letter(head)
            steps = [{index: n} for n in self.outline.range_of(index)] if index else []
            for bound, part in zip(steps or [{}], array if steps else [array], strict=True):
                step = self.outline.integer(head.args[0], bound) if head.args else None
                places = range(self.outline.of(head, bound).size)
                for k, entry in zip(places, np.ravel(part).tolist(), strict=True):
                    yield f"{label(head.text, step)}[{k}]", Decimal(entry)
