"""The chapter's exercises."""

import numpy as np

from unrolled.chapters.your_own_model import equations as eq
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.nn import GRU, Array
from unrolled.nn.bidirectional import Bidirectional

unpadded = ByHand(
    "ex-own-without-pads",
    asks={"Real tokens": value_of(eq.unpadded, "N"), "Their mean loss": value_of(eq.unpadded, "L")},
    hint="Turn the mean into a total first, and take away the pads' part.",
)

lost = Derive(
    "ex-own-what-a-cut-keeps",
    solution=eq.lost,
    asks={
        r"\frac{\partial h_4}{\partial w}": ("w", "h_t"),
        r"\frac{\partial h'}{\partial w}": ("w", "h_t"),
    },
    hint="Each use of $w$ is one route. It brings the state that it multiplied, times one $w$ for "
    "each later step.",
)


def leaks(model: Function, x: Array) -> bool:
    before, rng = model(x), np.random.default_rng(0)
    for t in range(1, x.shape[1]):
        changed = x.copy()
        changed[:, t] += rng.normal(size=x[:, t].shape)
        if not np.allclose(model(changed)[:, :t], before[:, :t]):
            return True
    return False


def _first_output_only(model: Function, x: Array) -> bool:
    changed = x.copy()
    changed[:, -1] += 1
    return not np.allclose(model(changed)[:, 0], model(x)[:, 0])


def _test(leaks: Function) -> None:
    cell, other = (GRU(2, 3, seed=seed, dtype=float) for seed in range(2))
    models = {
        "a GRU": (lambda x: cell(x)[0][0], False),
        "a bidirectional layer": (lambda x: Bidirectional(cell, other)(x)[0][0], True),
        "a running sum": (lambda x: x.cumsum(axis=1), False),
        "a mask that is off by one": (lambda x: np.tri(5, k=1) @ x, True),
        "a mean over all positions, after a norm": (
            lambda x: np.ones((5, 5)) @ (x - x.mean(axis=2, keepdims=True)),
            True,
        ),
        "a layer that swaps two neighbours": (lambda x: x[:, [0, 2, 1, 3, 4]], True),
    }
    for name, (model, truth) in models.items():
        x = np.random.default_rng(0).normal(size=(2, 5, 2))
        assert leaks(model, x) == truth, f"For {name}, the answer should be {truth}."


leak_finder = Code(
    "ex-own-leak-finder",
    worked=leaks,
    test=_test,
    wrong=_first_output_only,
    hint="Change the input at one position, and see whether any earlier output moves. One "
    "position is not enough, and a norm undoes a change that is the same in every entry.",
)
