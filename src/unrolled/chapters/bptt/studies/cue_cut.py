"""Can a network learn to recall a cue that lies before a cut in its gradient?"""

from typing import Any

from unrolled.chapters.bptt.cue import learn_cue
from unrolled.experiments import Study, Trial, grid


def run(trial: Trial) -> dict[str, Any]:
    settings = {"window": trial["window"], "blank_cues": trial["equal"]}
    return {"curve": learn_cue(trial["length"], trial.seed, watched=trial.recorded, **settings)}


STUDY = Study(
    run=run,
    settings={"length": 12},
    conditions=grid(equal=[True, False], window=[12, 6]),
    seeds=tuple(range(10)),
)
