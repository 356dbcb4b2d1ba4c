"""The Checker's Python: its list of shapes, its examples, and what its page promises."""

import subprocess
import sys

import pytest

from unrolled.chapters.check_your_own_derivation import marking
from unrolled.chapters.check_your_own_derivation.examples import (
    ATTENTION,
    BATCH,
    DENSE,
    LOOKUP,
    LSTM,
    RNN,
    SOFTMAX,
)
from unrolled.chapters.check_your_own_derivation.marking import respond
from unrolled.checks.algebra.lengths import symbol
from unrolled.checks.notation.shape_box import from_text

LINEAR = {"forward": "z = W x\nL = sum(z^2)", "shapes": "W: m×n, x: n", "gradient": "dW = 2 z x^T"}


@pytest.mark.parametrize(
    ("example", "old", "new", "slip"),
    [
        (DENSE, " * relu'(z)", "", "slope"),
        (SOFTMAX, "p_j - y_j", "y_j - p_j", "sign"),
        (RNN, "h_{t-1}", "h_t", "index"),
        (LSTM, "δ ⊙ f", "δ ⊙ i", "name"),
        (ATTENTION, "V.T", "V", "transpose"),
        (LOOKUP, "np.add.at(dE, ids, G)", "dE[ids] += G", "repeat"),
        (BATCH, "->dm", "->md", "transpose"),
    ],
)
def test_each_example_is_right_and_a_slip_in_it_is_named(example, old, new, slip):
    assert respond(example)["verdict"] == "right"
    broken = respond(example | {"gradient": example["gradient"].replace(old, new)})
    assert (broken["verdict"], broken["slip"]) == ("wrong", slip)


@pytest.mark.parametrize(
    "shapes",
    [
        "W: m×n\n\nx: n,",
        "W ∈ R^{m×n}, x ∈ R^n.",
        "W ∈ ℝᵐˣⁿ; x ∈ ℝⁿ",
        "W = (m, n), x = (n,)",
        "W.shape == (3, 4)  # weights\nx.shape == (4, 1)",
        "W: C×R, x: R",
        "W: m x n, x: n, n = 512",
        "W is m by n and x is n by 1",
        r"$\mathbf{W} \in \mathbb{R}^{m \times n}$, \quad $\mathbf{x} \in \mathbb R^n$",
    ],
)
def test_shapes_are_read_however_they_are_written(shapes):
    assert respond(LINEAR | {"shapes": shapes})["verdict"] == "right"
    turned = respond(LINEAR | {"shapes": shapes, "gradient": "dW = 2 x z^T"})
    assert turned["slip"] == "transpose"


@pytest.mark.parametrize("span", ["t: 1..T", "t = 1, ..., T", r"t \in \{1, 2, \dots, T\}"])
def test_inputs_sizes_and_indices_are_told_apart(span):
    found = from_text(f"b, y: m, T = 3, {span}, x: 3, s ∈ R, p: one-hot K")
    inputs = {it.name: (it.kind, it.shape) for it in found.inputs}
    m, K = symbol("m"), symbol("K")
    plain = {"b": ("", (m,)), "y": ("", (m,)), "x": ("", (3,)), "s": ("", ())}
    assert inputs == plain | {"p": ("one-hot", (K,))}
    assert (found.sizes, found.ranges) == ({"T": 3}, {"t": (1, symbol("T"))})


@pytest.mark.parametrize(
    ("example", "shapes", "words", "box", "marked"),
    [
        (LINEAR, "W: m×n", "“x” has no shape", "forward", "x"),
        (DENSE, "x: n", "“W” has no shape", "forward", "W"),
        (RNN, "W: H×H, U: H×d, h_0: H", "“x_t” has no shape", "forward", "x_t"),
        (RNN, "W: H×H, U: H×d, h_0: H, x: d", "write it with its step", "forward", "x_t"),
        (DENSE, "W: m×n\nx:", "“x” needs a name and then its shape", "shapes", "x:"),
        (LINEAR, "W: m, n, x: n", "the shapes do not fit", "forward", "W x"),
        (LINEAR, "W: m×n, x: n\nx: m", "x is among the shapes twice", "shapes", "x: m"),
        (LINEAR | {"forward": "L = ||x + bias||"}, "x: n", "has no shape", "forward", "bias"),
        (LINEAR | {"forward": "L = mish(x)"}, "x: n", "is not a function", "forward", "mish"),
        (LINEAR, " " * 10_000 + "x: n", "may hold 10,000 characters", "shapes", "x: n"),
        (SOFTMAX, "z: K\ny: K", "right only if the target y is one-hot", "shapes", "y: K"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_fault_in_the_shapes_is_named_and_placed(example, shapes, words, box, marked):
    texts = example | {"shapes": shapes}
    response = respond(texts)
    assert response["verdict"] == "unreadable"
    assert words in response["message"]
    place = response["place"]
    assert (place["box"], texts[box][place["start"] : place["end"]]) == (box, marked)


def test_a_recurrence_needs_its_first_state():
    response = respond(RNN | {"shapes": "W: H×H, U: H×d, x_t: d, h_t: H"})
    assert response["verdict"] == "unreadable"
    assert "there is no h_0" in response["message"]


def test_a_blank_gradient_gets_a_sentence_and_no_verdict():
    response = respond(DENSE | {"gradient": " "})
    assert response["verdict"] == ""
    assert "nothing to check" in response["message"]


def test_a_preview_has_a_formula_for_each_line_and_none_for_half_a_line():
    assert len(respond(LSTM | {"preview": "forward"})["understood"]) == 7
    assert len(respond(LSTM | {"preview": "gradient"})["understood"]) == 3
    assert respond(LSTM | {"preview": "forward", "forward": "f = σ("}) == {"understood": []}


def test_it_needs_nothing_that_the_page_s_python_lacks():
    code = f"import sys, {marking.__name__} as m; m.respond({ATTENTION!a}); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"anywidget", "traitlets", "sympy", "matplotlib"} & set(run.stdout.split())
