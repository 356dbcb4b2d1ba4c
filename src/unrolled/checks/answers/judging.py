"""The verdict on a reader's working.

A text can be fairly read in more than one way. Before a line is called wrong, each other way is
tried, and if one of them makes it right the reader gets a question in place of a cross.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

from unrolled.checks.algebra.numbers import Effort, TooLarge
from unrolled.checks.algebra.shapes import Misfit
from unrolled.checks.answers.asked import Ask, derivative_in
from unrolled.checks.answers.counterexample import counterexample
from unrolled.checks.answers.doubts import ask_if_in_doubt, marking_of, sizes_written_out
from unrolled.checks.answers.marking import Fault, Marking, written
from unrolled.checks.answers.sheet import Sheet
from unrolled.checks.answers.slip_search import slip_of
from unrolled.checks.notation.declarations import LARGEST
from unrolled.checks.notation.draft import is_count
from unrolled.checks.notation.network import Network, misfit_in
from unrolled.checks.notation.source import nearest
from unrolled.checks.notation.writing import plain, unicode
from unrolled.checks.slips import Slip
from unrolled.checks.verdict import CheckFailed, Passed, Unfinished, Unreadable

# Efforts. 100,000 take about half a second.
CHECKING, DOUBTING, EXPLAINING = 150_000, 60_000, 30_000


def judge(sheet: Sheet, network: Network, asks: Sequence[Ask]) -> Passed | Unfinished:
    """Raises CheckFailed for a wrong line, and ValueError where there is no verdict."""
    marking = marking_of(sheet, network, asks, Effort(CHECKING))
    if (fault := marking.run()) is None:
        return _verdict(marking)
    if not asks:
        effort = Effort(DOUBTING)
        for pinned in sizes_written_out(sheet, network):
            try:
                other = marking_of(sheet, Network(network.draft, pinned), asks, effort)
                if other.run() is None:
                    return _verdict(other)
            except TooLarge:
                raise Unreadable(
                    "This has a number that may stand for a size, and your sizes are too "
                    "large to try. Give each size a letter, and write the answer with those."
                ) from None
            except ValueError:
                continue
        with suppress(TooLarge):
            ask_if_in_doubt(marking, fault, effort)
    if fault.is_tiny:
        digits = int(-math.log10(fault.case.gaps[:12].max() + 1e-16))  # type: ignore[union-attr]
        words = (
            f"{plain(fault.typed.left)} agrees to about {digits} digits, but not exactly. Has a "
            "small constant been left out?"
        )
        return Unfinished(words, _understood(marking), place=sheet.source.place(*fault.line.span))
    raise _failure(marking, fault)


def _failure(marking: Marking, fault: Fault) -> CheckFailed:
    source, effort = marking.sheet.source, marking.bench.effort
    slip, where = slip_of(marking, fault)
    slip = slip or (Slip("shape", "") if fault.is_misshapen else None)
    effort.left = EXPLAINING
    found = (
        counterexample(fault.claim, fault.mine, fault.case)
        if fault.case and fault.mine
        else fault.why
    )
    members = fault.line.members
    step = f", step {[id(it) for it in members].index(id(fault.syntax)) + 1}" if members[1:] else ""
    start = (
        f"{plain(fault.typed.left)}{step}: "
        if step
        or len(marking.sheet.lines) + len(marking.sheet.definitions) > 1 + bool(fault.line.variable)
        else ""
    )
    message = f"{start}{found}\n{slip.sentence if slip else ''}".strip()
    understood = (
        written([fault.typed.left, fault.mine], fault.typed.conditions) if fault.mine else ""
    )
    return CheckFailed(
        message,
        slip and slip.kind,
        understood + _vectors(marking) * bool(understood),
        source.place(*(where or fault.line.span)),
    )


def vectors_note(way: str) -> str:
    return way and rf" \quad \text{{(with each vector as a {way})}}"


def _vectors(marking: Marking) -> str:
    return vectors_note(marking.vectors or marking.network.names.vectors)


def _understood(marking: Marking) -> str:
    lines = marking.names.written() | marking.understood
    return "\n".join(filter(None, (lines[start] for start in sorted(lines)))) + _vectors(marking)


def preview(sheet: Sheet, network: Network) -> str:
    """A text as it would be understood, in LaTeX, one formula a line. Nothing is checked."""
    marking = marking_of(sheet, network, (), Effort(CHECKING))
    for line in sheet.lines:
        with suppress(Misfit):
            typed = (
                marking.typed(line)
                if line.left
                else marking.typed(type(line)(line.members[0], [], (), line.place, line.span))
            )
            members = [
                next((it.node for it in marking.readings(typed, member)), None)
                or typed.reader.node(member)
                for member in line.members
            ]
            marking.understood[line.span[0]] = written(
                [typed.left] * bool(line.left) + members, typed.conditions
            )
    return _understood(marking)


def _verdict(marking: Marking) -> Passed | Unfinished:
    sheet, to_do = marking.sheet, marking.to_do
    try:
        marking.names.type_all()
    except Misfit as misfit:
        raise sheet.source.refusal(
            misfit.start, misfit.end, misfit_in(sheet.source, misfit)
        ) from None
    understood, lefts = _understood(marking), [ask.left for ask in marking.asks]
    answered = [left for left in lefts if left in to_do]
    are_gradients = any(derivative_in(marking.page(left)) for left in lefts)
    all_wanted = any(ask.may_use is not None for ask in marking.asks)
    wanted = lefts if all_wanted else lefts[-1:] if are_gradients and not answered else []
    _require_a_use(marking, is_needed=not marking.claims and not wanted)
    for key in [*answered] or [*to_do][: 0 if wanted else None]:
        left, words = to_do[key]
        is_last = key == [*to_do][-1] or answered or "no tick" in words
        if words and is_last:
            start = f"{plain(left)}: true" if len(sheet.lines) > 1 else "True"
            return Unfinished(
                words if "no tick" in words else f"{start}, but not worked out. {words}", understood
            )
    if missing := [plain(marking.page(left)) for left in wanted if left not in answered]:
        start = (
            "Right so far, but the question also asks"
            if answered
            else "True, but the question asks"
        )
        return Unfinished(f"{start} for {' and '.join(missing)}.", understood)
    if sheet.blanks:
        count = (
            f"{len(sheet.blanks)} of the {len(sheet.blanks) + len(understood.splitlines())} lines"
        )
        return Unfinished(f"Right so far. Still waiting for {count}.", understood)
    return Passed(". ".join([_how(marking), *dict.fromkeys(marking.notes)]) + ".", understood)


def _require_a_use(marking: Marking, is_needed: bool) -> None:
    """A line that looks like a gradient, but is that of no name, would go unchecked."""
    checked = {line.variable.key for line in marking.sheet.lines if line.variable}
    shown = {
        f"d{key}": f"d{unicode(tex)}" for key, tex in marking.network.draft.known.plain.items()
    }
    for version in reversed(marking.names.every):
        it = version.first
        is_idle = not (
            it.key in checked
            or it.is_lazy
            or version.quantity in marking.used
            or derivative_in(version.quantity.rules[0].body)
        )
        if is_idle and not is_count(it.value):
            marking.notes.append(
                f"Nothing uses {unicode(it.tex.replace('#', 't'))}, so it was not checked"
            )
        if is_needed or (is_idle and it.key.startswith(("d", "grad")) and not marking.asks):
            words = (
                "This only defines new names"
                if is_needed
                else "Nothing uses it, so it would go unchecked"
            )
            raise it.source.refusal(
                *it.span,
                f"{unicode(it.tex.replace('#', 't'))} is not in the forward pass, nor the gradient "
                f"of anything there. {words}.{nearest(it.key, shown)}",
            )


def _how(marking: Marking) -> str:
    claims, network = marking.claims, marking.network
    count = sum(point.numbers.points for point in claims[-1].points)
    is_fixed = not any(point.inputs for point in claims[-1].points)
    how = "Both sides agree to 10 digits" + ("" if is_fixed else f", at {count} random points")
    if any(
        n > LARGEST
        for key, n in network.draft.sizes.items()
        if isinstance(n, int) and key not in network.pinned
    ):
        how += ". The check ran at small sizes in place of yours"
    elif network.pinned and not marking.asks and not is_fixed:
        named = [f"{key} = {n}" for key, n in network.pinned.items() if key != str(n)]
        how += f", with {', '.join(named) or 'your sizes'}"
    if any(claim.has_skipped for claim in claims):
        how += ". It holds wherever its steps exist, so the first or last needs a line of its own"
    if any(point.padded for claim in claims for point in claim.points):
        how += ". Entries beyond the ends count as 0"
    return how
