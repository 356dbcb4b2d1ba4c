"""The primitive functions, for SymPy.

Those that SymPy lacks are kept whole, with a derivative rule, because written out in exponentials
they make proofs slow. The tests hold each rule to SymPy's derivative of the written-out form.
"""

from collections.abc import Callable
from typing import Any

import mpmath
import sympy as sp

from unrolled.checks.algebra.numbers import radius


class Sigmoid(sp.Function):
    """σ(a)."""

    @classmethod
    def eval(cls, a: sp.Expr) -> sp.Expr | None:
        return cls.written_out(sp, a) if a == 0 or isinstance(a, sp.log) else None

    @staticmethod
    def written_out(maths: Any, a: Any) -> Any:
        return 1 / (1 + maths.exp(-a))

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return self * (1 - self)


class Softmax(sp.Function):
    """Softmax(i, *z) is entry i of softmax(z), counted from 0."""

    @staticmethod
    def written_out(maths: Any, i: Any, *z: Any) -> Any:
        return maths.exp(z[int(i)]) / sum(maths.exp(entry) for entry in z)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        i, *z = self.args
        j = argindex - 2
        return self * (int(i == j) - Softmax(j, *z))


class Stop(sp.Function):
    """Passes a value forward and no gradient back."""

    @staticmethod
    def written_out(maths: Any, value: Any) -> Any:
        return value

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.S.Zero


class AnyLoss(sp.Function):
    """ℓ, any smooth function. A proof knows nothing about it; numbers need one example of it."""

    @staticmethod
    def example(*x: Any) -> Any:
        return mpmath.sin(sum(entry / k for k, entry in enumerate(x, start=1))) + sum(x) ** 2 / 8

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return AnySlope(argindex, *self.args)


class AnySlope(sp.Function):
    """AnySlope(k, *x) is the derivative of ℓ by its k-th argument."""

    @staticmethod
    def example(k: Any, *x: Any) -> Any:
        return mpmath.cos(sum(entry / n for n, entry in enumerate(x, start=1))) / k + sum(x) / 4


class SpectralRadius(sp.Function):
    """The largest size of an eigenvalue of the square matrix whose entries are given."""

    @staticmethod
    def written_out(maths: Any, *entries: Any) -> Any:
        if maths is not sp:
            return radius(maths, *entries)
        n = round(len(entries) ** 0.5)
        return sp.Max(*(abs(value) for value in sp.Matrix(n, n, entries).eigenvals()))


# The functions of the table of operations that are not made from others.
PRIMITIVES: dict[str, Callable[..., sp.Expr]] = {
    **{name: getattr(sp, name) for name in ("tanh", "exp", "log", "sqrt", "erf", "sin", "cos")},
    "sigmoid": Sigmoid,
    "abs": sp.Abs,
    "maximum": sp.Max,
    "radius": SpectralRadius,
    "pi": lambda x: x * sp.pi,
}
