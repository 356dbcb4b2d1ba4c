"""The way in: from the texts that a reader typed to a verdict."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

from unrolled.checks.algebra import lengths
from unrolled.checks.algebra.arrays import Missing
from unrolled.checks.algebra.numbers import Effort
from unrolled.checks.algebra.shapes import Misfit
from unrolled.checks.answers import judging
from unrolled.checks.answers.asked import Ask
from unrolled.checks.answers.claim import Bench, Claim, NoStep
from unrolled.checks.answers.marking import page
from unrolled.checks.answers.sheet import Sheet
from unrolled.checks.notation.definitions import mentions
from unrolled.checks.notation.draft import Draft
from unrolled.checks.notation.network import Network, reading
from unrolled.checks.notation.shape_box import from_text
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.syntax import letters_in, name
from unrolled.checks.notation.writing import in_words
from unrolled.checks.verdict import NotRead, Passed, Unreadable, Verdict, Waiting

_SPECIAL = re.compile(
    r"“(?!not? )[^”]*"
    r"(ortho|diagonal|triangular|unit |normali[sz]|zero|identity|causal|cent[er]+d|\bsum)"
)


class Checker:
    """Checks answers about one forward pass. `sizes` has values, for where letters will not do."""

    def __init__(self, draft: Draft, sizes: Mapping[str, int]) -> None:
        self.draft, self.sizes = draft, dict(sizes)
        self.given = {key: self.sizes[key] for key in draft.sizes}
        self._ends = frozenset(lengths.symbols_in(tuple(draft.ranges.values())))
        self._for_asks: dict[tuple[Ask, ...], Network] = {}

    @cached_property
    def network(self) -> Network:
        """With its sizes as letters or, if it fits only at their given values, at those."""
        ends = self._last_steps(())
        if ends:  # a size that picks one of those steps stays too, as the k of z_k
            picking = {key for it in self.draft.definitions for key in letters_in(it.value)}
            ends |= {k for k, n in self.draft.sizes.items() if k in picking or type(n) is not int}
        kept = {key: n for key, n in self.given.items() if n == 1 or key in ends}
        try:
            return Network(self.draft, kept)
        except Unreadable:
            with suppress(Unreadable):
                return Network(self.draft, self.given)
            raise

    def _last_steps(self, asks: Sequence[Ask]) -> set[str]:
        """The sizes that end a range, if steps are written out with numbers, as in L_2 = 0."""
        draft = self.draft
        trees = [tree for it in draft.definitions for tree in (it.value, name(it.key, *it.steps))]
        names = (it for tree in (*trees, *(ask.left for ask in asks)) for it in tree if it.args)
        steps = [
            it.args[0].text for it in names if it.kind == "name" and it.text in draft.known.stepped
        ]
        is_written_out = any(step.isdigit() and int(step) > 1 for step in steps)
        return {*self._ends} if is_written_out else set()

    def holds(self, network: Network, ask: Ask) -> bool:
        """Whether the book's own answer is right at sizes other than the book's."""
        with suppress(Misfit, Missing, NoStep, ValueError):
            left, *conditions = (page(network, it) for it in (ask.left, *ask.conditions))
            right = page(network, ask.right or ask.left)
            claim = Claim(Bench(network, Effort(), {}), left, conditions, right, True)
            return claim.is_right(
                right.stretch(left.shape) if right.length == 0 else right.reshape(*left.shape)
            )
        return False

    def _network_for(self, asks: tuple[Ask, ...]) -> Network:
        """An exercise is checked at other sizes too, but for those it is written out for."""
        if asks not in self._for_asks:
            for keys in (self._last_steps(asks), self._ends, self.sizes):
                pinned = {key: n for key, n in self.sizes.items() if key in keys}
                with suppress(Unreadable):
                    network = Network(self.draft, pinned)
                    if all(self.holds(network, ask) for ask in asks):
                        break
            self._for_asks[asks] = network
        return self._for_asks[asks]

    @reading()
    def check(
        self, text: str, asks: Sequence[Ask] = (), every_input_counts: bool = False
    ) -> Passed | Waiting:
        network = self._network_for(tuple(asks)) if asks else self.network
        sheet = Sheet(self.draft, text, asks)
        if not sheet.lines and not sheet.definitions:
            return Waiting()
        if every_input_counts:
            self._require_each_input(sheet)
        try:
            return judging.judge(sheet, network, asks)
        except Missing:  # as where the forward pass lists its entries one by one
            if asks or self.given.keys() <= network.pinned.keys():
                raise
            return judging.judge(sheet, Network(self.draft, self.given), asks)

    def _require_each_input(self, sheet: Sheet) -> None:
        """A shape that nothing uses is most often a slip in the forward pass, or a typo."""
        used = {
            *mentions(sheet.definitions),
            *(it.text for line in sheet.lines for member in line.members for it in member),
        }
        by = {
            line.left.args[1].text
            for line in sheet.lines
            if line.left and line.left.kind == "derivative"
        }
        for it in self.draft.unused:
            if it not in self.draft.from_above and (it.key not in used or it.key in by):
                words = (
                    f"{it.declared.name} is among the shapes, but the forward pass does not use it."  # type: ignore[union-attr]
                )
                raise it.source.refusal(*it.span, words)

    @reading()
    def preview(self, text: str) -> str:
        """An answer as it would be understood, in LaTeX, one formula a line. Nothing is checked."""
        return judging.preview(Sheet(self.draft, text), self.network)

    @reading()
    def definitions(self) -> str:
        """The forward pass as it is understood, likewise."""
        return "\n".join(self.network.names.written().values()) + judging.vectors_note(
            self.network.names.vectors
        )


@lru_cache(maxsize=4)
@reading()
def checker_of(forward: str, shapes: str) -> Checker:
    draft = Draft([(Source("forward", forward), from_text(shapes))])
    if draft.last is None:
        raise Source("forward", forward).refusal(
            0, 0, "there is no formula yet. Type one, such as y = W x."
        )
    return Checker(draft, draft.sizes)


def _with_remarks(verdict: Verdict, remarks: list[str]) -> Verdict:
    """A tick holds whatever the remarks say of an input. A cross may not."""
    listed = in_words([f"“{' '.join(remark.split())}”" for remark in dict.fromkeys(remarks)])
    if verdict.verdict == "wrong" and _SPECIAL.search(listed):
        return NotRead(
            f"In the shapes, the checker cannot use {listed}. For inputs with any values, your "
            "answer does not hold. Build the property into the forward pass, as in u = v / ||v||."
        )
    note = f"Passed over in the shapes: {listed}. " * bool(remarks)
    return replace(verdict, message=note + verdict.message)


def check(forward: str, shapes: str, answer: str) -> Verdict:
    """Check a gradient, or lines of working, against a forward pass. Nothing typed makes it raise.

    Args:
        forward: the definitions, one a line, in LaTeX, plain text, NumPy or PyTorch.
        shapes: those of the inputs, such as ``"W: m×n, x: n"``.
        answer: the reader's lines, such as ``"dL/dW = dL/dy x^T"``.

    Returns:
        A verdict. Its `verdict` is "right", "wrong", "unfinished" or "unreadable", and its
        `message` says why. `slip` is the kind of mistake, and `line` is its line, counted from 1.
    """
    for box, text in (("forward", forward), ("shapes", shapes), ("answer", answer)):
        if not isinstance(text, str):
            raise ValueError(f"{box} must be text, not {type(text).__name__}.")
    try:
        verdict = Verdict.of(
            lambda: checker_of(forward, shapes).check(answer, every_input_counts=True)
        )
        if verdict.verdict in ("right", "wrong"):
            return _with_remarks(verdict, checker_of(forward, shapes).draft.remarks)
    except (ArithmeticError, AttributeError, LookupError, TypeError) as error:
        return NotRead(f"The checker failed on this text, through a fault of its own: {error!r}.")
    is_blank = type(verdict) is Waiting
    return (
        Waiting("There is nothing to check yet. Type a gradient, such as dL/dx = 2x.")
        if is_blank
        else verdict
    )
