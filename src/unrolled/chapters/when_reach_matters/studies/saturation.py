"""Does a high forget bias act on the loss through reach, or through saturation?

The controls for the LSTMs of `reach_trained`, by the same recipe and from the same weights. One
keeps the forward pass and cuts the gradient. The other keeps the forget gate and starts the input
gate nearly shut, so that the cell does not fill.
"""

from collections.abc import Callable
from copy import copy
from typing import Any

from unrolled.chapters.gradient_reach.recipe import RECIPE, build, fit, gate_summary
from unrolled.data import speeches
from unrolled.experiments import Study, Trial, grid
from unrolled.models import LanguageModel
from unrolled.models.reach import gradient_reach
from unrolled.nn import truncated


def start(seed: int, forget_bias: float, input_bias: float | None = None) -> LanguageModel:
    """The untrained LSTM of `reach_trained`, with its input bias set too if one is given."""
    model = build("lstm", seed, forget_bias)
    if input_bias is not None:
        model.named_parameters()["middle.b_h"].value[: model.middle.hidden] = input_bias
    return model


def cut_loss(model: LanguageModel, window: int) -> Callable[[Any], tuple[float, Any]]:
    """The model's own loss, with the gradient cut after every `window` steps."""
    twin: Any = copy(model)  # shares every weight
    lstm = twin.middle
    twin.middle = lambda x, state: truncated(lstm, x, window, state)
    return twin.loss


def run(trial: Trial) -> dict[str, Any]:
    model = start(trial.seed, trial["forget_bias"], trial["input_bias"])
    text, windows = speeches().test, trial["reach_windows"]
    before, gates = gradient_reach(model, text, windows=windows), []
    loss = cut_loss(model, trial["cut"]) if trial["cut"] else None
    figures = fit(model, trial, loss, watch=lambda: gates.append(gate_summary(model)))
    return figures | {
        "gates": {key: [look[key] for look in gates] for key in gates[0]},
        "reach_before": before,
        "reach": gradient_reach(model, text, windows=windows),
    }


STUDY = Study(
    run=run,
    settings=RECIPE,
    conditions=[
        {"forget_bias": 0, "input_bias": None, "cut": 8},
        {"forget_bias": 3, "input_bias": None, "cut": 8},
        {"forget_bias": 3, "input_bias": -3, "cut": None},
        {"forget_bias": 3, "input_bias": -3, "cut": 8},
    ],
    audited=grid(forget_bias=[0, 3], input_bias=[None], cut=[8]),
)
