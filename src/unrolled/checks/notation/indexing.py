"""Pick entries: by subscripts, which count from 1, or by Python's brackets, which count from 0."""

from collections.abc import Iterable, Iterator
from typing import Any

from unrolled.checks.algebra import lengths
from unrolled.checks.algebra.lengths import INDEX, symbol
from unrolled.checks.algebra.shapes import (
    ALL,
    AT,
    NEW,
    SLICE,
    Key,
    Misfit,
    is_vector,
    said,
    stretched,
)
from unrolled.checks.algebra.tree import Node, below, make, number, reached
from unrolled.checks.notation.arithmetic import body_of, is_test
from unrolled.checks.notation.context import Facts, Reader, Role
from unrolled.checks.notation.syntax import NONE, Syntax, numeral


class IsAnIndex(Exception):
    """A size's letter on a left side picks from an axis of another size, so it is an index."""


def _ids(node: Node) -> list[Any]:
    """The inputs behind a value, but not those that only say which of its entries to take."""

    def parts(it: Node) -> Any:
        return (
            [rule.body for rule in it.data.rules]
            if it.op == "name"
            else it.args[:1]
            if it.op == "take"
            else it.args
        )

    return (
        []
        if node.length is not None
        else [it.data for it in below(node, parts) if it.op == "input"]
    )


def use_as_ids(facts: Facts, node: Node, classes: Any, origin: int) -> None:
    """An input that picks entries holds whole numbers, whether or not the shapes say so."""
    for given in _ids(node):
        if given.kind in ("", "ids") and given.classes is None and (facts.defining or given.kind):
            given.kind, given.classes, given.origin = "ids", classes, origin


def origin_of(reader: Reader, node: Node) -> int | None:
    """The number that this index gives the first entry, if it holds ids or letters."""
    if ids := [given.origin for given in _ids(node) if given.kind == "ids"]:
        return max(ids)
    if node.length is None and any(it.op == "arange" for it in reached(node)):
        return 0
    letters = [reader.bound.get(index[1:], reader.facts.origin) for index in node.free]
    return max(letters, default=None)


def place(reader: Reader, syntax: Syntax, last: Any) -> Node:
    """An index or a step, along something whose last place is `last`."""
    is_input = syntax.library and syntax.text in reader.facts.known.inputs
    node = reader.node(syntax, Role.VALUE if is_input else Role.COUNT)
    is_size = syntax.kind == "name" and node.length is not None and not node.free
    if (
        reader.is_left
        and is_size
        and node.op == "number"
        and node.length != last
        and len(syntax.text) == 1
    ):
        raise IsAnIndex(syntax.text)
    return node


def _slice(reader: Reader, syntax: Syntax, n: Any) -> tuple[Any, ...]:
    start, stop, step = (None if it == NONE else reader.length(it) for it in syntax.args)
    if not isinstance(step, int | None) or step == 0:
        reader.refuse(syntax, "needs a whole number for its step")
    if all(isinstance(it, int | None) for it in (start, stop, n)):
        kept = range(n)[start:stop:step]
        return SLICE, kept.start, len(kept), kept.step
    step = step or 1
    first, end = (0, n) if step > 0 else (n - 1, -1)
    first, end = (
        usual if it is None else _from_zero(reader, it, n)
        for it, usual in ((start, first), (stop, end))
    )
    span = end - first
    count = len(range(0, span, step)) if isinstance(span, int) else lengths.quotient(span, step)
    if step != 1 and not isinstance(span, int):  # as with [1::2], at a length that the step divides
        count = (
            lengths.quotient(span - lengths.terms_of(span).get((), 0), step)
            if start in (None, *range(step)) and stop is None
            else count
        )
    return (ALL,) if (first, count, step) == (0, n, 1) else (SLICE, first, count, step)


def _from_zero(reader: Reader, at: Any, n: Any) -> Any:
    letters = [reader.bound.get(index[1:], reader.facts.origin) for index in lengths.indices_in(at)]
    return at - max(letters) if letters else at + n if lengths.is_negative(at) else at


def key_of(
    reader: Reader, x: Node, parts: Iterable[Syntax], in_brackets: bool
) -> tuple[list[Node], Key]:
    """The places, and the key, that `take` and `put` need."""
    parts, places, key = list(parts), list[Node](), list[tuple[Any, ...]]()
    count = sum(part.kind != "word" for part in parts)
    if count > len(x.shape):
        raise Misfit(
            f"{said(x.shape)} has too few axes for {count} {'index' if count == 1 else 'indices'}"
        )
    axes = iter(x.shape)
    for part in parts:
        if part.kind == "word" and part.text == "..." and sum(it == part for it in parts) == 1:
            key += [(ALL,) for _ in range(len(x.shape) - count) if next(axes) is not None]
        elif part.kind == "word":
            key.append((NEW,) if part.text == "None" else reader.refuse(part, "is not an index"))
        elif part.kind == "slice":
            key.append(_slice(reader, part, next(axes)))
        else:
            n, usual = next(axes), 0 if in_brackets else reader.facts.origin
            node = place(reader, part, n - 1 + usual)
            if is_test(node) and node.shape:
                reader.refuse(
                    part,
                    (
                        "picks by a mask, which the checker reads only in x[mask] = …. Multiply "
                        "by the mask"
                    ),
                )
            use_as_ids(reader.facts, node, n, 0 if part.library else reader.facts.origin)
            if any(given.kind != "ids" for given in _ids(node)):
                reader.refuse(part, "is used as an index, but does not hold whole numbers")
            origin = origin_of(reader, node)
            is_from_end = (
                in_brackets
                and not node.free
                and node.length is not None
                and lengths.is_negative(node.length)
            )
            places.append(node + n if is_from_end else node)
            key.append((AT, usual if origin is None else origin))
    return places, tuple(key)


def take(reader: Reader, x: Node, parts: Iterable[Syntax], in_brackets: bool) -> Node:
    places, key = key_of(reader, x, parts, in_brackets)
    return padded(reader, make("take", x, *places, data=key), places)


def padded(reader: Reader, node: Node, places: Iterable[Node]) -> Node:
    """With an index such as j − k + 1, entries beyond the ends count as 0."""
    is_shifted = any(it.free and it.length is not None and it.op != "number" for it in places)
    keeps_to_ends = reader.strict or reader.is_left
    return Node("padded", (node,), shape=node.shape) if is_shifted and not keeps_to_ends else node


def entry(reader: Reader, x: Node, parts: tuple[Syntax, ...], in_brackets: bool = False) -> Node:
    """In mathematics a lone index takes an entry of any vector, and a row of a matrix."""
    if not parts:
        return x
    is_flat = len(parts) == 1 and is_vector(x.shape) and len(x.shape) != 1
    if is_flat:
        x = Node("fit", (x,), expansion=x.reshape(max(x.shape or [1], key=lambda n: n != 1)))
    elif len(parts) == 1 and parts[0].kind == "number" and len(parts[0].text) == len(x.shape) > 1:
        parts = tuple(map(numeral, parts[0].text))  # E_{32}
    elif len(parts) == 2 and len(x.shape) == 1 and parts[1] == numeral(1):
        parts = parts[:1]
    picked = take(reader, x, parts, in_brackets)
    is_row = len(x.shape) == 2 and len(picked.shape) == 1 and parts[0].kind != "slice"
    is_row = is_row and (reader.strict or "rows as vectors" not in reader.facts.habits)
    return Node("fit", (picked,), expansion=picked.reshape(1, *picked.shape)) if is_row else picked


def put(reader: Reader, x: Node, parts: tuple[Syntax, ...], new: Syntax, update: str) -> Node:
    """The array after x[parts] = new, or after an `update` such as "add" for +=."""
    test = (
        reader.node(parts[0])
        if len(parts) == 1
        and parts[0].kind not in ("slice", "word")
        and parts[0].bare.kind != "number"
        else None
    )
    if test is not None and is_test(test) and test.shape:
        whole = {it: it.args[0] for it in new if it.kind == "index" and it.args[1:] == parts}
        value = reader.node(new.swap(whole))
        if test.shape != x.shape[: len(test.shape)] or (value.shape and not whole):
            raise Misfit(f"a mask that is {said(test.shape)} cannot set entries of {said(x.shape)}")
        test = test.reshape(*test.shape, *[1] * (len(x.shape) - len(test.shape)))
        return make(
            "where", test, make(update.removesuffix(" at"), x, value) if update else value, x
        )
    places, key = key_of(reader, x, parts, True)
    old, value = make("take", x, *places, data=key), reader.node(new)
    if len(value.shape) > len(old.shape) and is_vector(value.shape):
        value = value.reshape(*[n for n in value.shape if n != 1])
    stretched(value.shape, old.shape)
    if update == "add at":
        return x + make("scatter", value.stretch(old.shape), *places, data=(key, x.shape))
    return make("put", x, make(update, old, value) if update else value, *places, data=key)


def _uses(index: str, root: Node, origin: int) -> Iterator[tuple[Any, ...]]:
    """Wherever an index picks an entry or a step: how, with what, and between which ends."""

    def parts(node: Node) -> Any:
        return node.args[1:3] if node.op == "repeat" and node.data[1] == index else node.args

    for node in below(root, parts):
        if node.op in ("take", "put") and index in node.free:
            axes = [
                (part, n)
                for part, n in zip(
                    [it for it in node.data if it[0] != NEW], node.args[0].shape, strict=False
                )
                if part[0] == AT
            ]
            for (_, n), at in zip(axes, node.args[len(node.args) - len(axes) :], strict=True):
                yield "entries", at.length, origin, n - 1 + origin
        elif node.op == "name" and (rules := [it for it in node.data.rules if it.spans]):
            for at, head in zip(node.args, rules[-1].head, strict=True):
                if names := lengths.indices_in(head):
                    ends = (lengths.at(head, {names[0]: end}) for end in rules[-1].spans[names[0]])
                    yield "entries" if node.data.by_entries else "steps", at.length, *ends
        elif node.op == "name" and node.data.is_alias:
            steps = [rule.head[0] for rule in node.data.rules]
            yield "steps", node.args[0].length, min(steps), max(steps)
        elif node.op in ("equal", "unequal"):
            for letter, other in (node.args, node.args[::-1]):
                for given in (it for it in _ids(other) if it.classes is not None):
                    yield "classes", letter.length, origin, given.classes - 1 + origin


def span_of(
    facts: Facts, letter: str, nodes: Iterable[Node], origin: int
) -> tuple[Any, Any] | None:
    """The values of an index. One that picks entries runs over them all, whatever its range."""
    index, nodes, declared = INDEX + letter, list(nodes), facts.ranges.get(letter)
    uses = [use for node in nodes for use in _uses(index, node, origin) if use[1] is not None]
    direct = {how: (first, last) for how, at, first, last in reversed(uses) if at == symbol(index)}
    is_whole = declared is None or (declared[0] == 1 and letter not in facts.steps)
    if "entries" in direct and is_whole:
        return direct["entries"]
    if found := declared or direct.get("steps") or direct.get("classes"):
        return found
    inner = {it.data[1]: it for node in nodes for it in node if it.op == "repeat"}
    for how, at, first, last in uses:
        if lengths.coefficient(at, index) == 1:  # as far as a convolution's window fits
            rest = at - symbol(index)
            for other in lengths.indices_in(rest):
                end = (
                    inner[other].args[1 + (lengths.coefficient(rest, other) > 0)].length
                    if other in inner
                    else None
                )
                rest = rest if end is None else lengths.at(rest, {other: end})
            if how == "steps" or not lengths.indices_in(rest):
                return (first, last) if how == "steps" else (origin, last - rest)
    return None


def length_of(node: Node) -> Any:
    """A value that follows from sizes and indices alone, as in N = X.shape[0]; or None."""
    if node.length is not None:
        return node.length
    if node.op == "name" and not node.args:
        return length_of(body_of(node)) if body_of(node).op != "name" else None
    if node.op in ("add", "subtract", "multiply", "divide", "negate", "fit") and not node.shape:
        parts = [length_of(arg) for arg in node.args]
        if all(part is not None for part in parts):
            return parts[0] if node.op == "fit" else make(node.op, *map(number, parts)).length
    return None
