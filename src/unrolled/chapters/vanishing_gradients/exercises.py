"""The chapter's exercises."""

from collections.abc import Sequence

import numpy as np

from unrolled.chapters.vanishing_gradients import equations as eq
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.exercises.expect import expect
from unrolled.nn import Array

three_slopes = ByHand(
    "ex-vanishing-three-slopes",
    asks={
        r"$\frac{\partial h_3}{\partial h_0}$": value_of(
            eq.three_slopes, r"\frac{\partial h_3}{\partial h_0}"
        ),
    },
    hint="Each step gives one factor: the weight times the slope of its tanh. You can read that "
    "slope from the state alone.",
)

leaky = Derive(
    "ex-vanishing-leaky",
    solution=eq.leaky,
    asks={"J_t": (r"\alpha", "I", "a_t", "W_h", "h_t", "W_x", "x_t", "b_h")},
    hint="$h_{t-1}$ is used twice, once inside $a_t$. Take care with the slope of the tanh: "
    "$h_t$ is no longer its output.",
)


def log10_norm(matrices: Sequence[Array]) -> float:
    """Each matrix multiplies the product so far from the left."""
    product, total = np.eye(len(matrices[0])), 0.0
    for J in matrices:
        product = J @ product
        size = np.linalg.norm(product, 2)
        product, total = product / size, total + np.log10(size)
    return total


def _test(log10_norm: Function) -> None:
    A, B, C, D = np.random.default_rng(0).normal(size=(4, 3, 3))
    direct = np.log10(np.linalg.norm(D @ C @ B @ A, 2))
    expect("For four random matrices, the result", log10_norm([A, B, C, D]), direct)
    tiny = [1e-100 * J for J in (A, B, C, D)]
    expect("For four matrices of about 1e-100, the result", log10_norm(tiny), direct - 400)
    # Each of these has a norm of 1, and only their product is tiny.
    turns = [np.diag([1, 0.01]), np.diag([0.01, 1])] * 256
    expect("For 512 matrices that each have a norm of 1, the result", log10_norm(turns), -512)


log_norm = Code(
    "ex-vanishing-log-norm",
    worked=log10_norm,
    test=_test,
    hint="The norm of a product is not the product of the norms, so you must multiply the "
    "matrices. Can you keep the product's size apart from the product?",
)
