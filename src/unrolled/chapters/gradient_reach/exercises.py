"""The chapter's exercises."""

from copy import deepcopy
from typing import Any

import numpy as np

from unrolled.chapters.gradient_reach import equations as eq
from unrolled.data import Vocabulary
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.models import LanguageModel, gradient_reach, reach_at
from unrolled.nn import LSTM


def _reach() -> int:
    slopes = np.array(
        [value_of(eq.slower, rf"\frac{{\partial L}}{{\partial x_{t}}}")() for t in range(5, 0, -1)]
    )
    reach = reach_at(abs(slopes / slopes[0]), 1 / 2)
    assert reach is not None
    return reach


slower_decay = ByHand(
    "ex-reach-slower-decay",
    asks={
        "The slope at distance 0": value_of(eq.slower, r"\frac{\partial L}{\partial x_5}"),
        "The slope at distance 3": value_of(eq.slower, r"\frac{\partial L}{\partial x_2}"),
        "The slope at distance 4": value_of(eq.slower, r"\frac{\partial L}{\partial x_1}"),
        "The reach at 1/2": _reach,
    },
    hint="Distance 0 is $x_5$. Multiply the slopes along the route from each input to $L$, and "
    "compare their sizes with that at distance 0.",
)

second_route = Derive(
    "ex-reach-second-route",
    solution=eq.second_route,
    asks={
        r"\frac{\partial c_t}{\partial c_{t-1}}": ("f", "q", "w"),
        r"\frac{\partial c_4}{\partial x_1}": ("f", "q", "w"),
    },
    hint="Count the uses of $c_{t-1}$. Then see how $x_1$ gets into $c_1$, and how many steps "
    "lie between $c_1$ and $c_4$.",
)


def two_rates(model: Any, text: str) -> tuple[float, float]:
    """Return the rate as the model is, and the rate with W_h at zero."""

    def one_rate() -> float:
        R = gradient_reach(model, text)
        return (R[64] / R[17]) ** (1 / 47)

    every_route = one_rate()
    model.middle.W_h.value[:] = 0
    return every_route, one_rate()


def _test(two_rates: Function) -> None:
    text = "".join(np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz "), 10_000))
    for bias in [1, 3]:
        cell = LSTM(8, 16, forget_bias=bias, seed=0)
        model = LanguageModel(Vocabulary.of_characters(text), cell, seed=0)
        first, second = two_rates(deepcopy(model), text)
        for which, rate in [("first", first), ("second", second)]:
            R = gradient_reach(model, text)
            assert abs(R[17] * rate**47 / R[64] - 1) < 1e-4, (
                f"47 steps at the {which} rate do not lead from R[17] to R[64]."
            )
            cell.W_h.value[:] = 0


close_routes = Code(
    "ex-reach-close-routes",
    worked=two_rates,
    test=_test,
    imports=("from unrolled.models import gradient_reach",),
    hint="The rate is the one factor that, used at every step, leads from $R_{17}$ to $R_{64}$. "
    "How many steps is that?",
)
