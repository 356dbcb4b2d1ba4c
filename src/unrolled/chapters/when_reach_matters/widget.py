"""Trained networks that close a bracket after a delay."""

from typing import Any

import traitlets
from safetensors.numpy import load_file

from unrolled.experiments import load
from unrolled.nn import Array
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, OneOf, Whole


class Recall(Widget):
    """The learning curves of the study `recall`, and the models of its first seed at work."""

    description = (
        "Learning curves show networks learning to close a bracket that was opened many letters "
        "earlier, beside one trained network's answer. Whether they manage it depends on the "
        "delay, the cell and the forget bias that they start with."
    )

    delay = OneOf(40, [5, 10, 20, 40, 80])
    cell = OneOf("lstm", ["rnn", "gru", "lstm"])
    bias = OneOf("chrono", [0, 1, 2, 3, "chrono"])
    bracket = OneOf("[", ["(", "[", "{", "<"])
    letters = Whole(1, low=1, high=99)  # which draw of the random letters
    study = Data()
    weights = Data(floats="float16")

    presets = {
        "forgetful": Preset("Forget bias 0", bias=0),
        "short": Preset("Bias 0, short delay", bias=0, delay=5),
        "longest": Preset("Bias 3, longest delay", bias=3, delay=80),
    }

    @traitlets.default("study")
    def _figures(self) -> dict[str, Any]:
        study = load("recall")
        models = {
            name: {figure: study.stack(figure, model=name) for figure in ("curve", "accuracy")}
            for name in study.values("model")
            if not name.endswith("cut")
        }
        return {"models": models, **{k: study.settings[k] for k in ("delays", "every", "updates")}}

    @traitlets.default("weights")
    def _weights(self) -> dict[str, dict[str, Array]]:
        runs = {run.condition["model"]: run for run in load("recall").select(seed=0).runs}
        return {name: load_file(str(runs[name].weights_path)) for name in self.study["models"]}
