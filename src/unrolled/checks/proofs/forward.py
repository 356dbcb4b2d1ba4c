"""A forward pass written in LaTeX, and the equations that follow from it."""

from unrolled.checks.proofs.chains import rows_of
from unrolled.checks.proofs.equation import Derivation, Equation
from unrolled.checks.proofs.forward_pass import ForwardPass


class Forward(ForwardPass):
    r"""The definitions that a derivation starts from.

    Args:
        definitions: one a line, such as ``h_t = \tanh(a_t)``, in any order.
        inputs: the shape of each quantity that has no definition: ``"H×d"``, ``"H"`` for a column,
            ``"1"`` for a scalar, ``"positive 1"``, ``"distribution V"`` for a column that sums to
            one, or ``"one-hot V"``.
        sizes: the sizes to check at. Unequal ones show a wrong transpose. Given several values,
            such as ``range(1, 5)``, every check is made at each. One that is left out gets a
            small value.
        indices: the range of each index, such as ``{"t": "1..T"}``. Maths counts from 1.
    """

    given, check, evaluate = ForwardPass.given, ForwardPass.check, ForwardPass.evaluate

    def show(self, title: str, *names: str) -> Equation:
        """The definitions of these names, marked as definitions."""
        rows = []
        for name in names:
            if (source := self.source_of(name)) is None:
                raise ValueError(f"{name} has no definition to show.")
            rows += rows_of(source)
        return Equation(title, tuple(rows), "definition", "definition", self)

    def derive(self, title: str, steps: str, *, at_points: bool = False) -> Equation:
        """Check a derivation, one step a line with its reason after %, and return it to show.

        Every derivative in it is taken by SymPy, from the definitions. `at_points` compares exactly
        at random points, for what is too large to prove. A false step raises CheckFailed.
        """
        equation = self.claim(title, steps, at_points=at_points)
        equation.prove()
        return equation

    def claim(self, title: str, steps: str, *, at_points: bool = False) -> Derivation:
        """Like `derive`, but the check waits until the equation is shown, or `prove` is called."""
        return Derivation(title, tuple(rows_of(steps)), self, at_points)
