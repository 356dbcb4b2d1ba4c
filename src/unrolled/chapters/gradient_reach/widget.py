"""The measured reach of five architectures, before and after training."""

from typing import Any

import numpy as np
import traitlets

from unrolled.experiments import load
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, Flag, OneOf, Real

LSTM_ALONE = dict.fromkeys(["rnn", "gru", "cnn", "transformer"], False)


class Reach(Widget):
    """The curves of the studies `reach_trained` and `negative_bias`, with a threshold to move."""

    description = (
        "A chart shows the gradient's size against distance in five kinds of model, before and "
        "after training, with the distance at which each falls below a threshold."
    )

    stage = OneOf("trained", ["untrained", "trained"])
    forget_bias = OneOf(0, [-2, 0, 1, 2, 3, "all"])
    threshold = Real(1e-4, low=1e-8, high=0.5)
    rnn, lstm, gru, cnn, transformer = (Flag(True) for _ in range(5))
    runs = Data()

    presets = {
        "untrained": Preset("Before training", stage="untrained"),
        "lenient": Preset("A higher threshold", threshold=0.01),
        "strict": Preset("A lower one", threshold=1e-6),
        "biases": Preset("Biases, untrained", stage="untrained", forget_bias="all", **LSTM_ALONE),
        "biases-trained": Preset("Biases, trained", forget_bias="all", **LSTM_ALONE),
    }

    @traitlets.default("runs")
    def _stored(self) -> list[dict[str, Any]]:
        studies = load("negative_bias").select(forget_bias=-2), load("reach_trained")
        with np.errstate(divide="ignore"):  # the CNN's zeros
            return [
                {
                    **run.condition,
                    # As logarithms, because float32 cannot hold the smallest.
                    "trained": np.log10(study.stack("reach", **run.condition)),
                    "untrained": np.log10(study.stack("reach_before", **run.condition)),
                }
                for study in studies
                for run in study.select(seed=0).runs
            ]
