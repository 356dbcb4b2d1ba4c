"""An equation as the page shows it: its rows, their reasons, and a mark for what was done."""

import re
from functools import cached_property
from html import escape
from importlib.resources import files
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unrolled.checks.notation.network import reading
from unrolled.checks.notation.syntax import Chain
from unrolled.checks.proofs import methods
from unrolled.checks.proofs.chains import Row, chain_of, rows_of, statements
from unrolled.checks.proofs.forward_pass import ForwardPass
from unrolled.checks.verdict import CheckFailed, Passed, Waiting

_STYLE = re.sub(r"\s+", " ", files(__package__).joinpath("equation.css").read_text("utf-8"))


class Equation:
    """Made by `Forward.derive`, `Forward.claim`, `Forward.show`, `definition` or `unchecked`."""

    def __init__(
        self,
        title: str,
        rows: tuple[Row, ...],
        kind: Literal["checked", "definition", "unchecked"],
        mark: str,
        forward: ForwardPass | None = None,
        chains: tuple[Chain, ...] = (),
    ) -> None:
        self.title, self.rows, self.kind, self.forward = title, rows, kind, forward
        self.mark, self.chains = mark, chains

    def prove(self) -> None:
        """Check the steps, if there are any that wait for it. Showing an equation does this."""

    def evaluate(
        self, values: dict[str, ArrayLike] | None = None, *, chain: int = -1, **indices: int
    ) -> NDArray[np.float64]:
        """The value of the derivation's last line, to hold code to. See `Forward.evaluate`."""
        if self.forward is None or not self.chains:
            raise ValueError(f"“{self.title}” is not a derivation, so it has no result.")
        return self.forward.evaluate(self.chains[chain].lines[-1].tree, values, **indices)

    def check(self, answer: str) -> Passed | Waiting:
        """Check a reader's answer, in LaTeX, against this forward pass. See `check_formula`."""
        if self.forward is None:
            raise ValueError(f"“{self.title}” has no forward pass to check an answer against.")
        return self.forward.check_answer(answer, self.chains)

    def __repr__(self) -> str:
        self.prove()
        return "\n".join([*(f"{row.left} {row.right}" for row in self.rows), f"({self.mark})"])

    def _repr_html_(self) -> str:
        self.prove()
        rows = "".join(
            f'<div class="ur-statement"><div class="ur-left">{_maths(row.left)}</div>'
            f'<div class="ur-step">{_maths("{}" + row.right)}{_reason(row.reason)}</div></div>'
            for row in self.rows
        )
        wide = " ur-wide-left" if any(_is_wide(row.left) for row in self.rows) else ""
        tick = "✓ " if self.kind == "checked" else ""
        return (
            f"<style>{_STYLE}</style>"
            f'<div class="ur-equation {self.kind}-equation" data-title="{escape(self.title)}">'
            f'<div class="ur-rows{wide}" tabindex="0" role="group" '
            f'aria-label="{escape(self.title)}">{rows}</div>'
            f'<div class="ur-mark">{tick}{escape(self.mark)}</div></div>'
        )


class Derivation(Equation):
    """Steps that are data until they are shown. Its mark is read from their form.

    So a list of equations can give marks without proving. The proof sets the mark that it earned.
    """

    forward: ForwardPass

    def __init__(
        self, title: str, rows: tuple[Row, ...], forward: ForwardPass, at_points: bool
    ) -> None:
        self.title, self.rows, self.kind, self.forward = title, rows, "checked", forward
        self._at_points, self._proved = at_points, False

    @cached_property
    def chains(self) -> tuple[Chain, ...]:  # type: ignore[override]
        with reading():
            return tuple(
                chain_of(rows, self.forward.draft.known) for rows in statements(list(self.rows))
            )

    @cached_property
    def mark(self) -> str:  # type: ignore[override]
        used = (methods.called_for(self.forward, chain, self._at_points) for chain in self.chains)
        return methods.mark(max(method for each in used for method in each), self.forward)

    def prove(self) -> None:
        if self._proved:
            return
        try:
            used = [self.forward.check(chain, self._at_points) for chain in self.chains]
        except CheckFailed as failure:
            raise CheckFailed(f"{self.title}. {failure}") from None
        self.mark, self._proved = methods.mark(max(map(max, used)), self.forward), True


def definition(title: str, text: str) -> Equation:
    """A definition that no derivation starts from, so it may use any LaTeX."""
    return Equation(title, tuple(rows_of(text)), "definition", "definition")


def unchecked(title: str, text: str, *, why: str) -> Equation:
    """A claim that the checker cannot express. Its mark says so, and why."""
    return Equation(title, tuple(rows_of(text)), "unchecked", f"not checked: {why}")


def _is_wide(tex: str) -> bool:
    """Whether a left side is more than a few symbols, too many to align on a phone."""
    tex = re.sub(r"[_^]\{\\mathrm\{\w+\}\}", "", tex)
    tex = re.sub(
        r"\\frac\{\\partial[^{}]*\}|[_^](\{[^{}]*\}|\\?\w)|\\(left|right|[bB]ig|\W)", "", tex
    )
    return len(re.sub(r"[{}\s]", "", re.sub(r"\\[a-zA-Z]+", "x", tex))) > 5


def _maths(tex: str) -> str:
    tex = re.sub(
        r"(,(?:\\[ ,;]|\s)+)-", r"\1{-}", tex
    )  # after a space, TeX sets − as a subtraction
    return rf'<span class="math">\(\displaystyle {escape(tex)}\)</span>' if tex else ""


def _reason(reason: str) -> str:
    words = re.sub(r"\$(.+?)\$", r'<span class="math">\\(\1\\)</span>', escape(reason, quote=False))
    return f'<span class="ur-reason">{words}</span>' if reason else ""
