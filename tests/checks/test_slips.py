"""What the checks say of a wrong answer, and that they always finish."""

import importlib

import numpy as np
import pytest
import sympy as sp

from unrolled import CheckFailed, check_equal, check_gradient
from unrolled.checks import Forward, attempt, check_formula
from unrolled.checks.verdict import Passed, Waiting


@pytest.mark.parametrize(
    ("generator", "seeds"), [("arrays", [1, 2]), ("symbols", [1]), ("formulas", [0])]
)
def test_generated_answers(generator, seeds, repository, monkeypatch):
    monkeypatch.syspath_prepend(repository / "benchmarks")
    benchmark = importlib.import_module("checker")
    answers = [answer for seed in seeds for answer in getattr(benchmark, generator)(seed)]
    if generator != "arrays":  # SymPy is slow, so keep one answer of each kind
        answers = {answer.slip: answer for answer in answers}.values()
    n = benchmark.score(answers)
    assert n["passed"] == n["right"] > 0
    assert n["caught"] == n["wrong"] > n["with a slip"]
    assert n["rightly named"] == n["with a slip"] > 0
    assert n["wrongly named"] == 0


def verdict(check, *args, **hints):
    with pytest.raises(CheckFailed) as failure:
        check(*args, **hints)
    return str(failure.value)


def test_float32_hidden_behind_a_python_float():
    def f(x):
        return float(np.tanh(x.astype(np.float32)).sum()) / 3

    x = np.array([0.3, -1.2, 1e-9, 0.0])
    right = (1 - np.tanh(x) ** 2) / 3
    check_gradient(f, x, right)
    assert verdict(check_gradient, f, x, 3 * right).endswith("factor of 3.")


@pytest.mark.parametrize("x", [0.5, [1e6, 3.0], [1e-9, 1e4]])
def test_a_quick_function_far_from_zero(x):
    def f(x):
        return np.sin(x).sum()

    check_gradient(f, x, np.cos)
    assert verdict(check_gradient, f, x, lambda x: 2 * np.cos(x)).endswith("factor of 2.")
    assert verdict(check_gradient, f, x, 2 * np.cos(x)).endswith("factor of 2.") == (np.size(x) > 1)


def test_a_random_loss_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="random"):
        check_gradient(lambda x: (x * rng.random(2)).sum(), [1, 2], [1, 1])


def test_either_slope_passes_at_a_corner():
    def f(x):
        return np.maximum(x, 0).sum()

    for slope in (0, 1):
        check_gradient(f, [0, 2], [slope, 1])
    assert "At [0]" in verdict(check_gradient, f, [0, 2], [1.5, 1])


def test_a_function_gets_a_simpler_counterexample():
    said = verdict(check_gradient, lambda x: (x**3).sum(), [0.37, -1.42], lambda x: 2 * x**2)
    assert said.startswith("With x = [0, 1], at [1] the gradient for x says 2; nudging x gives 3.")


def test_one_number_is_not_called_a_multiple_of_another():
    assert "factor" not in verdict(check_gradient, lambda x: x[0] ** 2, [1.0], [2 * 1.37])


def test_a_slip_inside_a_sum_needs_the_optional_arguments():
    rng, ids = np.random.default_rng(0), [2, 0, 2]
    E, G, lost = rng.normal(size=(3, 2)), rng.normal(size=(3, 2)), np.zeros((3, 2))
    lost[ids] += G
    args = check_gradient, lambda E: (G * E[ids]).sum(), E, lost
    assert "Your answer" not in verdict(*args)
    assert "loses a repeat" in verdict(*args, upstream=G, inputs=ids)
    assert "Your answer" not in verdict(*args, upstream=G, inputs=[1, 0, 1])
    with pytest.raises(ValueError, match="go together"):
        check_gradient(*args[1:], upstream=G)
    with pytest.raises(ValueError, match="ids of rows"):
        check_gradient(*args[1:], upstream=G, inputs=[2, 0, 9])


def test_too_large_an_array_is_refused():
    with pytest.raises(ValueError, match="20,000"):
        check_gradient(np.sum, np.zeros(20_001), np.ones(20_001))


a, b, c = sp.symbols("a b c")


@pytest.mark.parametrize(
    ("mine", "right"),
    [
        ((a + b + c) ** 300 * (a + 1), (a + b + c) ** 300 * a + (a + b + c) ** 300),
        (a**a**a**a**a * sp.exp(sp.exp(sp.exp(b))), a**a**a**a**a / sp.exp(-sp.exp(sp.exp(b)))),
        (1 - sp.tanh(1000 * a) ** 2, 1 / sp.cosh(1000 * a) ** 2),
        (sp.Symbol("a", real=True), a),
    ],
)
def test_hard_right_answers_pass_and_finish(mine, right):
    assert isinstance(check_equal(mine, right), Passed)


def test_a_difference_that_shows_only_at_a_tiny_scale():
    slope = sp.tanh(10**9 * a).diff(a)
    assert verdict(check_equal, slope / 2, slope).endswith("factor of 1/2.")


layer = Forward(
    "e = x E\nL = \\ell(e)\ng = \\frac{\\partial L}{\\partial e}",
    inputs={"x": "1×V", "E": "V×d"},
    sizes={"V": 3, "d": 2},
    indices={"i": "1..V", "j": "1..d"},
)
worked = layer.derive("Back", "\\nabla_{x_i} L = \\sum_j g_j E_{ij}\n\\nabla_x L = g E^\\top")


@pytest.mark.parametrize(
    "answer",
    [
        r"g E^\top",
        r"g E^T",
        r"$\nabla_x L = (E g^{\top})^\top$",
        r"\frac{\partial L}{\partial x_i} = \sum_{m=1}^{d} E_{im} g_m",
        r"\nabla_x L = \nabla_e L \, E^\top = g E^\top",
    ],
)
def test_a_right_formula_in_any_spelling(answer):
    assert isinstance(worked.check(answer), Passed)


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        ("g E", "is 1×V.\nYour answer lacks a transpose"),
        (r"E^\top g", "wrong order"),
        (r"\nabla_{x_i} L = g_2 E_{i,2}", "last step alone"),
        (r"\nabla_{x_i} L = \sum_j g_j", "lacks one factor"),
        (r"\nabla_x L = g E^\top = 2 g E^\top", "step 2: With V = 1, d = 1"),
        (r"g E^\top / (d - 2)", "With"),
    ],
)
def test_a_wrong_formula(answer, says):
    assert says in verdict(worked.check, answer)


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (r"\tanh(x, x)", "number of arguments"),
        (r"\log(-1 - x^2) = x", "not a real number"),
        (r"g Q^\top", "“Q” is not a name"),
        ("g E^\top", "backslash"),
        ("x +" * 4000, "characters"),
        ("(" * 900 + "x" + ")" * 900, "nested"),
    ],
)
def test_what_cannot_be_checked_is_refused(answer, says):
    with pytest.raises(ValueError, match=says):
        worked.check(answer)


@pytest.mark.parametrize("answer", [r"g E^\top / 0", r"9^{9^{9^9}} x"])
def test_a_formula_with_no_value_is_wrong(answer):
    assert "your answer is not a number" in verdict(worked.check, answer)


def test_slips_in_one_term():
    chain = Forward(
        "h_t = W h_{t-1}",
        inputs={"W": "H×H", "h_0": "H"},
        sizes={"H": 2, "T": 3},
        indices={"t": "1..T"},
    )
    assert "h_3 2 steps earlier" in verdict(check_formula, chain, "h_2 = W h_3")
    assert "wrong sign" in verdict(check_formula, chain, "h_2 + h_1 = W h_1 - h_1")
    assert "term of your answer is transposed" in verdict(
        check_formula, chain, r"h_2 h_1^\top + W = W + h_1 h_2^\top"
    )


@pytest.mark.parametrize("activation", ["log(1 + exp(a_t))", "exp(-a_t^2)"])
def test_the_lost_slope_of_an_activation_that_is_written_out(activation):
    chain = Forward(
        f"a_t = W h_{{t-1}}\nh_t = {activation}\nL = y^T h_T",
        inputs={"W": "H×H", "h_0": "H", "y": "H"},
        sizes={"H": 2, "T": 3},
        indices={"t": "1..T"},
    )
    assert "lacks an activation factor" in verdict(check_formula, chain, "dL/da_t = dL/dh_t")


def test_an_empty_answer_waits():
    def stub():
        raise NotImplementedError

    assert isinstance(attempt(stub), Waiting)
    assert isinstance(worked.check(""), Waiting)
    assert isinstance(check_formula(layer, r"\nabla_x L = "), Waiting)
    assert "1 of the 2" in repr(worked.check("\\nabla_{x_i} L =\n\\nabla_x L = g E^\\top"))
