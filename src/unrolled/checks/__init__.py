"""How an equation or a gradient is checked."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from unrolled.checks.answers.checking import check
from unrolled.checks.proofs.equation import Equation, definition, unchecked
from unrolled.checks.proofs.forward import Forward
from unrolled.checks.proofs.forward_pass import check_formula
from unrolled.checks.verdict import CheckFailed, attempt

if TYPE_CHECKING:
    from unrolled.checks.programs.equal import check_equal
    from unrolled.checks.programs.gradient import check_gradient

__all__ = [
    "CheckFailed",
    "Equation",
    "Forward",
    "attempt",
    "check",
    "check_equal",
    "check_formula",
    "check_gradient",
    "definition",
    "unchecked",
]


def __getattr__(name: str) -> Any:
    """These two bring SymPy with them, which a formula is checked without."""
    if name in ("check_equal", "check_gradient"):
        return getattr(import_module(f"{__name__}.programs.{name.removeprefix('check_')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
