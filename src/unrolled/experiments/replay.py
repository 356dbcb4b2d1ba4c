"""Does today's code still produce the stored results?"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from unrolled.experiments.results import Run, as_stored, load
from unrolled.experiments.study import PACKAGE, Study, Trial, find
from unrolled.experiments.worker import REPLAYED_STEPS

TOLERANCE = 2e-4  # relative; float32 sums taken in another order differ by about 1e-6


class _Enough(BaseException):
    """Ends a replay from inside the training loop, past any `except Exception`."""


def check_plan(name: str, package: str = PACKAGE) -> None:
    """Raise AssertionError unless the study declares the runs that are stored. None is run."""
    study, stored = find(name, package), load(name, package=package)
    declared = as_stored([dict(study.settings), study.plan()])
    if declared != [stored.settings, [[run.condition, run.seed] for run in stored.runs]]:
        raise _stale(f"{name} was stored with other settings, conditions or seeds", name, package)


def replay(name: str, package: str = PACKAGE, seconds: float = 5) -> None:
    """Raise AssertionError unless the study begins as its stored runs did.

    Each condition is replayed at the first seed. If that took more than `seconds` when the
    study was run, an evenly spaced choice of the conditions is replayed.
    """
    check_plan(name, package)
    study, stored = find(name, package), load(name, package=package)
    runs = list(zip(study.conditions, stored.select(seed=study.seeds[0]).runs, strict=True))
    cost = sum(run.replay_seconds for _, run in runs)
    count = len(runs) if cost <= seconds else max(1, int(len(runs) * seconds / cost))
    for index in np.linspace(0, len(runs) - 1, count).round().astype(int):
        condition, run = runs[index]
        if changed := _difference(study, condition, run):
            raise _stale(f"{name}, {condition}: {changed}", name, package)


def _stale(why: str, name: str, package: str) -> AssertionError:
    return AssertionError(f"{why}. Rerun it: python -m {package} {name}")


def _difference(study: Study, condition: Mapping[str, Any], run: Run) -> str:
    losses: list[float] = []

    def record(loss: float) -> None:
        losses.append(float(loss))
        if len(losses) == REPLAYED_STEPS:
            raise _Enough

    figures: Mapping[str, Any] = {}
    with TemporaryDirectory() as scratch, suppress(_Enough):
        settings = {**study.settings, **condition}
        figures = study.run(Trial(settings, run.seed, record, Path(scratch, "w.safetensors")))
    if not _close(losses, run.first_losses):
        return f"the first losses are {losses}, but {run.first_losses} are stored"
    if not losses and not _close(as_stored(dict(figures)), run.figures):
        return "the figures differ from the stored ones"  # a run that trains nothing
    return ""


def _close(new: Any, old: Any) -> bool:
    if isinstance(new, dict) and isinstance(old, dict):
        return new.keys() == old.keys() and all(_close(new[key], old[key]) for key in old)
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(_close, new, old))
    if isinstance(new, float) and isinstance(old, float):
        return bool(np.isclose(new, old, rtol=TOLERANCE, atol=0, equal_nan=True))
    return bool(new == old)
