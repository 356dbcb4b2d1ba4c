"""The layout of a derivative, and of what it may be taken by."""

from typing import Any

from unrolled.checks.algebra.shapes import (
    ALL,
    is_number,
    is_vector,
)
from unrolled.checks.algebra.tree import Node, make, number


def stacked(letter: str, span: tuple[Any, Any], term: Node) -> Node:
    """Every step of a sequence, or every entry of what was defined entry by entry."""
    shape = (span[1] - span[0] + 1, *term.shape)
    return Node("repeat", (term, *map(number, span)), ("stack", letter, False), shape)


def derivative(top: Node, by: Node) -> Node:
    """A gradient has the shape of what it is taken by, and a Jacobian has a row for each output."""
    whole = _by(top.reshape() if is_number(top.shape) else top, by)
    if is_number(by.shape) and not is_number(top.shape):
        whole = whole.reshape(*top.shape)
    elif is_vector(top.shape) and is_vector(by.shape) and not is_number(top.shape):
        whole = whole.reshape(*(n for n in whole.shape if n != 1))
    return Node("partial", (top, by), expansion=whole)


def _by(top: Node, by: Node) -> Node:
    """With the axes of `top`, and then those of `by`: a name, or some or all of its entries."""
    count = len(top.shape)
    if by.op == "name":
        if by.data.input and by.data.input.kind == "ids":
            raise ValueError("Ids are whole numbers, and so have no gradient.")
        return Node("derivative", (top, by), shape=top.shape + by.shape)
    if by.op == "take":
        return make("take", _by(top, by.args[0]), *by.args[1:], data=((ALL,),) * count + by.data)
    if by.op == "padded":
        return Node("padded", (_by(top, by.args[0]),), shape=top.shape + by.shape)
    if by.op == "repeat" and by.data[0] == "stack":
        rows = stacked(by.data[1], (by.args[1].length, by.args[2].length), _by(top, by.args[0]))
        order = (*range(1, count + 1), 0, *rows.axes[count + 1 :])
        return make("transpose", rows, data=order) if count else rows
    if by.op in ("fit", "reshape", "whole") or (
        by.op in ("turn", "transpose") and is_vector(by.shape)
    ):
        return _by(top, by.args[0] if by.args else by.expansion or by).reshape(
            *top.shape, *by.shape
        )
    if by.op in ("turn", "transpose", "concatenate") and not count:
        return make(by.op, *(_by(top, part) for part in by.args), data=by.data)
    if by.op == "blocks":
        return _by(top, by.expansion or by)
    raise ValueError("A derivative is taken by a named quantity, or by entries of one.")
