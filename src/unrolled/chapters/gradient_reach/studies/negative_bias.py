"""What happens to the LSTMs of `reach_trained` when the forget bias goes below 0?

The recipe, the first weights and the figures are the same, so the two studies make one sweep. The
lowest biases are there to show whether the best value lies at the sweep's edge.
"""

from typing import Any

from unrolled.chapters.gradient_reach.recipe import RECIPE, build, measure
from unrolled.experiments import Study, Trial, grid


def run(trial: Trial) -> dict[str, Any]:
    return measure(build(trial["model"], trial.seed, trial["forget_bias"]), trial)


STUDY = Study(
    run=run,
    settings=RECIPE,
    conditions=grid(model=["lstm"], forget_bias=[-8, -5, -3, -2, -1]),
    audited=grid(model=["lstm"], forget_bias=[-2]),
)
