"""Stored results, as a chapter reads them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from unrolled.experiments.study import PACKAGE, folders

FORMAT = 1


@dataclass(frozen=True)
class Run:
    """One condition at one seed. `run["name"]` is one of its figures."""

    condition: Mapping[str, Any]
    seed: int
    cpu_seconds: float
    weights_path: Path | None
    figures: Mapping[str, Any] = field(repr=False)
    first_losses: list[float] = field(repr=False)
    replay_seconds: float = field(repr=False)

    def __getitem__(self, name: str) -> Any:
        if name not in self.figures:
            raise ValueError(f"There is no figure {name!r}. There are {list(self.figures)}.")
        return self.figures[name]


@dataclass(frozen=True)
class Results:
    """A study's runs, or those that `select` has kept."""

    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    runs: list[Run] = field(repr=False)

    @property
    def seeds(self) -> list[int]:
        return self.values("seed")

    @property
    def cpu_seconds(self) -> float:
        return sum(run.cpu_seconds for run in self.runs)

    def values(self, name: str) -> list[Any]:
        """The values that one part of the condition takes, in the study's order."""
        found = [keys[name] for keys in map(_keys, self.runs) if name in keys]
        return [value for i, value in enumerate(found) if value not in found[:i]]

    def select(self, **wanted: Any) -> Self:
        """Keep the runs that match, as in select(cell="lstm") or select(seed=0)."""
        items = as_stored(wanted).items()
        runs = [run for run in self.runs if items <= _keys(run).items()]
        if not runs:
            known = {name: self.values(name) for run in self.runs for name in _keys(run)}
            raise ValueError(f"No run has {wanted}. The runs have {known}.")
        return replace(self, runs=runs)

    def one(self, **wanted: Any) -> Run:
        """The only run that matches."""
        runs = self.select(**wanted).runs
        if len(runs) > 1:
            raise ValueError(f"{len(runs)} runs have {wanted}. Name a whole condition and a seed.")
        return runs[0]

    def stack(self, figure: str, /, **wanted: Any) -> NDArray[Any]:
        """One figure of one condition, with the seeds along the first axis."""
        runs = self.select(**wanted).runs
        for run in runs:
            if run.condition != runs[0].condition:
                raise ValueError(f"Both {runs[0].condition} and {run.condition} match: choose one.")
        if len(shapes := {np.shape(run[figure]) for run in runs}) > 1:
            raise ValueError(f"The shape of {figure!r} differs between seeds: {sorted(shapes)}.")
        return np.array([run[figure] for run in runs])


def _keys(run: Run) -> dict[str, Any]:
    return {**run.condition, "seed": run.seed}


def as_stored(value: Any) -> Any:
    """The value as JSON gives it back: tuples become lists, and NumPy's types Python's."""
    return json.loads(json.dumps(value, default=lambda each: each.tolist()))


def load(name: str, *, package: str = PACKAGE) -> Results:
    """Read the stored results of a study. This runs nothing."""
    paths = {path.stem: path for each in folders(package) for path in each.glob("results/*.json")}
    if (path := paths.get(name)) is None:
        stored = sorted(paths)
        raise ValueError(f"No results are stored for {name!r}. There are results for {stored}.")
    data = json.loads(path.read_text(encoding="utf-8"))
    if data["format"] != FORMAT:
        raise ValueError(f"{path.name} has format {data['format']}; this version reads {FORMAT}.")
    runs = []
    for run in data["runs"]:
        weights = run.pop("weights")
        runs.append(Run(**run, weights_path=path.with_name(weights) if weights else None))
    return Results(data["settings"], data["versions"], runs)
