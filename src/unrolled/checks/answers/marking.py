"""Mark a sheet against one typing of the forward pass, line by line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from unrolled.checks.algebra.compounds import flat
from unrolled.checks.algebra.numbers import Effort
from unrolled.checks.algebra.shapes import Misfit, is_number, is_vector, said, squeezed
from unrolled.checks.algebra.tree import Node, Quantity, make
from unrolled.checks.answers.asked import Ask, Working, derivative_in, renaming
from unrolled.checks.answers.claim import VISIBLE, Bench, Case, Claim, NoStep
from unrolled.checks.answers.sheet import Line, Sheet
from unrolled.checks.notation import writing
from unrolled.checks.notation.arithmetic import fit
from unrolled.checks.notation.context import Reading, Role
from unrolled.checks.notation.definitions import Definition
from unrolled.checks.notation.indexing import IsAnIndex
from unrolled.checks.notation.namespace import Namespace, question
from unrolled.checks.notation.network import Network, habits_in, misfit_in
from unrolled.checks.notation.reader import Reader
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.spellings import LOSSES
from unrolled.checks.notation.syntax import Syntax, letters_in, name
from unrolled.checks.notation.writing import plain
from unrolled.checks.verdict import Ambiguous

PAGE = Source("answer", "")


def page(network: Network, syntax: Syntax) -> Node:
    """Something that the book wrote."""
    if (reader := network.page_reader) is None:
        bound = dict.fromkeys(network.facts.ranges, 1)
        reader = network.page_reader = Reader(network.names, PAGE, 1e9, bound)
    return reader.node(syntax)


class Typed(NamedTuple):
    """A line's left side. `right` and `may_use` are the exercise's, in the reader's letters."""

    left: Node
    conditions: list[Node]
    reader: Reader
    ask: Ask | None = None
    right: Node | None = None
    may_use: list[Node] | None = None


@dataclass
class Fault:
    """A line that does not hold. It has a `case` that shows so, or else says `why`."""

    line: Line
    typed: Typed
    claim: Claim
    syntax: Syntax
    mine: Node | None
    case: Case | None = None
    why: str = ""
    is_misshapen: bool = False

    @property
    def is_tiny(self) -> bool:
        """Whether the two sides differ only as a dropped 1e-8 would make them."""
        return bool(
            self.case
            and self.case.point in self.claim.points
            and self.case.gaps[:12].max() < VISIBLE / 100
            and self.case.gaps.max() < 10 * VISIBLE
        )


class Marking:
    """With `vectors` as "column" or "row", the answer takes a bare n to have two axes."""

    def __init__(
        self,
        sheet: Sheet,
        network: Network,
        asks: Sequence[Ask],
        effort: Effort,
        vectors: str = "",
        kinds: Mapping[Quantity, str] | None = None,
    ) -> None:
        self.sheet, self.network, self.asks, self.vectors = sheet, network, asks, vectors
        habits = network.facts.habits | habits_in(sheet.formulas)
        facts = replace(
            network.facts,
            known=sheet.known,
            habits=habits,
            counts=sheet.counts,
            effort=effort,
            claimed=set(),
        )
        self.names = Namespace(sheet.definitions, facts, network.names, vectors)
        self.bench = Bench(network, effort, kinds or {})
        self.working = Working(
            {*LOSSES, network.draft.loss, *([network.draft.last.key] if network.draft.last else [])}
        )
        self.to_do: dict[object, tuple[Node, str]] = {}  # for each left side; "" once it is done
        self.claims, self.notes = list[Claim](), list[str]()
        self.understood: dict[int, str] = {}  # by where each line starts

    def page(self, syntax: Syntax) -> Node:
        return page(self.network, syntax)

    def typed(self, line: Line) -> Typed:
        """A right side alone answers the next line that is asked, or the last of a derivation."""
        left, source, facts = line.left, self.sheet.source, self.names.facts
        if left is None:
            if not self.asks:
                raise source.refusal(
                    *line.span,
                    f"{source.quoted(*line.span)} is not an equation: each needs two sides.",
                )
            open_ = [
                ask
                for ask in self.asks
                if self.to_do.get(ask.left, (0, "?"))[1] and ask.may_use is not None
            ]
            left = (open_[0] if open_ else self.asks[-1]).left
        letters = letters_in(left) | {
            it.text for test in line.conditions for it in test if it.kind == "name" and not it.args
        }
        letters = {
            it
            for it in letters
            if it in facts.ranges
            or (
                it not in facts.sizes
                and not (
                    self.names.knows(it) and (it in facts.counts or it not in letters_in(left))
                )
            )
        }
        while True:
            reader = Reader(self.names, source, line.place, dict.fromkeys(letters, facts.origin))
            try:
                home = self.network.names if line.variable else self.names
                node = (
                    Reader(
                        home,
                        source,
                        line.place if home is self.names else 1e9,
                        reader.bound,
                        is_left=True,
                    )
                    .arrays(left)[0]
                    .node
                )
                conditions = [reader.node(test, Role.TEST) for test in line.conditions]
                break
            except IsAnIndex as found:
                letters.add(found.args[0])
            except Misfit as misfit:
                raise source.refusal(misfit.start, misfit.end, misfit_in(source, misfit)) from None
        for ask in self.asks:
            if (changes := renaming(self.page(ask.left), node)) is not None:
                swaps = {name(old): name(new) for old, new in changes.items() if old != new}
                conditions = (
                    [
                        Reader(self.network.names, PAGE, 1e9, reader.bound).node(
                            it.swap(swaps), Role.TEST
                        )
                        for it in ask.conditions
                    ]
                    if ask.right
                    else conditions
                )
                right = self.page(ask.right) if ask.right else None
                return Typed(
                    node,
                    conditions,
                    reader,
                    ask,
                    right,
                    None if ask.may_use is None else [*map(self.page, ask.may_use)],
                )
        return Typed(node, conditions, reader)

    def aligned(self, typed: Typed, syntax: Syntax, mine: Node) -> Node | None:
        """An answer in the shape of its left side, if it differs from that only as writing may."""
        left, shape = typed.left, typed.left.shape
        if mine.shape == shape:
            return mine
        if mine.length == 0:
            return mine.stretch(shape)
        if squeezed(mine.shape) != squeezed(shape):
            return None
        is_code, by = any(it.library for it in syntax), (derivative_in(left) or left).args[-1:]
        is_bare = len(shape) == 1 and not (self.network.draft.is_numpy and is_code)
        is_column = shape[:1] != (1,) and mine.shape[:1] != (1,) and (not is_code or is_bare)
        is_free = (is_bare and (is_code or self.network.has_rows)) or bool(
            by and by[0].op == "take"
        )
        is_row = shape[len(shape) - len(mine.shape) :] == mine.shape and (
            is_code or self.network.has_rows
        )
        fits = is_number(shape) or is_row or (is_vector(shape) and (is_column or is_free))
        return fit(mine, *shape) if fits else None

    def readings(self, typed: Typed, syntax: Syntax, reader: Reader | None = None) -> list[Reading]:
        """Those that have the shape of the left side."""
        found = (
            (cost, self.aligned(typed, syntax, node))
            for cost, node in (reader or typed.reader).arrays(syntax)
        )
        return [Reading(cost, node) for cost, node in found if node is not None]

    def fits(self) -> bool:
        """Whether every line that must hold has a reading with the shape of its left side."""
        try:
            self.names.type_all()
            needed = [
                line
                for line in self.sheet.lines
                if (line.left or self.asks) and not self._may_wait(line)
            ]
            return all(
                self.readings(self.typed(line), it) for line in needed for it in line.members
            )
        except Misfit:
            return False

    def _may_wait(self, line: Line) -> bool:
        """Whether a later line uses this one's name, and it is not the gradient of an input."""
        it, known = line.variable, self.sheet.draft.known
        if it is None or (
            line.left
            and line.left.kind == "derivative"
            and line.left.args[1].text in known.inputs
            and not it.key.endswith("bar")
        ):
            return False
        later = self.sheet.definitions[line.place + 1 :]
        values = [each.value for each in later] + [
            m for other in self.sheet.lines if other.place > line.place for m in other.members
        ]
        return any(
            part.kind == "name" and part.text == it.key for value in values for part in value
        )

    def run(self) -> Fault | None:
        """The first line that is wrong. A variable that is no gradient is held against its uses."""
        waiting: list[Fault] = []
        used: set[Quantity] = set()
        for line in self.sheet.lines:
            try:
                fault = self._mark(line, used)
            except ValueError:
                if not self._may_wait(line):
                    raise
                continue
            if fault and not self._may_wait(line):
                return next((it for it in waiting if self._is_to_blame(it, fault)), fault)
            waiting += filter(None, [fault])
        for fault in waiting:
            if self.quantity(fault.line) not in used:
                return fault
            assert fault.line.variable
            self.notes.append(
                f"Your {writing.unicode(fault.line.variable.tex)} is not "
                f"{plain(fault.typed.left)}, but the lines that use it make up for that"
            )
        self.used = used
        return None

    def quantity(self, line: Line) -> Quantity | None:
        return next((it.quantity for it in self.names.every if it.first is line.variable), None)

    def with_value(self, definition: Definition | None, value: Syntax, fault: Fault) -> Node | None:
        """The formula of a wrong line, were one of the reader's names defined otherwise."""
        every = self.sheet.definitions
        changed = [replace(it, value=value) if it is definition else it for it in every]
        names = Namespace(changed, self.names.facts, self.network.names, self.vectors)
        reader = Reader(names, self.sheet.source, fault.line.place, fault.typed.reader.bound)
        return next((it.node for it in self.readings(fault.typed, fault.syntax, reader)), None)

    def _is_to_blame(self, earlier: Fault, later: Fault) -> bool:
        """Whether the later line would be right, if the earlier name were what it seems to be."""
        truth = Syntax("typed", node=earlier.typed.left)
        try:
            mine = self.with_value(earlier.line.variable, truth, later)
            return mine is not None and later.claim.is_right(mine)
        except (Misfit, ValueError):
            return False

    def _mark(self, line: Line, used: set[Quantity]) -> Fault | None:
        typed, shown = self.typed(line), list[Node]()
        for syntax in line.members:
            outcome = self._member(line, typed, syntax)
            mine = outcome.mine if isinstance(outcome, Fault) else outcome[1]
            shown += filter(None, [mine])
            self.understood[line.span[0]] = (
                written([typed.left, *shown], typed.conditions) if shown else ""
            )
            if isinstance(outcome, Fault):
                return outcome
            claim, node = outcome
            used.update(it.data for it in claim.nodes if it.op == "name")
        self.claims.append(claim)
        to_do = (
            self.working.left_to_do(claim, node, typed.right, typed.may_use)
            if typed.ask or not self.asks
            else ""
        )
        if claim.unseen:
            to_do = (
                "It agrees wherever it was tried, but no point was found on the other side of "
                f"{plain(claim.unseen[0])}, so it gets no tick."
            )
        key = typed.ask.left if typed.ask else writing.tex(typed.left)
        is_done = key in self.to_do and not self.to_do.pop(key)[1]
        self.to_do[key] = typed.left, "" if is_done else to_do
        self.working.note(typed.left, node)
        if quantity := self.quantity(line):
            self.working.stands_for[quantity] = typed.left
        if found := derivative_in(typed.left):
            self.names.facts.claimed.update(
                f"d{it.data.key}" for it in found.args[1] if it.op == "name"
            )
        return None

    def _member(self, line: Line, typed: Typed, syntax: Syntax) -> Fault | tuple[Claim, Node]:
        def claim_of(mine: Node | None) -> Claim:
            return Claim(self.bench, typed.left, typed.conditions, mine, typed.right is not None)

        try:
            likeliest, found = typed.reader.node(syntax), self.readings(typed, syntax)
        except Misfit as misfit:
            why = "T" + misfit_in(self.sheet.source, misfit)[1:]
            return Fault(line, typed, claim_of(None), syntax, None, why=why, is_misshapen=True)
        if not found:
            return self._misshapen(line, typed, syntax, likeliest, claim_of(likeliest))
        (cost, mine), claim = found[0], claim_of(found[0].node)
        claim.points  # noqa: B018  (a fault of the forward pass is raised here, and is no verdict)
        try:
            case, why = claim.failure(mine), ""
        except NoStep as missing:
            case = None
            why = f"Your answer does not fit the steps: {writing.unicode(str(missing))}."
        is_wrong = bool(case or why)
        for other in (it for it in found[1:] if is_wrong or it.cost == cost):
            if claim.is_right(other.node) == is_wrong:
                raise self.sheet.source.refusal(
                    syntax.start, syntax.end, question(mine, other.node), Ambiguous
                )
        return Fault(line, typed, claim, syntax, mine, case, why) if is_wrong else (claim, mine)

    def _misshapen(
        self, line: Line, typed: Typed, syntax: Syntax, mine: Node, claim: Claim
    ) -> Fault | tuple[Claim, Node]:
        """Courses write an entry-by-entry Jacobian as its diagonal."""
        left, found = typed.left, derivative_in(typed.left)
        top, by = (it.shape for it in found.args) if found else ((), ())
        if not is_number(top) and squeezed(mine.shape) == squeezed(top) == squeezed(by):
            diagonal = Node("fit", (mine,), expansion=make("diag", flat(mine)).reshape(*left.shape))
            if claim.is_right(diagonal) and not claim.failure(diagonal):
                self.notes.append(
                    f"{plain(left)} is a Jacobian, and what you wrote is its diagonal"
                )
                return claim, diagonal
        if (
            found
            and not is_number(top)
            and found.args[0].op == "name"
            and found.args[0].data.key == self.network.draft.loss
            and squeezed(mine.shape) == squeezed(by)
        ):
            words = f"{plain(found.args[0])} is {said(top)}, and a loss must be one number. Sum it."
            raise self.sheet.source.refusal(*line.span, words)
        if len(squeezed(left.shape)) > 2 and not is_number(top) and len(mine.shape) < 3:
            words = (
                f"{plain(left)} has {len(left.shape)} axes, so no matrix is equal to it. Write "
                "the gradient of the loss, or one entry."
            )
            raise self.sheet.source.refusal(*line.span, words)
        why = f"Your answer is {said(mine.shape)}, but the right one is {said(left.shape)}."
        return Fault(line, typed, claim, syntax, mine, why=why, is_misshapen=True)


def written(members: Sequence[Node], conditions: Sequence[Node]) -> str:
    when = ", ".join(map(writing.condition, conditions))
    return " = ".join(map(writing.tex, members)) + (when and rf" \quad \text{{for }} {when}")
