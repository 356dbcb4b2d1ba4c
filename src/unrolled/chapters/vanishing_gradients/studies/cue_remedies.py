"""Does clipping, or an orthogonal start, help a network to recall a distant cue?"""

from typing import Any

from unrolled.chapters.bptt.cue import learn_cue
from unrolled.experiments import Study, Trial, grid


def run(trial: Trial) -> dict[str, Any]:
    curve = learn_cue(
        trial["length"],
        trial.seed,
        clip=1 if trial["remedy"] == "clipping" else None,
        orthogonal=trial["remedy"] == "orthogonal",
        watched=trial.recorded,
    )
    return {"curve": curve}


STUDY = Study(
    run=run,
    settings={"length": 24},
    conditions=grid(remedy=["neither", "clipping", "orthogonal"]),
    seeds=tuple(range(10)),
)
