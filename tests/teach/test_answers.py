"""Answers are read from a paper's cells, and nothing is run."""

import random
import warnings

import numpy as np
import pytest

from unrolled.teach.answers import Answer, answers
from unrolled.teach.submissions import Cell


def read(*cells):
    with warnings.catch_warnings(action="ignore"):
        given = [cell if isinstance(cell, Cell) else Cell(True, cell) for cell in cells]
        return answers(given, ["q1a", "q1b"])["q1a"]


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (["q1a = –2 × 3² ÷ 9"], -2),
        (["q1a = 2*3^2  # 2·3² isn't 36"], 18),
        (["q1a = e^-1 + ln(1) + √4 − 2"], 1 / np.e),
        (["q1a = 3 × (−2) = −6"], -6),
        (["   q1a = 3/4"], 0.75),
        (["p = 1/20", "q1a = -np.log(p)"], np.log(20)),
        (["import math as m\nfrom numpy import *", "q1a = m.log(8, 2) + sum(eye(2))"], 5),
        (["from fractions import Fraction", "q1a = Fraction(3, 4)"], 0.75),
        (["a, b = 1, 2\nW = np.array([[a, b], [3, 4]])", "q1a = W.T @ [1, 1] / 2"], [2, 3]),
        (["z = np.array([1, 2])", "q1a = (np.exp(z) / np.exp(z).sum()).round(2)"], [0.27, 0.73]),
        (["q1a = [x / 2 for x in range(3)]"], [0, 0.5, 1]),
        (["q1a = g = np.zeros(2)", "g[1] = 3\ng += 1"], [1, 4]),
        (["q1a = 1", "q1a = 2", "q1a = ..."], 2),
        (["q1b = (3", "x = 1 1\nq1b = [1\nq1a = [\n1,\n2]"], [1, 2]),
        (["q1a = [1, 2]", "print(q1a)\nq1b = mine(q1a)\nassert q1a\nplt.plot(q1a)"], [1, 2]),
        (["def f():\n    q1a = 5\nq1a = 1\nf()"], 1),
        (["p = 2", "q1a = ...", Cell(False, "**Answer:** `q1a = 3 * p`")], 6),
        ([Cell(False, "It's this:\n```python\nq1a = -6\n```")], -6),
        (["q1a = 1", Cell(False, "At first I had q1a = 2")], 1),
        (["p = 2", Cell(False, "p = 3\nq1b = p"), "q1a = p"], 2),
    ],
)
def test_an_answer_is_read_as_it_was_meant(cells, value):
    answer = read(*cells)
    assert answer.doubt == ""
    np.testing.assert_allclose(answer.value, value)


@pytest.mark.parametrize(
    "cells",
    [
        ["q1a = mine(2)"],
        ["q1a = 2 * [1, 2]"],
        ["q1a = 1 / 0"],
        ["q1a = np.log(0)"],
        ["q1a = e + 1", "e = 4"],
        ["def exp(x): return 2 * x", "q1a = exp(1)"],
        ["p = 1", "p = mine()", "q1a = p"],
        ["p = 1", "p = 2 2", "q1a = p"],
        ["q1a = 1", "if True:\n    q1a = 2"],
        ["q1a = 1", "def f():\n    global q1a\n    q1a = 2", "f()"],
        ["q1a = []", "q1a.append(1)"],
        ["q1a = g = np.zeros(2)", "np.add.at(g[:1], [0], 1)"],
        ["q1a = [0]", "def f(x):\n    x[0] = 1\n    return 2", "y = f(q1a)"],
        ["def f():\n    g[0] = 1", "q1a = g = [0]", "y = f()"],
        ["q1a = np.zeros(2)", "y = np.atleast_2d(q1a)", "y[0] = 1"],
        ["q1a = ...", "exec('q1a = 2')"],
        ["q1a = ...  # 2"],
        [Cell(False, "## 1. A"), Cell(False, "**(a)** $x$, as one number: 2"), "q1a = ..."],
        [Cell(False, "## 1. A"), Cell(False, "**(a)** $x$, as one number"), "2"],
    ],
)
def test_what_only_running_could_tell_is_set_aside(cells):
    assert read(*cells).doubt


@pytest.mark.parametrize(
    "code",
    [
        "9**9**9**9",
        "np.zeros((10**6, 10**6))",
        "np.zeros((1000000, 1000000))",
        "np.eye(1000)",
        "np.arange(0, 1, 1e-12)",
        "np.zeros(0).reshape(0, 9000000000).sum(0)",
        "np.array(0, (float, 9000000000))",
        "np.array('a', dtype='U2000000000')",
        "np.diag([1], 900000)",
        "[0] * 9000000000",
        "'a' * 9000000000",
        "f'{1:>9000000000}'",
        "[1 for a in range(999) for b in range(999) for c in range(999) if 0]",
        "np.where(np.ones((999, 1, 1)), np.ones((999, 1)), np.ones(999))",
        "np.ones((1, 1, 1))[[[[0]] for a in range(300)], [[0] for a in range(300)], range(300)]",
        "[1]\n" + "q1a = [q1a, q1a]\n" * 99,
        "3\n" + "q1a = q1a * q1a\n" * 99,
        "[1]\nq1a[0] = q1a\nmine(q1a)",
        "(" * 5000 + "1" + ")" * 5000,
        "1" + " + 1" * 4000,
        "-" * 19000 + "1",
        "np.exp.__class__",
        "np.load('x.npy')",
        "__import__('os').getpid()",
        "(lambda: 1)()",
    ],
    ids=lambda code: code[:30],
)
def test_what_is_past_the_limits_is_set_aside_and_costs_no_other_answer(code):
    found = answers([Cell(True, f"q1a = {code}"), Cell(True, "q1b = 1 + 1")], ["q1a", "q1b"])
    assert found["q1a"].doubt
    assert found["q1b"] == Answer(2, "q1b = 1 + 1")


LINES = [
    *("{a} = {b} + {c}", "{a} = {b} * 2 - {c}", "{a} = {b}", "{a} = {b}[::-1]", "{a} += {b}"),
    *("{a} = np.tanh({b}) ** 2", "{a}[0] = {b}[1]", "{a}, {b} = {b}, {c}.copy()", "print({a})"),
    *("{a}.fill(2)", "np.add({b}, 1, out={a})", "np.add({b}, 1, {a})", "{a} = np.flip({b})"),
    *("for _ in range(2): {a}[1] += 1", "{a} = bump({b})", "{a} = double({b})", "reset()"),
]
START = """x, y, z = np.array([1., 2]), np.array([3., 5]), np.array([-1., 0.5])
def bump(v):
    v += 1
    return v
def double(v): return 2 * v
def reset():
    global x
    x = np.zeros(2)
"""


def test_a_value_that_is_read_is_the_one_that_running_gives():
    dice, known = random.Random(0), 0
    for _ in range(400):
        lines = [dice.choice(LINES) for _ in range(4)]
        lines = [it.format(**{slot: dice.choice("xyz") for slot in "abc"}) for it in lines]
        lines.insert(dice.randrange(5), "q1a = x")
        names = {"np": np, "print": id}
        exec(START + "\n".join(lines), names)
        if not (answer := read(START, *lines)).doubt:
            assert answer.value == names["q1a"].tolist(), lines
            known += 1
    assert known > 150
