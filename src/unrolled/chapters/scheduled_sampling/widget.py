"""Models trained with and without their own outputs, side by side on one sequence."""

from typing import Any

import numpy as np
import traitlets

from unrolled.chapters.scheduled_sampling.studies.scheduled_sampling import SCHEDULES
from unrolled.chapters.teacher_forcing.recipe import held_out
from unrolled.chapters.teacher_forcing.stored import checkpoints
from unrolled.data.transcription import likeliest_count
from unrolled.experiments import load
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, OneOf, Real, Whole

SEQUENCES = 100


class ScheduledSampling(Widget):
    """`p` and `step` go to the nearest value at which a trained model was kept.

    `p` is the chance of being fed one's own digit, which the widget writes as λ. `roll` picks a
    held-out sequence, and `toss` its coins. `mistake` is the position at which both models are
    made to write a wrong digit, or 0 for none.
    """

    description = (
        "Two models write down the same count, and both are made to slip once. The one trained by "
        "teacher forcing counts on from its mistake, while the one trained on some of its own "
        "outputs finds its way back."
    )

    phase = OneOf("test", ["train", "test"])
    schedule = OneOf("fixed", ["fixed", *SCHEDULES])
    p = Real(0.5, low=0, high=1)
    step = Whole(500, low=100, high=1000)
    mistake = Whole(4, low=0, high=20)
    # It opens on the first sequence with no jump and seven clear digits, so the slip stands alone.
    roll = Whole(12, low=0, high=SEQUENCES - 1)
    toss = Whole(0, low=0, high=99)
    models = Data(floats="float16")
    measured = Data()

    presets = {
        "coins": Preset("See the coins", phase="train", mistake=5),
        "a-little": Preset("A little sampling", p=0.1),
        "free-running": Preset("Free running", phase="train", p=1),
        "schedule": Preset("A schedule", phase="train", schedule="inverse sigmoid", step=300),
    }

    @traitlets.default("models")
    def _load_models(self) -> dict[str, Any]:
        first = load("scheduled_sampling").select(seed=0)
        fixed = [checkpoints(run)[-1] for run in first.select(schedule="fixed").runs]
        return {"fixed": fixed} | {
            each: checkpoints(first.one(schedule=each)) for each in SCHEDULES
        }

    @traitlets.default("measured")
    def _load_measured(self) -> dict[str, Any]:
        """Each `errors` is (models, seeds, positions), in the order of `models`."""
        results = load("scheduled_sampling")
        heard, truth = held_out("count", results.settings)
        every, steps = results.settings["every"], results.settings["steps"]
        chances = results.select(schedule="fixed").values("p")
        errors = np.array([results.stack("free", p=p) for p in chances])
        families = {"fixed": {"p": chances, "errors": errors}}
        for name, schedule in SCHEDULES.items():
            families[name] = {
                "p": [schedule(step) for step in range(every, steps + 1, every)],
                "errors": results.stack("free_so_far", schedule=name).swapaxes(0, 1),
                "curve": [[step, schedule(step)] for step in range(0, steps + 1, 20)],
            }
        return {
            "families": families,
            "every": every,
            "sequences": len(heard),
            "best": (likeliest_count(heard) != truth).mean(axis=0),
            "heard": heard[:SEQUENCES],
            "truth": truth[:SEQUENCES],
        }
