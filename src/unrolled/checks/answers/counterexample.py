"""Find small sizes and small numbers at which a formula is wrong, and say so."""

from contextlib import suppress

import numpy as np

from unrolled.checks.algebra.arrays import Array, Missing
from unrolled.checks.algebra.lengths import INDEX, Values
from unrolled.checks.algebra.numbers import TooLarge
from unrolled.checks.algebra.point import label
from unrolled.checks.algebra.tree import Node, below
from unrolled.checks.answers.claim import VISIBLE, Case, Claim, NoStep
from unrolled.checks.answers.points import WholeInputs
from unrolled.checks.notation.arithmetic import body_of
from unrolled.checks.notation.writing import plain, unicode

_POINTS = 20
_MOST_SHOWN = 60  # numbers in one array


def counterexample(claim: Claim, mine: Node, case: Case) -> str:
    """Shrink one size after another, for as long as small whole numbers show a difference."""
    sizes = dict(case.point.sizes)
    with suppress(TooLarge):
        for trial in (dict.fromkeys(sizes, 1), {k: min(n, 2) for k, n in sizes.items()}, sizes):
            if found := _in_whole_numbers(claim, mine, trial):
                case, sizes = found, trial
                for letter in (it for it in trial if trial[it] > 1):
                    for n in range(1, sizes[letter]):
                        if smaller := _in_whole_numbers(claim, mine, sizes | {letter: n}):
                            case, sizes = smaller, sizes | {letter: n}
                            break
                break
    return _described(claim, mine, case)


def _in_whole_numbers(claim: Claim, mine: Node, sizes: Values) -> Case | None:
    if not claim.sizes.allow(sizes):
        return None
    point = claim.bench.point(sizes, _POINTS, 0, WholeInputs)
    with suppress(Missing, NoStep, ValueError):
        for case in claim.cases(point, mine):
            shows = (case.gaps > VISIBLE) & np.isfinite(case.mine).reshape(
                -1, case.mine.shape[-1]
            ).all(0)
            for gap in (gap for corner in claim.corners for gap in claim._gaps(point, corner)):
                shows &= (gap.array != 0).reshape(-1, _POINTS).all(0)
            if shows.any():
                return case._replace(holds=shows)
    claim.bench.effort.spend(0)
    return None


def _described(claim: Claim, mine: Node, case: Case) -> str:
    point, k, names = case.point, int(np.argmax(case.holds)), claim.bench.network.facts.known.sizes
    sizes = point.sizes | claim.bench.network.pinned
    where = [
        f"{n} in place of {key}" if key.isdigit() else f"{unicode(names[key])} = {n}"
        for key, n in sizes.items()
        if key != str(n)
    ]
    where += [f"{index.removeprefix(INDEX)} = {n}" for index, n in case.bound.items()]
    values = {
        unicode(label(member)): it.array
        for member, it in sorted(point.inputs.items(), key=lambda it: label(it[0]))
    }
    for node in below(mine, lambda it: () if it.op == "partial" else it.args):
        if body_of(node).op == "partial" and set(node.free) <= case.bound.keys():
            with suppress(Missing):  # a reader cannot work these out, if the loss is any loss
                values[plain(node)] = point.value(node, case.bound).array
    if max((it[..., 0].size for it in (case.true, *values.values())), default=0) > _MOST_SHOWN:
        at = np.unravel_index(
            np.nan_to_num(abs(case.mine - case.true), nan=np.inf)[..., k].argmax(),
            case.true.shape[:-1],
        )
        yours, right = (
            _shown(np.broadcast_to(it, (*case.true.shape[:-1], it.shape[-1]))[at], k)
            for it in (case.mine, case.true)
        )
        return (
            f"With random inputs, entry {[int(n) for n in at]} of your answer is {yours}, but the "
            f"right one is {right}."
        )
    given = ", ".join(where + [f"{text} = {_shown(array, k)}" for text, array in values.items()])
    digits = 6 if case.gaps[k] > VISIBLE else 12
    text = (
        f"your answer is {_shown(case.mine, k, digits)}, but the right one is "
        f"{_shown(case.true, k, digits)}."
    )
    return f"With {given}, {text}" if given else f"Here {text}"


def _shown(values: Array, k: int, digits: int = 6) -> str:
    array = values[..., min(k, values.shape[-1] - 1)]
    if not np.isfinite(array).all():
        return "not a number"

    def listed(part: Array) -> str:
        if part.ndim < 2:
            return ", ".join(f"{n if abs(n) > 1e-12 else 0:.{digits}g}" for n in part.flat)
        return (
            "; ".join(map(listed, part))
            if part.ndim == 2
            else ", ".join(f"[{listed(it)}]" for it in part)
        )

    if array.size == 1:
        return listed(array.ravel())
    return f"[{listed(array.ravel())}]ᵀ" if array.shape[1:] in ((), (1,)) else f"[{listed(array)}]"
