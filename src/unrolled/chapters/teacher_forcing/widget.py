"""What is fed back in training and at test time."""

from typing import Any

import traitlets

from unrolled.chapters.teacher_forcing.stored import checkpoints
from unrolled.experiments import load
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, OneOf, Whole


class TeacherForcing(Widget):
    """Five steps of a trained counting model. `heard` is its input, and `truth` its target."""

    description = (
        "A diagram shows what five steps of a counting model are fed. In training it is the true "
        "digit, so one misheard digit costs one mistake. At test time it is the model's own "
        "output, and the model counts on from the mistake."
    )

    phase = OneOf("train", ["train", "test"])
    wiring = OneOf("output", ["output", "hidden"])
    heard = Whole([8, 4, 5, 6, 7], low=0, high=9)
    truth = Data([3, 4, 5, 6, 7])
    models = Data(floats="float16")

    presets = {
        "test": Preset("The same at test time", phase="test"),
        "clean-start": Preset("A later mishearing", phase="test", heard=[3, 4, 9, 6, 7]),
        "hidden": Preset("Hidden recurrence", wiring="hidden"),
    }

    @traitlets.default("models")
    def _load_models(self) -> dict[str, Any]:
        runs = load("teacher_forcing").select(task="count", seed=0).runs
        return {run.condition["wiring"]: checkpoints(run)[-1] for run in runs}
