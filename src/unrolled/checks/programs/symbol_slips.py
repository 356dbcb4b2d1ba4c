"""Name the slip in a SymPy formula."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import sympy as sp

from unrolled.checks import slips
from unrolled.checks.programs.points import Values, at, differ, is_real, points, same, symbols_of
from unrolled.checks.programs.whole_slips import likely_slip, repeat_counts
from unrolled.checks.slips import Slip

_NUMBERED = re.compile(r"(\D+?)_?[{\[]?(\d+)([}\]]?(?:\D.*)?)")  # h_2, h2, h_{2}, h_2[0, 1]
Trial = tuple[Slip, sp.Matrix, sp.Matrix]  # a slip, and two formulas that agree if it was made


def symbol_slip(mine: sp.Matrix, right: sp.Matrix) -> Slip | None:
    """The slip that explains the whole difference, if there is one."""
    usable = (
        values
        for values in sorted(points(mine, right), key=lambda v: all(n.q != 17 for n in v.values()))
        if all(map(is_real, at(mine, values) + at(right, values))) and any(at(right, values))
    )
    if (values := next(usable, None)) is None:
        return None
    a, b = (np.array(at(m, values), dtype=float).reshape(m.shape) for m in (mine, right))
    # One number is a multiple of any other, so a factor needs a symbol, or two that differ.
    varied = bool(values) or len(set(np.abs(b[b != 0]))) > 1

    def mends(transpose: bool, factor: sp.Expr) -> bool:
        mended = (mine.T if transpose else mine) / factor
        return (varied or abs(factor) == 1) and same(mended, right)

    if found := likely_slip(a, b, mends):
        return found
    if mine.shape != right.shape:
        reshaped = len(mine) == len(right) and same(mine.reshape(*right.shape), right)
        return slips.RESHAPED if reshaped else None
    counts = repeat_counts(a, b)
    if counts is not None and same(sp.diag(*map(int, counts.flat)) * mine, right):
        return slips.LOST_REPEAT
    for trials in (
        _steps(mine, right),
        _activations(mine, right, values),
        _uses(mine, right, values),
    ):
        for slip, one, other in trials:
            if same(one, other):
                return slip
    return None


def _steps(mine: sp.Matrix, right: sp.Matrix) -> Iterator[Trial]:
    """Symbols that differ only in a number, such as h_1 and h_2, are steps of one sequence."""
    families: dict[str, dict[sp.Symbol, tuple[int, str]]] = defaultdict(dict)
    for symbol in symbols_of(mine, right):
        if match := _NUMBERED.fullmatch(symbol.name):
            families[match[1]][symbol] = int(match[2]), match[3]
    for name, family in families.items():
        named = {place: symbol for symbol, place in family.items()}
        for by in (-1, 1):
            moved = {s: named.get((t + by, rest), sp.Dummy()) for s, (t, rest) in family.items()}
            yield slips.shifted(name, by), mine.xreplace(moved), right
        steps = {t for symbol, (t, _) in family.items() if right.has(symbol)}
        if (
            len(steps) > 1
            and any(mine)
            and all(a != b for a, b in zip(mine, right, strict=True) if b)
        ):
            for slip, kept in ((slips.LAST_STEP, max(steps)), (slips.FIRST_STEP, min(steps))):
                others = {symbol: sp.S.Zero for symbol, (t, _) in family.items() if t != kept}
                if mine.free_symbols & (family.keys() - others.keys()):
                    yield slip, mine, right.xreplace(others)


def _activations(mine: sp.Matrix, right: sp.Matrix, values: Values) -> Iterator[Trial]:
    outputs = [*sorted(right.atoms(sp.tanh) | mine.atoms(sp.tanh), key=str), *symbols_of(right)]
    exponentials = sorted(right.atoms(sp.exp), key=str)
    kinds = {
        "the slope of tanh, 1 − h²": [1 - h**2 for h in outputs],
        "the slope of the sigmoid, h(1 − h)": [e / (1 + e) ** 2 for e in exponentials]
        + [h * (1 - h) for h in symbols_of(right)],
    }
    for words, slopes in kinds.items():
        slip = slips.missing_slope(words)
        options = [[entry * slope for slope in slopes] for entry in mine]
        if slopes and (mended := _pick(options, right, values)) is not None:
            yield slip, mended, right
        present = [slope for slope in slopes if right.has(slope)]
        for lost in [present, *([slope] for slope in present)] if present else []:
            yield slip, mine, right.xreplace(dict.fromkeys(lost, sp.S.One))


def _uses(mine: sp.Matrix, right: sp.Matrix, values: Values) -> Iterator[Trial]:
    """Rows that are used once are right, and those that are a sum have kept one of its terms."""
    once = [a == b for a, b in zip(mine, right, strict=True) if b != 0 and not b.is_Add]
    if once and all(once):
        options = [[entry, *sp.Add.make_args(entry)] for entry in right]
        if (made := _pick(options, mine, values)) is not None:
            yield slips.LOST_REPEAT, mine, made


def _pick(options: list[list[sp.Expr]], target: sp.Matrix, values: Values) -> sp.Matrix | None:
    """For each entry of the target, the option that has its value at one point."""
    picked = []
    for choices, entry in zip(options, target, strict=True):
        gaps = differ(sp.Matrix(choices), sp.Matrix([entry] * len(choices)), values)
        if gaps is None or all(gaps):
            return None
        picked.append(choices[gaps.index(False)])
    return sp.Matrix(*target.shape, picked)
