"""What can each wiring learn by teacher forcing, and how does it do when it runs free?"""

from typing import Any

from unrolled.chapters.teacher_forcing.recipe import SETTINGS, TASKS, fit
from unrolled.experiments import Study, Trial, grid


def run(trial: Trial) -> dict[str, Any]:
    return fit(trial, trial["task"], trial["wiring"], lambda _: 0.0, every=trial["steps"])


STUDY = Study(
    run=run,
    settings=SETTINGS,
    conditions=grid(task=TASKS, wiring=["output", "hidden"]),
    seeds=tuple(range(10)),
    audited=[
        {"task": "parity", "wiring": "output"},
        {"task": "echo", "wiring": "hidden"},
        *grid(task=["count"], wiring=["output", "hidden"]),
    ],
)
