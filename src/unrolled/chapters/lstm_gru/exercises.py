"""The chapter's exercises."""

import numpy as np

from unrolled.chapters.lstm_gru import equations as eq
from unrolled.chapters.lstm_gru import gru_equations as gru_eq
from unrolled.checks import check_gradient
from unrolled.checks.verdict import Passed
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.nn import LSTM, Array

gru_step = ByHand(
    "ex-gru-step",
    asks={
        "$h_1$": value_of(gru_eq.by_hand, "h_1"),
        r"$\delta^{\mathrm{u}}_1$": value_of(gru_eq.by_hand, r"\delta^{\mathrm{u}}_1"),
        r"$\delta^{\mathrm{c}}_1$": value_of(gru_eq.by_hand, r"\delta^{\mathrm{c}}_1"),
        r"$\delta^{\mathrm{r}}_1$": value_of(gru_eq.by_hand, r"\delta^{\mathrm{r}}_1"),
        r"$\frac{\partial L}{\partial h_0}$": value_of(
            gru_eq.by_hand, r"\frac{\partial L}{\partial h_0}"
        ),
    },
    hint="Go back in the opposite order to the forward pass. The slope of a sigmoid or a tanh "
    "comes from its output, and $h_0$ is used more than once.",
)

convert_gru = ByHand(
    "ex-convert-gru",
    asks={
        r"$W_{ch} \, (r \odot h)$": value_of(gru_eq.two_orders, r"W_{ch} \, (r \odot h)"),
        r"$r \odot (W_{ch} \, h)$": value_of(gru_eq.two_orders, r"r \odot (W_{ch} \, h)"),
    },
    hint=r"Sketch $\sigma(a)$ and $1 - \sigma(a)$ on one pair of axes. For the two products, "
    "work out the brackets first, and watch where the zero goes.",
)

stacked_layers = Derive(
    "ex-stacked-layers",
    solution=eq.stacked,
    asks={
        r"\frac{\partial L}{\partial h_t}": (
            *(r"\delta_t", r"\delta^{\mathrm{up}}_t", "h_t", r"h^{\mathrm{up}}_t"),
            *("W_x", "W_h", "U_x", "U_h"),
        )
    },
    hint="Who reads $h_t$? It has no loss of its own, but two readers, each with a matrix.",
)

coupled_gates = Derive(
    "ex-coupled-gates",
    solution=eq.coupled,
    asks={
        r"\delta^{\mathrm{f}}_t": (
            r"\frac{\partial L}{\partial c_t}",
            "c_t",
            r"\tilde{c}_t",
            "f_t",
            "i_t",
            r"a^{\mathrm{f}}_t",
            r"a^{\mathrm{c}}_t",
            "W_f",
            "W_c",
            "W_{fh}",
            "W_{fx}",
            "W_{ch}",
            "W_{cx}",
            "b_f",
            "b_c",
            "h_t",
            "x_t",
        )
    },
    hint="Write $c_t$ with $1 - f_t$ in place of $i_t$, and count the uses of $f_t$. Then go "
    "back through the sigmoid.",
)

_GRU_FORWARD = (
    *("x_t", "h_t", r"\tilde{h}_t", "q_t", "r_t", "u_t", "m_t"),
    *(r"a^{\mathrm{r}}_t", r"a^{\mathrm{u}}_t", r"a^{\mathrm{c}}_t"),
    *("W_r", "W_{rh}", "W_{rx}", "b_r", "W_u", "W_{uh}", "W_{ux}", "b_u"),
    *("W_c", "W_{ch}", "W_{cx}", "b_c", "b_q"),
)
_AS_BEFORE = (
    *_GRU_FORWARD,
    *(r"\delta^{\mathrm{u}}_t", r"\delta^{\mathrm{c}}_t", r"\frac{\partial L}{\partial h_t}"),
)
_AT_Q = (*_AS_BEFORE, r"\frac{\partial L}{\partial q_t}")

reset_after = Derive(
    "ex-reset-after",
    solution=gru_eq.back_after,
    asks={
        r"\delta^{\mathrm{r}}_t": _AS_BEFORE,
        r"\frac{\partial L}{\partial W_{ch}}": _AT_Q,
        r"\frac{\partial L}{\partial b_q}": _AT_Q,
        r"\frac{\partial L}{\partial h_{t-1}}": (
            *_AT_Q,
            r"\delta^{\mathrm{r}}_t",
            r"\frac{\partial L_{t-1}}{\partial h_{t-1}}",
        ),
    },
    hint=r"Find $\partial L/\partial q_t$ first: from there back, $q_t$ is an ordinary linear "
    "layer. Then list every use of $h_{t-1}$.",
)


def first_cell_gradient(layer: LSTM, x: Array) -> Array:
    """x is (1, 5, 3). Return the total gradient by c_0, (1, 4)."""
    (h, _), backward = layer(x)
    _, (_, total) = backward(np.zeros_like(h), (None, np.ones((1, 4))))
    return total


def _test(first_cell_gradient: Function) -> Passed:
    layer = LSTM(3, 4, seed=0, dtype=float)
    x = np.random.default_rng(0).normal(size=(1, 5, 3))

    def loss(c_0: Array) -> float:
        (_, (_, c)), _ = layer(x, (None, c_0))
        return c.sum()

    return check_gradient(loss, np.zeros((1, 4)), first_cell_gradient(layer, x))


direct_and_total = Code(
    "ex-direct-and-total",
    worked=first_cell_gradient,
    test=_test,
    imports=("import unrolled as ur",),
    hint="The loss reads no $h_t$, only the last cell state. What gradient does a sum send to "
    "each of its terms?",
)
