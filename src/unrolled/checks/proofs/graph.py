"""A computation as SymPy scalars: differentiate it, put numbers in it, prove it zero.

Every entry of a defined quantity is a symbol of its own, a *wire*, whose definition mentions only
earlier symbols. That keeps expressions small, and lets one differentiate by an intermediate value.
"""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import sympy as sp

from unrolled.checks.proofs.functions import Stop

DIGITS = 60
_MOST_ENTRIES = 2500
_MPMATH_NAMES: dict[str, Any] = {"Abs": abs, "Min": min, "Max": max}
_MPMATH_NAMES["Heaviside"] = lambda x, at_zero=0.5: mpmath.mpf(x > 0 if x else at_zero)


def _fold(expr: sp.Expr, leaf: Callable[[sp.Expr], Any], memo: dict[sp.Expr, Any]) -> Any:
    """Redo the sums, products and whole powers of `expr` on whatever `leaf` returns."""
    if expr not in memo:
        if expr.is_Add:
            memo[expr] = sum(_fold(arg, leaf, memo) for arg in expr.args)
        elif expr.is_Mul:
            memo[expr] = math.prod(_fold(arg, leaf, memo) for arg in expr.args)
        elif expr.is_Pow and expr.exp.is_Integer:
            memo[expr] = _fold(expr.base, leaf, memo) ** int(expr.exp)
        else:
            memo[expr] = leaf(expr)
    return memo[expr]


class Graph:
    """The wires of one computation."""

    def __init__(self) -> None:
        self.wires: dict[sp.Symbol, sp.Expr] = {}
        self._partials: dict[sp.Expr, dict[sp.Symbol, sp.Expr]] = {}
        self._totals: dict[tuple[sp.Symbol, sp.Symbol], sp.Expr] = {}
        self._flat: dict[sp.Expr, sp.Expr] = {}
        self._atoms: dict[sp.Expr, sp.Symbol] = {}

    def inputs(self, name: str, places: Sequence[int], kind: str) -> list[sp.Symbol]:
        if max(places) >= _MOST_ENTRIES:
            raise ValueError(f"{name} has too many entries for a proof. Try smaller sizes.")
        assume = {"positive": True} if kind else {"real": True}
        entries = [sp.Dummy(f"{name}[{k}]", **assume) for k in places]
        if kind in ("distribution", "one-hot"):
            entries[-1] = self.wire(name, 1 - sp.Add(*entries[:-1]))
        return entries

    def wire(self, name: str, definition: sp.Expr) -> sp.Symbol:
        symbol = sp.Dummy(name, real=True)
        self.wires[symbol] = definition
        return symbol

    def derivative(self, expr: sp.Expr, by: sp.Symbol) -> sp.Expr:
        """The total derivative: SymPy differentiates each definition, from `by` onward.

        This runs forward, so it shares no step with the backward passes that it is to check.
        """
        if expr not in self._partials:
            self._partials[expr] = {s: expr.diff(s) for s in expr.free_symbols}
        return sp.Add(*(d * self._total(s, by) for s, d in self._partials[expr].items()))

    def _total(self, symbol: sp.Symbol, by: sp.Symbol) -> sp.Expr:
        if symbol == by or symbol not in self.wires:
            return sp.Integer(symbol == by)
        if (symbol, by) not in self._totals:
            total = self.derivative(self.wires[symbol], by)
            self._totals[symbol, by] = total if total.is_Atom else self.wire("total", total)
        return self._totals[symbol, by]

    def numbers(self, value_of: Callable[[sp.Symbol], Any]) -> Callable[[sp.Expr], Any]:
        """A function that evaluates expressions to DIGITS digits, given each input's value."""
        memo: dict[sp.Expr, Any] = {}

        def leaf(expr: sp.Expr) -> Any:
            if expr in self.wires:
                return _fold(self.wires[expr], leaf, memo)
            if expr.is_Symbol:
                return mpmath.mpmathify(value_of(expr))
            if expr.is_Atom:
                return mpmath.mpmathify(expr.evalf(DIGITS)) if expr.is_real else mpmath.nan
            args = [_fold(arg, leaf, memo) for arg in expr.args]
            if expr.is_Pow:
                return args[0] ** args[1]
            if hasattr(expr, "written_out"):
                return expr.written_out(mpmath, *args)
            name = expr.func.__name__
            known = getattr(expr, "example", _MPMATH_NAMES.get(name))
            return (known or getattr(mpmath, name))(*args)

        def evaluate(expr: sp.Expr) -> Any:
            with mpmath.workdps(DIGITS):
                return _fold(expr, leaf, memo)

        return evaluate

    def flatten(self, expr: sp.Expr) -> sp.Expr:
        """`expr` over the inputs alone, with one symbol, an *atom*, for each tanh(…), log(…), …"""
        return _fold(expr, self._flatten_leaf, self._flat)

    def _flatten_leaf(self, expr: sp.Expr) -> sp.Expr:
        if expr in self.wires:
            return self.flatten(self.wires[expr])
        if expr.is_Atom:
            return expr
        if isinstance(expr, Stop):
            return self.flatten(expr.args[0])
        call = expr.func(*(sp.expand(self.flatten(arg)) for arg in expr.args))
        if call.is_Rational or call.func is sp.atanh:  # left bare, so that tanh can undo it
            return call
        if call.is_Mul and call.args[0] == -1:  # SymPy turns tanh(-a) into -tanh(a)
            return -self._atoms.setdefault(-call, sp.Dummy("atom"))
        return self._atoms.setdefault(call, sp.Dummy("atom"))

    def proves_zero(self, expr: sp.Expr) -> bool:
        """Whether `expr` is zero for all inputs. False means "not proved", no more."""
        flat = self.flatten(expr)
        if _cancels(flat):  # zero whatever the atoms are, so also for their true values
            return True
        full = self._written_out(flat)
        if _cancels(sp.expand(full)):
            return True
        if any(e.exp.is_Rational and abs(e.exp) > 64 for e in full.atoms(sp.exp)):
            return False  # to SymPy exp(1000) is a polynomial of that degree, too high to factor
        return bool(sp.simplify(sp.expand_log(sp.factor(full, deep=True))) == 0)

    def vanishes_at(self, expr: sp.Expr, seed: int) -> bool:
        """Whether `expr` is exactly zero with a random fraction for every input and atom."""

        def leaf(atom: sp.Expr) -> sp.Expr:
            return atom if atom.is_Rational else sp.Rational(draw.randint(1, 10**9), 10**9)

        draw = random.Random(seed)
        return bool(_fold(self.flatten(expr), leaf, {}) == 0)

    def _written_out(self, expr: sp.Expr) -> sp.Expr:
        calls = {symbol: call for call, symbol in self._atoms.items()}
        while expr.free_symbols & calls.keys():
            expr = expr.xreplace(calls)
        return expr.replace(
            lambda e: hasattr(e, "written_out"), lambda e: e.written_out(sp, *e.args)
        )


def _cancels(expr: sp.Expr) -> bool:
    """Expand `expr` as a ratio of polynomials in its leaves, and see if anything is left."""
    leaves: list[sp.Expr] = []

    def collect(leaf: sp.Expr) -> float:
        if not leaf.is_Rational:
            leaves.append(leaf)
        return math.nan

    _fold(expr, collect, {})
    field, *unknowns = sp.field(sp.symbols(f"u:{len(leaves) + 1}"), sp.ZZ)
    named = dict(zip(leaves, unknowns, strict=False))
    return not _fold(expr, lambda leaf: named[leaf] if leaf in named else field(leaf), {})
