"""One call of a function as it is typed, and the table of the functions that have a meaning."""

from collections.abc import Callable
from typing import Any, NoReturn

from unrolled.checks.algebra.shapes import (
    Axes,
    Misfit,
    said,
)
from unrolled.checks.algebra.tree import Node
from unrolled.checks.notation import arithmetic, indexing
from unrolled.checks.notation.arithmetic import body_of
from unrolled.checks.notation.context import (
    Reader,
    Role,
    Way,
)
from unrolled.checks.notation.syntax import NONE, Syntax, numeral

Handler = Callable[..., Node | list[Way]]
FUNCTIONS: dict[str, Handler] = {}


ZERO = numeral(0)


class Call:
    """One call's arguments, as they are typed. `other` is the one that takes its next reading."""

    def __init__(self, reader: Reader, syntax: Syntax, role: Role, other: tuple[int, int]) -> None:
        self.reader, self.syntax, self.role, self.other = reader, syntax, role, other
        self.name, self.is_code = syntax.text, bool(syntax.library)
        self.is_torch = syntax.library == "torch"
        self.cost, self.choices = 0, list[int]()

    def array(self, syntax: Syntax) -> Node:
        found = self.reader.readings(syntax, self.role)
        cost, node = found[self.other[1] if self.other[0] == len(self.choices) else 0]
        self.cost += cost
        self.choices.append(len(found))
        return node if body_of(node).op != "tuple" else self.refuse(syntax, "is not one array")

    def arrays(self, parts: tuple[Syntax, ...]) -> list[Node]:
        parts = parts[0].args if len(parts) == 1 and parts[0].kind in ("list", "tuple") else parts
        parts = (
            tuple(it for row in parts for it in row.args)
            if parts and parts[0].kind == "rows"
            else parts
        )
        return [
            self.array(it)
            for part in parts
            for it in (part.args if part.kind == "list" and not self.is_code else [part])
        ]

    def refuse(self, syntax: Syntax, why: str) -> NoReturn:
        self.reader.refuse(syntax, why)

    def whole(self, syntax: Syntax) -> int:
        n = self.reader.length(syntax)
        return n if isinstance(n, int) else self.refuse(syntax, "must be a whole number")

    def flag(self, syntax: Syntax | None, usual: bool = False) -> bool:
        if syntax and syntax.text not in ("True", "False", "0", "1"):
            self.refuse(syntax, "must be True or False")
        return syntax.text in ("True", "1") if syntax else usual

    def lengths(self, parts: tuple[Syntax, ...]) -> tuple[Any, ...]:
        """A shape, given as a tuple or as so many arguments."""
        if len(parts) == 1 and parts[0].kind in ("list", "tuple"):
            parts = parts[0].args
        elif (
            len(parts) == 1
            and (node := body_of(self.reader.node(parts[0], Role.COUNT))).op == "tuple"
        ):
            return tuple(map(indexing.length_of, node.args))
        return tuple(map(self.reader.length, parts))

    def axes(self, x: Node, syntax: Syntax, extra: int = 0) -> Axes:
        count, found = len(x.shape) + extra, self.lengths((syntax,)) if syntax != NONE else x.axes
        if not all(isinstance(k, int) for k in found):
            self.refuse(syntax, "is not an axis")
        if not all(-count <= k < count for k in found) or len({k % count for k in found}) < len(
            found
        ):
            raise Misfit(f"{said(x.shape)} has no axis {', '.join(map(str, found))}")
        return tuple(k % count for k in found)

    def axis(self, x: Node, syntax: Syntax, extra: int = 0) -> int:
        found = self.axes(x, syntax, extra)
        return found[0] if len(found) == 1 else self.refuse(syntax, "must be one axis")

    def along(self, x: Node, axis: Syntax, keepdims: Syntax | None) -> tuple[Axes, bool]:
        """In mathematics, the sums of a matrix's rows make a column, and of its columns a row."""
        axes = self.axes(x, axis)
        return axes, self.flag(keepdims, not self.is_code and len(axes) < len(x.shape))

    def each(self, op: str, a: Node, b: Node) -> list[Way]:
        return [*arithmetic.entrywise(op, a, b, self.is_code)]


def require_float(reader: Reader, dtype: Syntax) -> None:
    if not dtype.text.startswith(("float", "double", ".dtype")):
        reader.refuse(dtype, "is not a type that keeps the values. The checker reads only float")


def function(names: str) -> Callable[[Handler], Handler]:
    def enter(handler: Handler) -> Handler:
        FUNCTIONS.update(dict.fromkeys(names.split(), handler))
        return handler

    return enter
