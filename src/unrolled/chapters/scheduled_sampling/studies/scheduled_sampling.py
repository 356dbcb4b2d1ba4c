"""Does training on its own outputs teach a model to recover from its mistakes?"""

from functools import partial
from typing import Any

from unrolled.chapters.teacher_forcing.recipe import SETTINGS, fit
from unrolled.experiments import Study, Trial, grid
from unrolled.training.sampling import exponential, inverse_sigmoid, linear

# Each k is a round number that takes p from about 0 to above 0.99 in the 1,000 steps.
SCHEDULES = {
    "linear": partial(linear, k=1000),
    "exponential": partial(exponential, k=0.995),
    "inverse sigmoid": partial(inverse_sigmoid, k=100),
}


def run(trial: Trial) -> dict[str, Any]:
    if trial["schedule"] == "fixed":
        return fit(trial, "count", "hidden", lambda _: trial["p"], every=trial["steps"])
    return fit(trial, "count", "hidden", SCHEDULES[trial["schedule"]], every=trial["every"])


STUDY = Study(
    run=run,
    settings=SETTINGS | {"every": 100},
    conditions=[
        *grid(schedule=["fixed"], p=[tenths / 10 for tenths in range(11)]),
        *grid(schedule=SCHEDULES, p=[None]),
    ],
)
