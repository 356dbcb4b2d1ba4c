"""Choose the sizes and the numbers at which a formula is tried."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from unrolled.checks.algebra import lengths
from unrolled.checks.algebra.arrays import Array
from unrolled.checks.algebra.lengths import Polynomial, Values
from unrolled.checks.algebra.point import Draw, Member
from unrolled.checks.algebra.shapes import AT, NEW, SLICE
from unrolled.checks.algebra.tree import Input, Node, Quantity

LONGEST = 40  # the greatest length at which a formula is tried
# A size's value in the first trial and in the second. No two sizes move by the same amount.
_PAIRS = [(3, 5), (4, 3), (2, 3), (4, 2), (2, 5), (5, 2), (3, 3), (2, 2)]
_ON_INTEGERS = ("above", "below", "at least", "at most", "equal", "unequal", "maximum", "minimum")


class Sizes:
    """What these nodes ask of the sizes: whole lengths, each past every constant that it meets."""

    def __init__(self, nodes: Iterable[Node], wholes: Iterable[Any], order: Iterable[str]) -> None:
        self.whole = dict.fromkeys(it for it in wholes if isinstance(it, Polynomial))
        self.least: dict[str, int] = {}
        self.classes: set[str] = set()  # the sizes that must not be 1
        counted, largest, named = set[str](), 0, set[str]()
        for node in nodes:
            self.whole |= dict.fromkeys(n for n in node.shape if type(n) is Polynomial)
            if node.op == "number":
                named.update(lengths.symbols_in(node.length))
            elif node.op == "name":
                spans = [span for rule in node.data.rules for span in rule.spans.values()]
                self.whole |= dict.fromkeys(
                    n for first, last in spans if type(n := last - first + 1) is Polynomial
                )
                counted.update(lengths.symbols_in(tuple(spans)))
                heads = [head for rule in node.data.rules for head in rule.head]
                largest = max([largest, *map(_constant, [it.length for it in node.args] + heads)])
            elif node.op == "repeat" or (
                node.op in _ON_INTEGERS
                and any(it.free or type(it.length) is Polynomial for it in node.args)
                and all(it.length is not None for it in node.args)
            ):
                ends = [it.length for it in (node.args[1:3] if node.op == "repeat" else node.args)]
                counted.update(lengths.symbols_in(tuple(ends)))
                largest = max([largest, *map(_constant, ends)])
            elif node.op in ("take", "put"):
                self._pass_places(node)
            elif node.op == "input" and node.data.kind in ("one-hot", "distribution", "ids"):
                self.classes.update(
                    lengths.symbols_in((node.data.classes, node.shape[node.data.axis :][:1]))
                )
        self._pass(counted, max(largest, 1))
        named.update(lengths.symbols_in(tuple(self.whole)), counted, self.classes)
        self.names = [key for key in order if key in named]
        self.whole = {it: None for it in self.whole if not lengths.indices_in(it)}

    def _pass_places(self, node: Node) -> None:
        places = iter(node.args[1 + (node.op == "put") :])
        for part, n in zip(
            [it for it in node.data if it[0] != NEW], node.args[0].shape, strict=False
        ):
            ends = (
                [next(places).length]
                if part[0] == AT
                else [part[1], part[1] + part[2]]
                if part[0] == SLICE
                else []
            )
            if (
                part[0] == AT
                and type(ends[0]) is Polynomial
                and type(room := n - ends[0] + part[1]) is Polynomial
            ):
                self.whole[room] = None  # a size that picks an entry
            self._pass(lengths.symbols_in(n), max(map(_constant, ends), default=0))

    def _pass(self, names: Iterable[str], constant: int) -> None:
        for name in names:
            self.least[name] = max(self.least.get(name, 1), constant + 2 if constant else 1)

    def allow(self, values: Values, least: int = 1) -> bool:
        found = (lengths.at(it, values) for it in self.whole)
        return all(type(n) is int and n >= least for n in found) and all(
            values[it] > 1 for it in self.classes & values.keys()
        )

    def trials(self) -> Iterator[dict[str, int]]:
        """Two settings, in which every size changes and no two stay equal."""
        if max(self.least.values(), default=0) > LONGEST:
            raise ValueError(
                f"This formula counts past {LONGEST - 2}, further than it can be tried. Write "
                "that number as a size."
            )
        names = sorted(self.names, key=lambda name: -self.least.get(name, 0))
        pairs = _PAIRS if len(names) < 6 else [(3, 4), (2, 3), (3, 2), (2, 2)]
        for trial in (0, 1):
            pair = zip(names, itertools.cycle(pairs))
            values = {name: n[trial] + max(0, self.least.get(name, 0) - min(n)) for name, n in pair}
            yield values if self.allow(values, 2) else self._search(values, trial)

    def _search(self, start: dict[str, int], seed: int) -> dict[str, int]:
        """For lengths such as n − K + 1 and d/h."""
        dice = random.Random(seed)
        for tries in range(3000):
            room = 2 + 2 * seed + tries // 20 % 16
            values = {
                name: max(2, self.least.get(name, 0)) + dice.randrange(room) for name in start
            }
            if self.allow(values, 2 - tries // 1500):
                return values
        raise ValueError("No small sizes make every length a whole number above 0. Give the sizes.")


def _constant(length: Any) -> int:
    return 0 if length is None else int(abs(lengths.terms_of(length).get((), 0)))


def _noise(seed: int, *shape: int) -> Array:
    """Evenly spread between 0 and 1. NumPy's generators would take a browser long to import."""
    count = np.arange(1, math.prod(shape) + 1, dtype=np.uint64) + np.uint64(seed % 2**31 << 32)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xBF58476D1CE4E5B9):
        count = (count ^ count >> np.uint64(29)) * np.uint64(factor)
    return ((count >> np.uint64(11)) / 2.0**53).reshape(shape)


def _ids(given: Input, noise: Array, classes: int) -> Array:
    """The same at every point. One id comes twice, and another differs, wherever there is room."""
    ids = np.floor(noise[..., 0] * classes)
    if ids.size > 1:
        ids.flat[-1] = ids.flat[0]
    if ids.size > 2:
        ids.flat[1] = (ids.flat[0] + 1) % classes
    return ids[..., None] + given.origin


class Inputs:
    """Numbers for the inputs at `count` points. `kinds` overrides what values some of them take."""

    def __init__(
        self,
        order: Iterable[Quantity],
        sizes: Values,
        count: int,
        seed: int,
        kinds: Mapping[Quantity, str],
    ) -> None:
        self.places = {quantity: k for k, quantity in enumerate(order)}
        self.sizes, self.count, self.seed, self.kinds = sizes, count, seed, kinds

    def __call__(self, member: Member, given: Input, shape: tuple[int, ...]) -> Array:
        seed = (
            self.seed * 7919
            + self.places[member[0]] * 104729
            + sum(n * 31**k * 101 for k, n in enumerate(member[1]))
        )
        noise, kind = _noise(seed, *shape, self.count), self.kinds.get(member[0], given.kind)
        if kind == "ids":
            return _ids(given, noise, lengths.at(given.classes, self.sizes) or 3)
        if kind == "one-hot":
            return (noise == noise.max(given.axis % len(shape), keepdims=True)) * 1.0
        if kind in ("symmetric", "definite") and len(shape) == 2 and shape[0] == shape[1]:
            half = self.free(noise, seed, is_positive=False)
            square = np.einsum("ikp,jkp->ijp", half, half) + np.eye(len(half))[..., None]
            return square if kind == "definite" else half + half.swapaxes(0, 1)
        if kind == "ones":
            return np.ones_like(noise)
        if kind in ("binary", "signs"):
            return np.where(noise < 0.6, 1.0, 0.0 if kind == "binary" else -1.0)
        values = self.free(noise, seed, is_positive=bool(kind))
        return (
            values / values.sum(given.axis % len(shape), keepdims=True)
            if kind == "distribution"
            else values
        )

    def free(self, noise: Array, seed: int, is_positive: bool) -> Array:
        """A quarter of the points are between 0 and 1, where logs and roots have values, and at a
        quarter each input goes its own way. Later points are nearer 0, or farther from it."""
        points = np.arange(self.count)
        way = np.where(points % 4 == 3, np.floor(_noise(seed + 1, self.count) * 3), points % 4 == 2)
        way = np.maximum(way, is_positive)
        low = np.array([-1.5, 0.05, 1.1])[way.astype(int)]
        high = np.array([1.5, 0.95, 2.5])[way.astype(int)]
        return (low + (high - low) * noise) * np.array([1, 1, 1, 0.2, 4, 1, 0.03, 12])[
            points // 4 % 8
        ]


class WholeInputs(Inputs):
    """For a counterexample: ones at first, and then other small whole numbers."""

    def free(self, noise: Array, seed: int, is_positive: bool) -> Array:
        points = np.arange(self.count)
        small = np.where(
            points == 0, 1, np.where(points < 4, np.floor(noise * 2), np.floor(noise * 5) - 1)
        )
        small = np.where(points >= self.count - 4, np.ceil(noise * 9) / 10, small)
        return abs(small) + (small == 0) if is_positive else small


def given_inputs(values: Mapping[Member, Array], otherwise: Draw) -> Draw:
    return lambda member, given, shape: (
        values[member] if member in values else otherwise(member, given, shape)
    )
