import mpmath
import pytest
import sympy as sp
from numpy.testing import assert_allclose

from unrolled.checks import CheckFailed, Forward, definition, unchecked
from unrolled.checks.proofs.functions import AnyLoss, AnySlope, Sigmoid, Softmax
from unrolled.checks.proofs.graph import Graph

RNN = Forward(
    r"""
    a_t = W_x x_t + W_h h_{t-1}
    h_t = \tanh(a_t)
    L = \sum_t \ell_t(h_t)
    \delta_t = \frac{\partial L}{\partial a_t}
    """,
    inputs={"W_x": "H×d", "W_h": "H×H", "x_t": "d", "h_0": "H"},
    sizes={"d": 2, "H": 3, "T": 3},
    indices={"t": "1..T"},
)
BY_W_H = r"\frac{\partial L}{\partial W_h} = "


def test_the_bptt_sum_is_proved():
    equation = RNN.derive("sum", BY_W_H + r"\sum_t \delta_t h_{t-1}^\top")
    assert equation.mark == "proved symbolically at d = 2, H = 3, T = 3"
    assert "checked-equation" in equation._repr_html_()


@pytest.mark.parametrize(
    "wrong",
    [
        r"\sum_t \delta_t h_t^\top",
        r"\sum_t h_{t-1} \delta_t^\top",
        r"-\sum_t \delta_t h_{t-1}^\top",
        r"\frac{1}{T} \sum_t \delta_t h_{t-1}^\top",
        r"\delta_T h_{T-1}^\top",
        r"\sum_{t=2}^{T} \delta_t h_{t-1}^\top",
    ],
)
def test_a_wrong_sum_fails_with_its_step_and_a_counterexample(wrong):
    with pytest.raises(CheckFailed, match=r"(?s)^sum\. Step 1 .*W_h = \[.*left side.*right side"):
        RNN.derive("sum", BY_W_H + wrong)


@pytest.mark.parametrize("at_points", [False, True])
def test_an_error_too_small_for_the_numbers_is_still_not_proved(at_points):
    with pytest.raises(CheckFailed, match="no proof"):
        Forward(inputs={"w": "1"}).derive("", "2 w = w + w + 10^{-50} w", at_points=at_points)


def test_the_first_false_step_is_named():
    with pytest.raises(CheckFailed, match="Step 2"):
        Forward().derive("", "1 + 2 \\cdot 3\n  = 1 + 6\n  = 9")


def test_one_lstm_step():
    lstm = Forward(
        r"""
        f = \sigma(W_f h_0)
        o = \sigma(W_o h_0)
        c_1 = f \odot c_0 + \tanh(W_c h_0)
        L = \ell(o \odot \tanh(c_1))
        """,
        inputs={"W_f": "2×3", "W_o": "2×3", "W_c": "2×3", "h_0": "3", "c_0": "2"},
    )
    left = r"\frac{\partial L}{\partial W_f} = (\nabla_{c_1} L \odot c_0 \odot f"
    assert "size 2×3" in lstm.derive("", left + r" \odot (1 - f)) h_0^\top").mark
    with pytest.raises(CheckFailed):
        lstm.derive("", left + r") h_0^\top")


@pytest.mark.parametrize(
    ("steps", "mark"),
    [
        (
            r"\frac{\partial \sigma(w)}{\partial w} = \frac{\exp(-w)}{(1 + \exp(-w))^2}",
            "in general",
        ),
        (r"\frac{\partial (3 w)}{\partial w} = 3", "in general"),
        (r"0.1 + 0.2 = 0.3", "exact arithmetic"),
        (r"\tanh(\operatorname{artanh}(0.6)) = 0.6", "exact arithmetic"),
        (r"0.9^{50} \approx 0.00515", "rounded"),
        (r"0.5^{127} \approx 5.88 \times 10^{-39}", "rounded"),
        (r"\tanh([1; -2]) \approx [0.76, -0.964]^\top", "rounded"),
        (r"\rho([0.5, 0.5; 0.5, 0.5]) = 1", "exact arithmetic"),
        (r"\lVert [0.9, 4; 0, 0.9]^9 \rVert_2 \approx 15.5", "rounded"),
        (r"\frac{\partial}{\partial w} (w \operatorname{stop}(w)) = w", "in general"),
        (r"\tanh^2(w) \le 1", "not proved"),
    ],
)
def test_the_mark_says_what_was_done(steps, mark):
    assert mark in Forward(inputs={"w": "1"}).derive("", steps).mark


@pytest.mark.parametrize(
    "steps",
    [
        r"0.9^{50} \approx 0.00516",
        r"0.5^{127} \approx 5.87 \times 10^{-39}",
        r"\frac{1}{3} = 0.3333333333333333",
        r"\tanh(w) \le 0.5",
        r"\sqrt{w^2} = w",
        r"[1, 2] = [1; 2]",
        r"[1, 2] [3, 4] = 11",
        r"[1, 2; 3, 4] + 1 = [2, 3; 4, 5]",
        r"\frac{1}{w - w} = 1",
        r"w + w \neq 2 w",
    ],
)
def test_false_claims_fail(steps):
    with pytest.raises(CheckFailed):
        Forward(inputs={"w": "1"}).derive("", steps)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (r"h_t = \tanh(a_t)", "restates the definition"),
        (r"h_t = h_t", "both sides"),
        (r"a_t = W_h h_t \odot h_t", "two readings"),
        (r"a_t = \tanh a_t h_t", "parentheses"),
        (r"a_t = q", "q is neither"),
        (r"a_t = \int x_t", "not notation"),
        (r"a_t = 2^10", "braces"),
        (r"a_t = (h_t", "never closed"),
        (r"a_t \approx h_t", "rounded number"),
        (r"a_t", "two sides"),
    ],
)
def test_what_checks_nothing_or_has_no_one_reading_is_refused(steps, cause):
    with pytest.raises(ValueError, match=cause):
        RNN.derive("", steps)


def test_conditions_limit_the_cases_and_cannot_empty_them():
    step = r"\nabla_{h_t} L = \nabla_{h_t} \ell_t(h_t) + W_h^\top \delta_{t+1}"
    assert RNN.derive("", step + r" \quad \text{for } t < T").kind == "checked"
    with pytest.raises(CheckFailed, match="there is no δ_4"):
        RNN.derive("", step)
    with pytest.raises(CheckFailed, match="No index"):
        RNN.derive("", step + r" \quad \text{for } t > T")


def test_every_listed_size_is_checked():
    with pytest.raises(CheckFailed, match="n = 3"):
        Forward(sizes={"n": [2, 3]}).derive("", "n + n = n^2")


def test_a_circular_definition_is_refused():
    with pytest.raises(ValueError, match="in terms of itself"):
        Forward("a = b\nb = a").derive("", "a = 1")


def test_the_total_derivative_is_that_of_the_nested_formula():
    w, start = sp.symbols("w start")
    h = start
    for _ in range(3):
        h = sp.tanh(w * h + 1)
    chain = Forward(
        r"h_t = \tanh(w h_{t-1} + 1)", inputs={"w": "1", "h_0": "1"}, indices={"t": "1..3"}
    )
    ours = chain.evaluate(r"\frac{\partial h_3}{\partial w}", {"w": 0.7, "h_0": -0.2})
    assert_allclose(ours, float(h.diff(w).subs({w: 0.7, start: -0.2})), rtol=1e-12)


def test_derivative_rules_follow_from_the_written_out_functions():
    z = sp.symbols("z:3")
    for call in [Sigmoid(z[0]), *(Softmax(i, *z) for i in range(3))]:
        for by in z:
            rule = call.diff(by).replace(
                lambda e: hasattr(e, "written_out"), lambda e: e.written_out(sp, *e.args)
            )
            assert sp.simplify(rule - call.written_out(sp, *call.args).diff(by)) == 0


def test_the_example_loss_has_the_example_slopes():
    x = (0.3, -1.1, 0.8)
    for k, order in enumerate([(1, 0, 0), (0, 1, 0), (0, 0, 1)], start=1):
        assert abs(mpmath.diff(AnyLoss.example, x, order) - AnySlope.example(k, *x)) < 1e-12


def test_the_prover_keeps_different_arguments_apart():
    a, b = sp.symbols("a b")
    assert Graph().proves_zero(sp.tanh(a * (b + 1)) + sp.tanh(-a * b - a))
    assert not Graph().proves_zero(sp.tanh(a) - sp.tanh(b))


def test_the_page_shows_the_text_that_was_checked():
    html = Forward().derive("<i>", "1 < 2 % <b> and $x$")._repr_html_()
    assert "&lt; 2" in html and "&lt;b&gt; and" in html and r"\(x\)" in html
    assert "<b>" not in html and "<i>" not in html


def test_only_a_checked_equation_gets_the_tick():
    others = [RNN.show("", "h_t"), definition("", "a = f(b)"), unchecked("", "a = b", why="no")]
    assert [e.mark for e in others] == ["definition", "definition", "not checked: no"]
    for equation in others:
        assert "✓" not in equation._repr_html_() and " checked-eq" not in equation._repr_html_()


def test_equal_entries_are_still_separate_variables():
    forward = Forward("v = [1; 1; 0; 0]\nL = [1, 2, 3, 4] v")
    assert_allclose(forward.evaluate(r"\nabla_v L"), [1, 2, 3, 4])


def test_a_broken_line_is_checked_as_one_formula():
    steps = "a_t = W_h h_{t-1}\n  \\\\ SIGN W_x x_t"
    assert len(RNN.derive("whole", steps.replace("SIGN", "+")).rows) == 2
    with pytest.raises(CheckFailed):
        RNN.derive("whole", steps.replace("SIGN", "-"))


def test_an_upright_superscript_is_a_label():
    forward = Forward(
        inputs={r"a^{\mathrm{f}}_t": "1", r"a^{\mathrm{i}}_t": "1"}, indices={"t": "1..2"}
    )
    values = {r"a^{\mathrm{f}}_t": [2, 3], r"a^{\mathrm{i}}_t": [5, 7]}
    assert forward.evaluate(r"a^{\mathrm{f}}_2 - a^{\mathrm{i}}_1", values) == -2


def test_a_long_formula_may_be_broken():
    equation = Forward().derive("", "6 = 1 + 2\n  \\\\ + 3")
    assert [row.left for row in equation.rows] == ["6", ""]
    with pytest.raises(CheckFailed):
        Forward().derive("", "3 = 1 + 2\n  \\\\ + 3")


def test_the_prover_gives_up_on_huge_exponents_and_does_not_hang():
    assert not Graph().proves_zero(sp.log(1 + sp.exp(-1000) + sp.exp(-2000)))


def test_a_distribution_over_one_token_is_certain():
    forward = Forward(inputs={"y": "distribution 1", "w": "1"})
    assert forward.derive("", r"\frac{\partial (y w)}{\partial w} = 1").kind == "checked"


def test_numbers_for_every_step_make_it_arithmetic_and_for_some_do_not():
    sums = Forward("s = x_1 + x_2", inputs={"x_t": "1"}, sizes={"T": 2}, indices={"t": "1..T"})
    some = sums.given("x_1 = 1")
    assert some.derive("Some", "s = 1 + x_2").mark == "proved symbolically at T = 2"
    assert some.given("x_2 = 3").derive("All", "s = 4").mark == "worked in exact arithmetic"


def test_two_equations_are_two_though_the_second_is_indented():
    assert len(Forward().derive("", "1 + 1 = 2\n  2 + 2 = 4").chains) == 2
    assert len(Forward().derive("", "4 = 1 +\n  3 = 2 + 2").chains) == 1


def test_evaluating_needs_the_values_that_matter_and_all_of_each():
    forward = Forward("y = w^\\top x", inputs={"w": "2", "x": "2"})
    assert_allclose(forward.evaluate(r"\nabla_x y", {"w": [3, 4]}), [3, 4])
    with pytest.raises(ValueError, match="No value was given for x"):
        forward.evaluate("y", {"w": [3, 4]})
    with pytest.raises(ValueError):
        forward.evaluate("y", {"w": [3, 4], "x": [1, 2, 3]})
