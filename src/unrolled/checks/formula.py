"""Check the working that a reader types, line by line, against a forward pass."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from unrolled.checks import sizes, writing
from unrolled.checks.asked import Ask, Working, asks_of, renaming, spelled_out
from unrolled.checks.claim import Claim
from unrolled.checks.counterexample import counterexample
from unrolled.checks.definitions import Definitions, reading
from unrolled.checks.formula_slips import slip_of
from unrolled.checks.lines import Statement, in_order, statements
from unrolled.checks.readings import choose, literal, question, turned
from unrolled.checks.slips import Slip
from unrolled.checks.tape import Effort
from unrolled.checks.tokens import refuse_lost_backslash
from unrolled.checks.tree import Chain, Line, Node, free_indices, swap, values, walk
from unrolled.checks.verdict import CheckFailed, Passed, Unfinished, Waiting

_LONGEST = 2000
_CHECKING, _EXPLAINING = 1_000_000, 1_000_000  # efforts: a million takes about a second


def check_formula(
    forward: Definitions,
    text: str,
    worked: Sequence[Chain] = (),
    *,
    asks: Mapping[str, Sequence[str]] | None = None,
) -> Passed | Waiting:
    r"""Check equations such as ``\frac{\partial L}{\partial x} = g E^\top``, one a line.

    LaTeX, Unicode, plain text and NumPy are all read. A line may bring in a name of its own, and
    one with nothing after its = is left for later. An answer that is true but is not worked out
    gets a `Waiting` that says what is left to do.

    Args:
        worked: the book's derivations, which lend their conditions; `Equation.check` gives them.
        asks: each left side that is wanted, and the quantities that its right side may use.

    Raises:
        CheckFailed: for the first wrong line, with a small counterexample and any likely `slip`.
        ValueError: if the text cannot be read, or has two readings.
    """
    with reading():
        refuse_lost_backslash(text)
        if len(text) > _LONGEST:
            raise ValueError(
                f"An answer may be {_LONGEST} characters long, and this is {len(text)}."
            )
        parts = in_order(statements(text, forward.scope))
        if all(part.blank for part in parts):
            return Waiting()
        sheet = _Sheet(forward, asks_of(forward, worked, asks), asks is not None, len(parts) > 1)
        for part in parts:
            sheet.add(part)
        return sheet.verdict()


def preview(forward: Definitions, text: str) -> str:
    """A text as it would be understood, in LaTeX, one formula a line. Nothing is checked."""
    with reading():
        refuse_lost_backslash(text)
        sheet = _Sheet(forward, [], False, False)
        for part in in_order(statements(text[:_LONGEST], forward.scope)):
            if part.blank:
                continue
            defined = sheet.define(part)
            trees = [line.tree for line in part.reader(sheet.forward.scope).lines()]
            free = free_indices(trees[0], sheet.forward.scope.index_letters(trees[0]))
            shown = [(sheet.readings(tree, free, None) or [literal(tree)])[0] for tree in trees]
            sheet.understood.append(_written(shown, part.conditions(forward.scope) * (not defined)))
        return "\n".join(sheet.understood)


def _written(members: Sequence[Node], conditions: Sequence[Node]) -> str:
    when = ", ".join(map(writing.condition, conditions))
    return " = ".join(map(writing.tex, members)) + (when and rf" \quad \text{{for }} {when}")


@dataclass
class _Sheet:
    """The lines that have been checked so far."""

    forward: Definitions
    asks: list[Ask]
    all_wanted: bool
    several: bool
    effort: Effort = field(default_factory=lambda: Effort(_CHECKING))
    understood: list[str] = field(default_factory=list)
    to_do: dict[Node, str] = field(default_factory=dict)  # for each left side; "" once it is done
    claims: list[Claim] = field(default_factory=list)
    blanks: int = 0

    def __post_init__(self) -> None:
        self.working = Working(self.forward)

    def define(self, part: Statement) -> bool:
        """Take a line whose left side is a new name for a definition of it."""
        scope = self.forward.scope
        head = part.head(scope) if part.relations else None
        if head is None or self.working.book.scope.has(head[0].text):
            return False
        if head[0].text in scope.sequences and head[0] not in self.forward.written:
            return self._define(part)  # δ_2, after δ_3
        return not self._is_readable(part, part.relations[0]) and self._define(part)

    def _define(self, part: Statement) -> bool:
        first = part.reader(self.forward.scope, stop=next(iter(part.relations[1:]), None))
        self.forward = self.forward.given(part.text[part.tokens[0].start : first.end])
        self.effort.spend(_CHECKING // 30)
        return True

    def _name_at_end(self, part: Statement) -> None:
        """Take the δ of "∂L/∂z = p − y = δ" for a new name."""
        if len(part.relations) > 1:
            last = Statement(part.text, part.tokens[part.relations[-1] + 1 :], part.end)
            head = last.head(self.forward.scope) if last.tokens else None
            if head and not self._is_readable(last, None) and head[0] not in self.forward.written:
                left = part.text[part.tokens[0].start : part.tokens[part.relations[0]].start]
                self.forward = self.forward.given(f"{last.source} = {left}")
                self.understood.append(preview(self.forward, f"{last.source} = {left}"))
                part.tokens = part.tokens[: part.relations[-1]]

    def _is_readable(self, part: Statement, stop: int | None) -> bool:
        """Whether these tokens are a formula in names that are known."""
        scope = self.forward.scope
        with suppress(ValueError):
            tree = part.reader(scope, stop=stop).lines()[0].tree
            letters = scope.index_letters(tree)
            return all(scope.has(n.text) or n.text in letters for n in walk(tree) if n.op == "name")
        return False

    def add(self, part: Statement) -> None:
        if part.blank:
            self.blanks += 1
            return
        self._name_at_end(part)
        defines = self.define(part)
        scope = self.forward.scope
        lines = part.reader(scope).lines()
        if len(lines) == 1:
            lines = [self._implied_left(lines[0]), lines[0]._replace(relation="=")]
        left, *steps = lines
        if any(step.relation != "=" for step in steps):
            raise ValueError(f"Write “{left.tex} = …”: only equations are checked.")
        if any(node.op == "condition" for node in values(left.tree)):
            raise ValueError(f"“{left.tex}” picks entries to set. Multiply by the mask instead.")
        free = free_indices(left.tree, scope.index_letters(left.tree))
        tree = (self.readings(left.tree, free, None) or [literal(left.tree)])[0]
        ask, conditions, right = self._asked(tree, part.conditions(scope))
        members = [tree]
        for k, step in enumerate(steps):
            place = f", step {k + 1}" if len(steps) > 1 else ""
            where = f"{writing.plain(tree)}{place}: " if place or self.several else ""
            claim = Claim(self.forward, tree, conditions, literal(step.tree), right, self.effort)
            members.append(self._checked(claim, step.tree, free, where, part.reader(scope).python))
        self.understood.append(_written(members, conditions))
        if len(steps) > defines:
            self.claims.append(claim)
            to_do = self.working.left_to_do(self.forward, tree, members[-1], ask)
            to_do *= bool(ask or not self.asks)  # beside a derivation, any other line is an aside
            key = ask.left if ask else tree
            self.to_do[key] = self.to_do.pop(key, to_do) and to_do
            self.working.note(self.forward, tree, members[-1])

    def _implied_left(self, right: Line) -> Line:
        """A right side alone answers the next line that is asked, or the last of a derivation."""
        if not self.asks:
            raise ValueError(f"“{right.tex[:60]}” is not an equation: each needs two sides.")
        open_ = [ask for ask in self.asks if self.to_do.get(ask.left) != ""]
        left = (open_[0] if self.all_wanted and open_ else self.asks[-1]).left
        return Line("", left, writing.plain(left))

    def _asked(
        self, left: Node, own: tuple[Node, ...]
    ) -> tuple[Ask | None, tuple[Node, ...], Node | None]:
        """Which line of the exercise this is, and its conditions and answer in these letters."""
        for ask in self.asks:
            if (letters := renaming(self.forward, ask.left, left)) is not None:
                same = all(old == new for old, new in letters.items())
                conditions = tuple(swap(condition, letters) for condition in ask.conditions)
                return ask, conditions if ask.right else own, ask.right if same else None
        return None, own, None

    def readings(self, tree: Node, free: set[str], like: Node | None) -> list[Node]:
        """The ways to read a formula, likeliest first. Given `like`, those of its shape."""
        sample = self.forward.sample
        sample.scalars.spend = self.effort.spend
        found = sample.readings(tree, free)
        if like is None:
            return [reading.tree for reading in found]
        bound = dict.fromkeys(self.forward.scope.index_letters(tree, like), 2)
        wanted = sample.value(like, bound)
        shaped = [
            r for r in found if wanted is None or sample.of(r.tree, bound).shape == wanted.shape
        ]
        return [choose(shaped).tree, *(reading.tree for reading in shaped[1:])] if shaped else []

    def _checked(self, claim: Claim, tree: Node, free: set[str], where: str, python: bool) -> Node:
        """The reading of a right side that is right. Otherwise, raise the verdict."""
        options = self.readings(tree, free, claim.left)
        if not options and (python or self.forward.sample.turns_vectors):  # rows are columns there
            options = [turned(each) for each in self.readings(tree, free, turned(claim.left))]
            value = self.forward.sample.value(claim.left, dict.fromkeys(free, 2))
            options = options if value is not None and 1 in value.shape else []
        misfits = self.readings(tree, free, None)[:1]
        claim.mine = (options or [claim.mine])[0]
        try:
            claim.points  # noqa: B018
        except CheckFailed as misfit:
            raise ValueError(f"The left side cannot be worked out: {misfit}.") from None
        if not options and misfits and not _fits(claim, claim.mine):
            claim.mine = misfits[0]
        try:
            case = claim.failure(claim.mine)
        except CheckFailed as misfit:
            case, found = None, f"Your answer does not fit the shapes and steps: {misfit}."
        else:
            if case is None:
                return claim.mine
        for other in options[1:]:
            if claim.is_right(other):
                raise question(claim.mine, other)
        self.effort.left = _EXPLAINING
        ways = [*dict.fromkeys([claim.mine, literal(tree), *misfits])]
        unread = None if options else literal(tree, sizeless=True)
        slip = slip_of(claim, ways, unread, lambda each: self.readings(each, free, claim.left))
        misshapen = case is None and "there is no" not in found
        if slip is None and (misshapen or (case and case.mine.shape != case.true.shape)):
            slip = Slip("shape", "")
        self.effort.left = _EXPLAINING // 2
        found = counterexample(claim, case) if case else found
        message = f"{where}{found}\n{slip.sentence if slip else ''}".strip()
        understood = _written([claim.left, claim.mine], claim.conditions)
        raise CheckFailed(message, slip.kind if slip else None, understood)

    def verdict(self) -> Passed | Unfinished:
        understood = "\n".join(self.understood)
        lefts = [ask.left for ask in self.asks]
        answered = [left for left in lefts if left in self.to_do]
        gradients = any(spelled_out(self.forward, left).op == "derivative" for left in lefts)
        wanted = lefts if self.all_wanted else lefts[-1:] if gradients and not answered else []
        if not self.claims and not wanted:
            raise ValueError("This only defines new names. Is the left side in the forward pass?")
        for left in answered or [*self.to_do][-1:] * (not wanted):
            if self.to_do[left]:
                start = f"{writing.plain(left)}: true" if self.several else "True"
                return Unfinished(f"{start}, but not worked out. {self.to_do[left]}", understood)
        if missing := [writing.plain(left) for left in wanted if left not in answered]:
            start = (
                "Right so far, but the question also asks"
                if answered
                else "True, but the question asks"
            )
            return Unfinished(f"{start} for {' and '.join(missing)}.", understood)
        if self.blanks:
            count = f"{self.blanks} of the {self.blanks + len(self.understood)} lines"
            return Unfinished(f"Right so far. Still waiting for {count}.", understood)
        return Passed(self._how(), understood)

    def _how(self) -> str:
        claim = self.claims[-1]
        how = f"Both sides agree to 40 digits, at {len(claim.points)} random points"
        if claim.sizes[0] not in sizes.every(self.forward.sizes):
            used = ", ".join(f"{letter} = {n}" for letter, n in claim.sizes[0].items())
            how += f". The check ran at small sizes ({used}) in place of yours"
        if any(each.skipped for each in self.claims):
            how += (
                ". It holds wherever its steps exist, so the first or last needs a line of its own"
            )
        return f"{how}."


def _fits(claim: Claim, tree: Node) -> bool:
    with suppress(CheckFailed):
        return bool(list(claim.cases(claim.points[0], tree, lenient=True)))
    return False
