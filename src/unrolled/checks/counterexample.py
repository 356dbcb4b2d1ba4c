"""Find small sizes and small numbers at which a formula is wrong, and say so."""

import random
from contextlib import suppress
from decimal import Decimal, Overflow

from unrolled.checks.claim import Case, Claim
from unrolled.checks.matrices import Matrix, shape
from unrolled.checks.sizes import Sizes
from unrolled.checks.tape import Draw, TooLarge
from unrolled.checks.tree import Node, name, number, values
from unrolled.checks.verdict import CheckFailed
from unrolled.checks.writing import plain

_VISIBLE = Decimal("1e-4")  # a difference that shows in the printed digits


def whole(seed: int) -> Draw:
    """Ones at first, and then other small whole numbers."""

    def draw(entry: str, kind: str) -> Decimal:
        choices = [1] if seed == 0 else [0, 1] if seed < 4 else [-1, 0, 1, 2, 3]
        value = random.Random(f"{seed} {entry}").choice(choices)
        if kind == "distribution":  # it must sum to less than one
            return Decimal(1 + abs(value) % 2) / 10
        return Decimal(1 + abs(value) if kind == "positive" else value)

    return draw


def counterexample(claim: Claim, case: Case) -> str:
    """Shrink one size after another, for as long as small whole numbers show a difference."""
    if case.mine.shape != case.true.shape:
        return f"Your answer has shape {shape(case.mine)}, but the right one is {shape(case.true)}."
    sizes = dict(case.point.sizes)
    with suppress(TooLarge):
        found = _in_whole_numbers(claim, sizes)
        for letter in [k for k in sizes if k not in claim.fixed] if found else ():
            case = found or case
            rules = claim.forward.rules.values()
            certain = any(r.op == "input" and r.text and r.args == (name(letter),) for r in rules)
            for trial in (sizes | {letter: n} for n in range(1 + certain, sizes[letter])):
                if claim.holds_at(trial) and (smaller := _in_whole_numbers(claim, trial)):
                    sizes, found = trial, smaller
                    break
        case = found or case
    return _describe(case, claim.mine)


def _in_whole_numbers(claim: Claim, sizes: Sizes) -> Case | None:
    for seed in range(8):
        point = claim.at(sizes, whole(seed))
        with suppress(CheckFailed, Overflow):
            for case in claim.cases(point, claim.mine, lenient=True):
                on_a_corner = not all(gap.number for gap in point.scalars.corners)
                if (
                    case.mine.shape == case.true.shape
                    and case.differs(_VISIBLE)
                    and not on_a_corner
                ):
                    return case
    return None


def _describe(case: Case, mine: Node) -> str:
    point = case.point
    where = [f"{letter} = {n}" for letter, n in {**point.sizes, **case.bound}.items()]
    inputs = sorted(f"{_plain(*key)} = {_shown(value)}" for key, value in point.inputs.items())
    gradients = []  # a reader cannot work these out from the inputs, if the loss is any loss
    for node in dict.fromkeys(values(mine)):
        rules = [rule for head, rule in point.rules.items() if head.text == node.text]
        if node.op == "derivative" or any(rule.op == "derivative" for rule in rules):
            with suppress(CheckFailed, ValueError):
                gradients.append(f"{plain(node)} = {_shown(point.of(node, case.bound))}")
    given = ", ".join(where + inputs + gradients)
    text = f"your answer is {_shown(case.mine)}, but the right one is {_shown(case.true)}."
    return f"With {given}, {text}" if given else f"Here {text}"


def _plain(text: str, step: int | None) -> str:
    return plain(name(text, *([] if step is None else [number(step)])))


def _shown(value: Matrix) -> str:
    if any(entry.number.is_nan() for entry in value.flat):
        return "not a number"
    numbers = [[float(e.number) if abs(e.number) > 1e-50 else 0.0 for e in row] for row in value]
    rows = [", ".join(f"{n:.6g}" for n in row) for row in numbers]
    if value.shape[1] == 1:
        return rows[0] if len(rows) == 1 else f"[{', '.join(rows)}]ᵀ"
    return f"[{'; '.join(rows)}]"
