import numpy as np
import pytest
import sympy as sp

from unrolled import CheckFailed, check_equal
from unrolled.checks.verdict import Passed

a, b = sp.symbols("a b")
M, N = sp.MatrixSymbol("M", 2, 3), sp.MatrixSymbol("N", 3, 2)


@pytest.mark.parametrize(
    ("mine", "right"),
    [
        (1 / sp.cosh(a) ** 2, sp.tanh(a).diff(a)),
        (0.1 * a + 0.2 * a, 3 * a / 10),
        (sp.sin(a) ** 2 + sp.cos(a) ** 2 - 1, 0),
        ((M * N).T, N.T * M.T),
    ],
)
def test_equivalent_forms_pass(mine, right):
    assert "Equal" in repr(check_equal(mine, right))


@pytest.mark.parametrize(
    ("mine", "right", "says"),
    [
        (a * b, -a * b, "With a = 1, b = 1, .*wrong sign"),
        (a / 3, a, "factor of 1/3"),
        (M.T, M, "3×2.*2×3.*transposed"),
        (a, sp.sqrt(a**2), "With a = -"),
        (a + sp.Rational(1, 10**40) * b, a, "With"),
        (sp.nan, a, "nan"),
    ],
)
def test_unequal_formulas_fail(mine, right, says):
    with pytest.raises(CheckFailed, match=says):
        check_equal(mine, right)


def test_three_nested_steps_of_tanh():
    h = [a]
    for _ in range(3):
        h.append(sp.tanh(b * h[-1] + 1))
    delta, total, late = 0, 0, 0
    for t in (3, 2, 1):
        delta = (1 - h[t] ** 2) * (t + b * delta)
        total, late = total + delta * h[t - 1], late + delta * h[t]
    right = (h[1] + 2 * h[2] + 3 * h[3]).diff(b)
    assert "Equal" in repr(check_equal(total, right))
    with pytest.raises(CheckFailed, match="With a = 1, b = 1"):
        check_equal(late, right)


def failure_of(mine, right):
    with pytest.raises(CheckFailed) as failure:
        check_equal(mine, right)
    return failure.value


@pytest.mark.parametrize(
    ("mine", "right"),
    [
        (2 / 3 * a, (a**2 / 3).diff(a)),
        (-1 / 7 * (5 / 3) * a, -5 * a / 21),
        (a ** (1 / 3), sp.cbrt(a)),
        (2 / 3 * 1e-9 * a, 2 * a / (3 * 10**9)),
        (sp.Float(np.float32(2 / 3)) * a, 2 * a / 3),
        (a / 8**0.5, a / sp.sqrt(8)),
        (np.sqrt(2 / np.pi) * a, sp.sqrt(2 / sp.pi) * a),
        (a / np.log(2), a / sp.log(2)),
        (0.1234567891 * a, 1234567891 * a / 10**10),
    ],
)
def test_a_float_stands_for_what_it_rounds_from(mine, right):
    assert "Equal" in repr(check_equal(mine, right))


@pytest.mark.parametrize("decimal", [0.667, 0.6666667, 0.666666666667])
def test_a_decimal_that_is_only_near_is_wrong(decimal):
    assert failure_of(decimal * a, 2 * a / 3).slip is None


def test_a_factor_must_hold_at_another_point():
    assert failure_of(1.5, 2).slip is None
    assert failure_of([1.5, 0, 1.5], [2, 0, 2]).slip is None
    assert failure_of(1 + a, 1 + 2 * a).slip is None
    assert failure_of([1.5, 3], [2, 4]).slip == "factor"
    assert failure_of(1.5 * a, 2 * a).slip == "factor"
    assert failure_of(-2, 2).slip == "sign"


def step(condition):
    return sp.Piecewise((1, condition), (0, True))


n = sp.Symbol("n", integer=True)


@pytest.mark.parametrize(
    ("mine", "right"),
    [
        (sp.sign(a), sp.Abs(a).diff(a)),
        (b * sp.sign(a * b - 1), sp.Abs(a * b - 1).diff(a)),
        (sp.sign(M[0, 1]), sp.Abs(M[0, 1]).diff(M[0, 1])),
        (sp.Heaviside(a), sp.Max(0, a).diff(a)),
        (step(a > 0), sp.Max(0, a).diff(a)),
        (step(a >= 0), sp.Max(0, a).diff(a)),
        (-b * step(a * b < 1), sp.Max(0, 1 - a * b).diff(a)),
        (0, sp.Max(0, a).diff(a, 2)),
        (0, sp.sign(a).diff(a)),
        ((a + b - sp.Abs(a - b)) / 2, sp.Min(a, b)),
        (sp.Max(1, sp.exp(a)), sp.Piecewise((sp.exp(a), a > 0), (1, True))),
        (sp.Max(-1, sp.Min(a, 1)).diff(a), step(sp.Abs(a) < 1)),
    ],
)
def test_a_right_answer_with_corners_passes(mine, right):
    assert isinstance(check_equal(mine, right), Passed)
    assert isinstance(check_equal(right, mine), Passed)


@pytest.mark.parametrize(
    ("mine", "right"),
    [
        (a, sp.Min(a, 2)),
        (a, sp.Min(a, 1000)),
        (a, sp.Max(a, -(10**18))),
        (1, sp.Abs(a).diff(a)),
        (sp.Min(a, b), sp.Min(a, b, 10**15)),
        (sp.exp(a), sp.Min(sp.exp(a), 10**100)),
        (0, step((a > 1000) & (a < 1000.001))),
        (0, step(sp.Abs(a - 777) < 0.01)),
        (0, step((a - 50) ** 2 < 0.01)),
        (sp.Heaviside(sp.Max(a, 0)), sp.Heaviside(a)),
        (step(n > 500), step(n >= 500)),
    ],
)
def test_both_sides_of_each_corner_are_tried(mine, right):
    failure = failure_of(mine, right)
    assert str(failure).startswith("With ")
    assert failure.slip is None


def test_two_layers_of_relu():
    x, W = sp.Matrix(sp.symbols("x y")), sp.Matrix(2, 2, sp.symbols("p q r s"))
    first = W * x
    second = a * sp.Max(0, first[0]) + b * sp.Max(0, first[1])
    right = W.applyfunc(sp.Max(0, second).diff)
    mine = step(second > 0) * sp.Matrix([a * step(first[0] > 0), b * step(first[1] > 0)]) * x.T
    assert isinstance(check_equal(mine, right), Passed)
    assert failure_of(mine.T, right).slip == "transpose"


def test_a_derivative_that_sympy_cannot_work_out_is_refused():
    with pytest.raises(ValueError, match="unworked"):
        check_equal(0, sp.floor(a).diff(a))
