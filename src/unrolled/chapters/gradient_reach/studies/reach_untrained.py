"""How far does the gradient reach before any training, by cell, forget bias, size and length?"""

from typing import Any

from unrolled.chapters.gradient_reach.recipe import build
from unrolled.data import speeches
from unrolled.experiments import Study, Trial, grid
from unrolled.models.reach import gradient_reach


def run(trial: Trial) -> dict[str, Any]:
    d, H = trial["size"]
    bias = trial.settings.get("forget_bias")
    model = build(trial["model"], trial.seed, bias, embedding=d, hidden=H)
    return {
        f"reach_{T}": gradient_reach(model, speeches().test, length=T, windows=trial["windows"])
        for T in trial["lengths"]
    }


SIZES = [[32, 64], [128, 256]]  # d and H

STUDY = Study(
    run=run,
    settings={"lengths": [128, 512], "windows": 16},
    conditions=[
        *grid(size=SIZES, model=["rnn", "gru"]),
        *grid(size=SIZES, model=["lstm"], forget_bias=[0, 1, 2, 3]),
    ],
)
