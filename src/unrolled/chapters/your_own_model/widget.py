"""Eight faulty training runs, to be measured and named."""

from typing import Any

import traitlets

from unrolled.experiments import load
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, OneOf

FAULTS = ["loud", "unshifted", "leak", "padding", "attached", "detached", "exploding", "vanishing"]
CASES = dict(zip("ABCDEFGH", [FAULTS[i] for i in (2, 7, 3, 6, 1, 5, 0, 4)], strict=True))
MEASUREMENTS = ["first_loss", "copied", "future", "pads", "graph", "norm", "reach"]


class Diagnose(Widget):
    """The runs of `planted_faults` and `will_not_learn` at seed 0, each beside its sound twin."""

    description = (
        "A chart shows the loss of a training run that has one hidden fault. Several faults give "
        "much the same curve, and one measurement of the untrained model tells them apart."
    )

    case = OneOf("A", list(CASES))
    measurement = OneOf("first_loss", MEASUREMENTS)
    diagnosis = OneOf("none", ["none", *FAULTS])
    runs = Data(floats="float64")

    presets = {
        "too-good": Preset("Too good to be true", case="E"),
        "stuck": Preset("Stuck", case="B"),
        "quiet": Preset("Nothing to see", case="F"),
    }

    @traitlets.default("runs")
    def _stored(self) -> dict[str, Any]:
        runs = {
            (run.condition["model"], run.condition["fault"]): run.figures
            for name in ("planted_faults", "will_not_learn")
            for run in load(name).select(seed=0).runs
        }
        models = {fault: model for model, fault in runs}
        return {
            case: {
                "fault": fault,
                "model": models[fault],
                "faulty": runs[models[fault], fault],
                "sound": runs[models[fault], None],
            }
            for case, fault in CASES.items()
        }
