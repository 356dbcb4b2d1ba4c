"""What the signs of arithmetic mean. Code follows NumPy. In mathematics, shapes settle them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from unrolled.checks.algebra.operations import OPERATIONS
from unrolled.checks.algebra.shapes import Misfit, is_number, is_vector, said, squeezed
from unrolled.checks.algebra.tree import Node, make
from unrolled.checks.notation.context import CHARITY, LESS_LIKELY, Reader, Reading, Way, fitting
from unrolled.checks.notation.syntax import Syntax

COMPARISONS = {">": "above", "<": "below", r"\ge": "at least", r"\le": "at most"}
COMPARISONS |= {"=": "equal", "==": "equal", r"\neq": "unequal"}
_MOST_FACTORS = 16


def fit(x: Node, *shape: Any) -> Node:
    """The same entries, as a column, a row or a number. It is not shown."""
    return x if x.shape == shape else make("fit", x, data=shape)


def body_of(node: Node) -> Node:
    """What a name stands for, through any other names."""
    for _ in range(50):
        if node.op == "fit":
            node = node.args[0]
        elif node.op == "name" and node.data.rules:
            node = node.data.rules[-1].body
        else:
            break
    return node


def is_test(node: Node) -> bool:
    """Whether NumPy would hold it as True and False."""
    node = body_of(node)
    is_input = node.op == "input" and node.data.kind == "binary"
    return is_input or node.op in (*COMPARISONS.values(), "both", "not")


def _refused(words: str) -> Node:
    raise Misfit(words)


def entrywise(op: str, a: Node, b: Node, is_code: bool, strict: bool = False) -> Iterator[Way]:
    """A sum, quotient or the like. In mathematics a column and a row never add up to a matrix."""
    is_sum, x, y = op in ("add", "subtract"), a.shape, b.shape
    if is_code or x == y:
        is_or = (
            is_code
            and op == "add"
            and all(body_of(it).op != "input" and is_test(it) for it in (a, b))
        )
        yield 0, partial(make, "maximum" if is_or else op, a, b)
    elif is_number(x) or is_number(y):
        one, many = (a, y) if is_number(x) else (b, x)
        cost = (
            0
            if not is_sum or one.length == 0
            else LESS_LIKELY * (one.length is None)
            if is_vector(many)
            else CHARITY
        )
        if strict and cost == CHARITY:
            yield 0, partial(_refused, f"a number cannot be added to {said(many)}")
        else:
            yield cost, partial(make, op, *(fit(it) if it is one else it for it in (a, b)))
    elif (*x, 1) == y or (*y, 1) == x:
        yield 0, partial(make, op, *(fit(it, *max(x, y, key=len)) for it in (a, b)))
    elif strict or (is_vector(x) and is_vector(y) and op != "multiply" and not _has_bias(a, b)):
        yield 0, partial(_refused, f"{said(x)} and {said(y)} do not match entry by entry")
    elif sorted(map(len, (x, y))) == [1, 2]:
        vector, other = (a, y) if len(x) == 1 else (b, x)
        for shape in [(*vector.shape, 1), (1, *vector.shape)]:
            if not is_vector(other) or (shape == other) == (op != "multiply"):
                both = (fit(it, *shape) if it is vector else it for it in (a, b))
                yield CHARITY, partial(make, op, *both)
    else:
        yield CHARITY, partial(make, op, a, b)


def _has_bias(a: Node, b: Node) -> bool:
    """In x W + b, a bare input that is added to a row is a row."""
    return squeezed(a.shape) == squeezed(b.shape) and any(
        it.op == "name" and it.data.input and len(it.shape) == 1 for it in (a, b)
    )


def combined(
    reader: Reader, op: str, left: list[Reading], right: list[Reading], is_code: bool
) -> list[Reading]:
    reader.facts.effort.spend(2 * len(left) * len(right))
    return fitting(
        (x + y + cost, way)
        for x, a in left
        for y, b in right
        for cost, way in entrywise(op, a, b, is_code, reader.strict)
    )


def power(reader: Reader, syntax: Syntax, base: Node, exponent: Node, whole: Any) -> Iterator[Way]:
    """Entry by entry, but for a square matrix in mathematics. `whole` is the exponent's length."""
    is_matrix = not is_vector(base.shape) and syntax.text == "^"
    if (
        is_matrix
        and whole is not None
        and (isinstance(whole, int) or not hasattr(whole, "denominator"))
    ):
        yield 0, partial(make, "matrix power", base, data=whole)
    if not (is_matrix and reader.strict):
        ways = entrywise("power", base, exponent, bool(syntax.library), reader.strict)
        yield from ((cost + CHARITY * is_matrix, way) for cost, way in ways)


def product(reader: Reader, syntax: Syntax, factors: list[list[Reading]]) -> list[Reading]:
    if len(syntax.args) > _MOST_FACTORS:
        reader.refuse(syntax, f"has over {_MOST_FACTORS} factors in one product")
    if syntax.library:  # from the left, as Python does it
        found = factors[0]
        for sign, factor in zip(syntax.text, factors[1:], strict=True):
            pairs = ((x + y, a, b) for x, a in found for y, b in factor)
            found = fitting(
                (c + d, way) for c, a, b in pairs for d, _, way in _in_code(reader, a, sign, b)
            )
        return found
    numbers, arrays, signs, pending = [], list[list[Reading]](), "", " "
    for sign, factor in zip(f" {syntax.text}", factors, strict=True):
        pending = sign if pending in " ·*" and sign != " " else pending
        if all(is_number(it.node.shape) for it in factor) and "&" not in syntax.text:
            numbers.append(factor)
        else:
            signs, pending = signs + pending * bool(arrays), " "
            arrays.append(factor)
    if reader.strict and {" ", "⊙"} <= set(signs):
        reader.refuse(syntax, "has two readings, as A b ⊙ c does: add parentheses")
    found, *rest = numbers + ([_bracketed(reader, arrays, signs)] if arrays else [])
    for factor in rest:
        found = fitting((x + y, partial(scaled, a, b)) for x, a in found for y, b in factor)
    return found


def scaled(a: Node, b: Node) -> Node:
    return make("multiply", *(fit(it) if is_number(it.shape) else it for it in (a, b)))


def _bracketed(reader: Reader, factors: list[list[Reading]], signs: str) -> list[Reading]:
    """Every way to bracket a product. A matrix product binds tighter than an entrywise one."""
    spans = {
        (k, k + 1): {f"{n}": it for n, it in enumerate(factor)} for k, factor in enumerate(factors)
    }
    misfit = None
    for width in range(2, len(factors) + 1):
        for first in range(len(factors) - width + 1):
            found: dict[str, Reading] = {}
            for k in range(first + width - 1, first, -1):
                for left, (x, a) in spans[first, k].items():
                    for right, (y, b) in spans[k, first + width].items():
                        reader.facts.effort.spend(8)
                        for cost, meant, way in _in_mathematics(reader, a, signs[k - 1], b):
                            # What differs only as (A B) C does from A (B C) has the same key.
                            loose = [
                                meant != "⊙" and "⊙" in it and it[0] != "(" for it in (left, right)
                            ]
                            sides = (
                                f"({it})" if wrap else it
                                for it, wrap in zip((left, right), loose, strict=True)
                            )
                            cost += x + y + CHARITY * any(loose)
                            if (key := meant.join(sides)) not in found or cost < found[key].cost:
                                try:
                                    found[key] = Reading(cost, way())
                                except Misfit as error:
                                    misfit = misfit or error
            spans[first, first + width] = dict(sorted(found.items(), key=lambda it: it[1].cost)[:6])
    if not spans[0, len(factors)]:
        raise misfit or Misfit("its factors do not multiply")
    return [*spans[0, len(factors)].values()]


def _in_code(reader: Reader, a: Node, sign: str, b: Node) -> Iterator[tuple[int, str, Any]]:
    if sign in "@*⊙":
        yield 0, sign, partial(make, "matmul" if sign == "@" else "multiply", a, b)
        yield from _chain_rule(a, b) if sign == "@" else ()
    elif sign == "·":
        yield 0, sign, partial(make, "dot", a, b)
    else:
        yield from _in_mathematics(reader, a, sign, b)


def _in_mathematics(reader: Reader, a: Node, sign: str, b: Node) -> Iterator[tuple[int, str, Any]]:
    """Each way to multiply two factors, with its cost and a sign for what it means."""
    x, y, habits = a.shape, b.shape, reader.facts.habits
    if sign == "&":
        yield (
            0,
            "⊙",
            partial(make, "both", a, b)
            if is_test(a) and is_test(b)
            else partial(_refused, "& joins only conditions"),
        )
        return
    if is_number(x) or is_number(y):
        yield 0, " ", partial(scaled, a, b)
        return
    alike = is_vector(x) and squeezed(x) == squeezed(y) and (x[0] == 1) == (y[0] == 1)
    is_outer = is_vector(x) and is_vector(y) and x[0] != 1 and y[0] == 1
    if sign in " ·*@" or is_outer:
        yield (
            LESS_LIKELY * (sign == "*" and x == y and "side by side" in habits),
            " ",
            partial(make, "times", a, b),
        )
    if reader.strict and sign != "⊙":
        return
    if sign == "⊗" and is_vector(x) and is_vector(y) and not is_outer:
        yield LESS_LIKELY, " ", partial(make, "outer", a, b)
    if sign == "·" and alike:
        is_dot = bool(habits & {"⊙", "*", "dot"}) or not (_is_gate(a) or _is_gate(b))
        yield LESS_LIKELY * (not is_dot), "·", partial(make, "inner", a, b)
        yield LESS_LIKELY * is_dot, "⊙", next(entrywise("multiply", a, b, False))[1]
    elif not is_outer:
        cost = {
            " ": CHARITY,
            "·": LESS_LIKELY,
            "*": LESS_LIKELY * ("⊙" in habits and "side by side" not in habits),
        }.get(sign, 0)
        # A row may scale a batch with no sign between, but a misfit W x is no such thing.
        is_scale = len(x + y) > 3 and is_vector(x) != is_vector(y) and y[-1] != 1
        for more, way in entrywise("multiply", a, b, False, reader.strict):
            if sign != " " or not more or is_scale:
                yield cost + more, "⊙", way
    if sign in " ·*" and not reader.strict:
        yield from _chain_rule(a, b)


def _chain_rule(a: Node, b: Node) -> Iterator[tuple[int, str, Any]]:
    """A gradient times a Jacobian, written with no care for the layout of the two."""

    def pulled(upstream: Node, jacobian: Node) -> Node:
        top, by = jacobian.args
        if squeezed(upstream.shape) != squeezed(top.shape):
            raise Misfit(f"{said(upstream.shape)} is not a gradient of {said(top.shape)}")
        whole = jacobian.expansion.reshape(*top.shape, *by.shape)  # type: ignore[union-attr]
        along = upstream.reshape(*top.shape, *[1] * len(by.shape))
        return Node("times", (a, b), expansion=(along * whole).sum(top.axes))

    for upstream, jacobian in ((a, b), (b, a)):
        if jacobian.op == "partial" and not is_number(jacobian.args[0].shape):
            yield CHARITY, " ", partial(pulled, upstream, jacobian)


def _is_gate(factor: Node) -> bool:
    """w · x is a dot product, but what a gate or a gradient multiplies goes entry by entry."""
    ops = {body_of(node).op for node in factor}
    return "partial" in ops or any(OPERATIONS[op].activation for op in ops & OPERATIONS.keys())


def blocks(rows: list[list[Node]]) -> Node:
    """A matrix from its entries or blocks. What is one column wide is a vector."""

    def as_matrix(x: Node) -> Node:
        return x.reshape(*[*x.shape, 1, 1][: max(2, len(x.shape))])

    joined = [make("concatenate", *map(as_matrix, row), data=1) for row in rows]
    whole = make("concatenate", *joined, data=0) if joined[1:] else joined[0]
    is_column = whole.shape[1:] == (1,) and any(len(row[0].shape) < 2 for row in rows)
    entries = tuple(entry for row in rows for entry in row)
    return Node(
        "blocks",
        entries,
        tuple(map(len, rows)),
        expansion=whole.reshape(whole.shape[0]) if is_column else whole,
    )
