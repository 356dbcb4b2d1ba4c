"""What the table of operations computes with: a node of a tree, or a value on a tape.

So each rule is written once. Given nodes it builds a formula, and given values it works one out.
"""

from typing import Any, Self

from unrolled.checks.algebra.lengths import Shape
from unrolled.checks.algebra.shapes import Axes


class Operand:
    __slots__ = ()
    shape: Shape

    def make(self, op: str, *operands: Any, data: Any = None) -> Self:
        """An operation on these operands, which may be plain numbers or lengths."""
        raise NotImplementedError

    def apply(self, op: str, *others: Any, data: Any = None) -> Self:
        return self.make(op, self, *others, data=data)

    def __add__(self, other: Any) -> Self:
        return self.make("add", self, other)

    def __sub__(self, other: Any) -> Self:
        return self.make("subtract", self, other)

    def __mul__(self, other: Any) -> Self:
        return self.make("multiply", self, other)

    def __truediv__(self, other: Any) -> Self:
        return self.make("divide", self, other)

    def __pow__(self, other: Any) -> Self:
        return self.make("power", self, other)

    def __radd__(self, other: Any) -> Self:
        return self.make("add", other, self)

    def __rsub__(self, other: Any) -> Self:
        return self.make("subtract", other, self)

    def __rmul__(self, other: Any) -> Self:
        return self.make("multiply", other, self)

    def __rtruediv__(self, other: Any) -> Self:
        return self.make("divide", other, self)

    def __neg__(self) -> Self:
        return self.make("negate", self)

    def __matmul__(self, other: Any) -> Self:
        return self.make("matmul", self, other)

    @property
    def axes(self) -> Axes:
        return tuple(range(len(self.shape)))

    @property
    def T(self) -> Self:
        return self.apply("transpose", data=self.axes[::-1])

    def sum(self, axes: Axes | None = None, keep: bool = False) -> Self:
        return self.apply("sum", data=(self.axes if axes is None else axes, keep))

    def reshape(self, *shape: Any) -> Self:
        return self if shape == self.shape else self.apply("reshape", data=shape)

    def stretch(self, shape: Shape) -> Self:
        return self if shape == self.shape else self.apply("stretch", data=shape)

    def summed_to(self, shape: Shape) -> Self:
        """Undo a broadcast: what was used many times gets the sum over its uses."""
        extra = len(self.shape) - len(shape)
        axes = tuple(k for k in self.axes if k < extra or shape[k - extra] != self.shape[k])
        return self.sum(axes).reshape(*shape) if axes else self
