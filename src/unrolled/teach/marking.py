"""What each of Otter's test cases calls. An autograder carries its own copy of this."""

import math
import reprlib
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from unrolled.checks.verdict import CheckFailed, Passed, Unfinished
from unrolled.exercises import Derive, Problem, find_family
from unrolled.nn import Array


class Fault(NamedTuple):
    kind: str  # one of the checker's slips, or blank, unreadable, unfinished, rounding or wrong
    sentence: str


BLANK = Fault("blank", "There is no answer, or its cell did not run.")


@cache
def _problem(label: str, chapter: str, seed: int) -> Problem:
    return find_family(label, chapter).problem(seed)


def mark(problem: tuple[str, str, int], part: int, name: str, answer: object) -> None:
    """Raise AssertionError, in the one line that grading.py reads, unless the answer is right."""
    exercise = _problem(*problem).exercise
    asked = list(exercise.asks)[part]
    if answer is None or answer is ... or (isinstance(answer, str) and not answer.strip()):
        fault: Fault | None = BLANK
    elif isinstance(exercise, Derive):
        fault = _in_formula(exercise, asked, answer)
    else:
        fault = _in_numbers(exercise.values[asked], answer)
    if fault:
        raise AssertionError(f"{name} ({fault.kind}): {' '.join(fault.sentence.split())}")


def _in_formula(exercise: Derive, left: str, answer: object) -> Fault | None:
    if not isinstance(answer, str):
        return Fault("unreadable", 'Write the formula as text, between r""" and """.')
    try:
        outcome = exercise.check(answer, left)
    except CheckFailed as failure:
        evidence, _, last = str(failure).rpartition("\n")
        return Fault(failure.slip or "wrong", last if failure.slip and evidence else str(failure))
    except ValueError as error:
        return Fault("unreadable", str(error))
    if isinstance(outcome, Unfinished):
        return Fault("unfinished", outcome.message)
    return None if isinstance(outcome, Passed) else BLANK


def agrees(x: float, value: float, figures: int = 3) -> bool:
    """The rule of rounding.js: right to three significant figures, and a whole number unrounded."""
    value = round(value, 12)
    if value == 0:
        return abs(x) < 1e-12  # a student's own code may leave some round-off
    half = 0.500001 * 10.0 ** (math.floor(math.log10(abs(value)) + 1e-12) + 1 - figures)
    return abs(x - value) <= (min(half, 0.49) if value.is_integer() else half)


def _read(entry: Any) -> float:
    return float(Fraction(entry.replace("−", "-")) if isinstance(entry, str) else entry)


def _in_numbers(value: Array, answer: object) -> Fault | None:
    try:
        mine = np.vectorize(_read, otypes=[float])(np.array(answer, dtype=object)).squeeze()
    except (TypeError, ValueError, ArithmeticError):
        return Fault("unreadable", f"{reprlib.repr(answer)} is not a number or a list of numbers.")

    def same(x: Array, figures: int = 3) -> bool:
        pairs = zip(x.ravel().tolist(), value.ravel().tolist(), strict=False)
        return x.shape == value.shape and all(agrees(*pair, figures) for pair in pairs)

    if same(mine):
        return None
    if same(mine.T):
        return Fault("transpose", "Your answer is transposed.")
    if mine.shape != value.shape:
        return Fault("shape", f"The answer is {shape_of(value)}, and yours is {shape_of(mine)}.")
    if same(-mine):
        return Fault("sign", "Your answer has the wrong sign.")
    if same(mine, figures=2):
        return Fault("rounding", "Your answer is near. If you rounded, keep three figures.")
    return Fault("wrong", "This is not the right value.")


def shape_of(value: Array) -> str:
    if value.ndim < 2:
        return f"a list of {len(value)} numbers" if value.ndim else "one number"
    return f"a list of {len(value)} rows of {value.shape[-1]}"
