"""How far does the gradient reach in trained models, and does reach go with a lower loss?"""

from typing import Any

from unrolled.chapters.gradient_reach.recipe import RECIPE, build, measure
from unrolled.experiments import Study, Trial, grid
from unrolled.nn import CELLS


def run(trial: Trial) -> dict[str, Any]:
    model = build(trial["model"], trial.seed, trial.settings.get("forget_bias"))
    figures = measure(model, trial)
    if trial["model"] in CELLS and trial.seed == 0:
        trial.keep(model)
    return figures


STUDY = Study(
    run=run,
    settings=RECIPE,
    conditions=[
        *grid(model=["rnn", "gru", "cnn", "transformer"]),
        *grid(model=["lstm"], forget_bias=[0, 1, 2, 3]),
    ],
    audited=[*grid(model=["rnn", "gru"]), *grid(model=["lstm"], forget_bias=[0, 3])],
)
