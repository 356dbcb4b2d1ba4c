"""The chapter's exercises."""

import numpy as np

from unrolled.chapters.when_reach_matters import equations as eq
from unrolled.chapters.when_reach_matters.studies import recall
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.models.summariser import Summariser
from unrolled.nn import Array

detour_subtracts = ByHand(
    "ex-detour-subtracts",
    asks={
        "The cell path": value_of(eq.opposed, "f^2"),
        "Each route with one detour": value_of(eq.opposed, "f i w o"),
        "The route with two detours": value_of(eq.opposed, "(i w o)^2"),
        "The sum of the four": value_of(eq.opposed, r"\frac{\partial c_3}{\partial c_1}"),
        "The cell path's share": value_of(eq.opposed, r"f^2 / \frac{\partial c_3}{\partial c_1}"),
    },
    hint="At each of the two steps, a route either stays on the cell line or makes the detour "
    "through $h$. Find the slope of one detour first.",
)

opposite_biases = Derive(
    "ex-opposite-biases",
    solution=eq.balanced,
    asks={"i": ("f",), "c": (r"\tilde{c}",)},
    hint="Write both sigmoids as fractions, and add them. The cell has settled when a step "
    "leaves $c$ as it was.",
)


def control(seed: int) -> Summariser:
    """Return your control, untrained, for a delay of 80."""
    model = recall.build("bias 3", delay=80, seed=seed)
    model.cell.b_h.value[:16] = -3
    return model


def _both_differences(seed: int) -> Summariser:
    return recall.build("chrono", delay=80, seed=seed)


def _parts(model: Summariser) -> tuple[Array, Array, Array]:
    """The input biases, the forget biases, and all other weights."""
    named = {k: p.value for k, p in model.named_parameters().items()}
    b = named.pop("cell.b_h")
    return b[:16], b[16:32], np.concatenate([b[32:], *named.values()], None)


def _among(mine: Array, *choices: Array | float) -> bool:
    return any(np.allclose(mine, choice) for choice in choices)


def _test(control: Function) -> None:
    for seed in range(3):
        model = control(seed)
        b_i, b_f, others = _parts(model)
        plain_i, plain_f, weights = _parts(recall.build("bias 3", 80, seed))
        chrono_i, chrono_f, _ = _parts(recall.build("chrono", 80, seed))
        spread_out, shut = _among(b_f, chrono_f), _among(b_i, -b_f, chrono_i)
        assert not model.cut, "Neither model cuts its gradient."
        assert others.shape == weights.shape and _among(others, weights), (
            f"At seed {seed}, a weight that the two models share has changed."
        )
        assert spread_out or _among(b_f, plain_f), (
            "These forget biases are neither bias 3's nor chrono's."
        )
        assert shut or _among(b_i, plain_i, 0), (
            "These input biases are set neither as in bias 3 nor as in chrono."
        )
        assert shut or spread_out, "This has neither difference."
        assert not (shut and spread_out), "This has both differences."


half_of_chrono = Code(
    "ex-half-of-chrono",
    worked=control,
    test=_test,
    imports=("from unrolled.chapters.when_reach_matters.studies import recall",),
    wrong=_both_differences,
    hint="A control differs from each of the two models in one thing only. Build either model, "
    "and change one block of its biases.",
)
