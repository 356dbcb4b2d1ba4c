"""A trained model's gates, painted over the text that it reads."""

from typing import Any

import traitlets
from safetensors.numpy import load_file

from unrolled.experiments import load
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, OneOf, Text, Whole

SENTENCE = "We seek not to extend the power of America but the progress of humanity."  # held out


class GateTrace(Widget):
    """The LSTM and the GRU of the study `three_cells`. Units count from 1, and 0 is their mean."""

    description = (
        "A sentence, shaded by the gates of one unit of a trained LSTM. The unit keeps most of its "
        "cell state from letter to letter, and shuts its forget gate at the spaces."
    )

    text = Text(SENTENCE, longest=120)
    cell = OneOf("lstm", ["lstm", "gru"])
    unit = Whole(2, low=0, high=55)
    character = Whole(0, low=0, high=120)  # whose values are written; 0 is the one that keeps least
    models = Data(floats="float16")

    presets = {
        "long-word": Preset("A long word", text="It is a test of our responsibilities to all."),
        "slowest": Preset("Longest memory", unit=5),
        "fastest": Preset("Shortest memory", unit=18),
        "mean": Preset("Mean of all units", unit=0),
        "gru": Preset("GRU", cell="gru", unit=26),
    }

    @traitlets.default("models")
    def _stored(self) -> dict[str, Any]:
        study, models = load("three_cells"), {}
        for cell in ("lstm", "gru"):
            run = study.one(cell=cell, learning_rate=study.settings["kept"], seed=0)
            weights = load_file(str(run.weights_path))
            layer = {name: weights[f"middle.{name}"] for name in ("W_x", "W_h", "b_h")}
            models[cell] = {"E": weights["embedding.E"], **layer}
        return {**models, "tokens": run["tokens"]}
