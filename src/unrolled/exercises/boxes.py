"""An exercise's boxes, as answer_boxes.js draws them. The page's own Python imports this."""

from typing import Any

import numpy as np

from unrolled.checks.notation import writing
from unrolled.checks.proofs.chains import Row
from unrolled.exercises import Family
from unrolled.exercises.keypad import symbols
from unrolled.exercises.kinds import ByHand, Derive
from unrolled.typesetting.paragraphs import Node, formula, spoken, typeset


def boxes(exercise: ByHand | Derive) -> dict[str, Any]:
    if isinstance(exercise, Derive):
        return {"formulas": _formulas(exercise)}
    return {"numbers": _numbers(exercise)}


def posed(family: Family, seed: int) -> dict[str, Any]:
    """One problem with its boxes and its solution, which is checked before it is given out."""
    problem = family.problem(seed)
    problem.check_solution()
    question: list[Node] = [
        ["p", {}, *typeset(problem.question)],
        *([_rows(problem.rules), ["p", {}, *typeset(problem.terms)]] if problem.rules else []),
    ]
    shown = {"seed": seed, "question": question, "solution": [_rows(problem.solution)]}
    return shown | boxes(problem.exercise)


def _rows(rows: tuple[Row, ...]) -> Node:
    def line(row: Row) -> Node:
        maths = formula(f"{row.left or '{}'} {row.right}")
        kind = {} if row.left else {"class": "ur-carried"}
        return ["div", kind, maths, ["span", {"class": "ur-why"}, *typeset(row.reason)]]

    return ["div", {"class": "ur-lines"}, *map(line, rows)]


def _formulas(exercise: Derive) -> dict[str, Any]:
    forward = exercise.solution.forward
    if forward is None:
        raise ValueError(f"The solution of {exercise.label} has no forward pass.")
    lines = []
    for left in exercise.asks:
        tree = forward.typed(forward.tree(left))
        when = exercise.when(left)
        shown = [*typeset(f"For ${when}$, " if when else ""), formula(f"{left} =")]
        lines.append({"box": left, "shown": shown, "name": f"Formula for {writing.plain(tree)}"})
    return {"lines": lines, "symbols": symbols(forward, exercise.asks)}


def _numbers(exercise: ByHand) -> list[dict[str, Any]]:
    return [
        {
            "box": prompt,
            "shown": (shown := typeset(prompt)),
            "name": spoken(shown),
            "rows": np.atleast_2d(value).round(12).tolist(),  # so that a zero is exact
        }
        for prompt, value in exercise.values.items()
    ]
