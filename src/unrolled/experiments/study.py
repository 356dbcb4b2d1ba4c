"""What a study declares, and how studies are found."""

import importlib
import itertools
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from unrolled._folders import modules
from unrolled.nn import Layer

PACKAGE = "unrolled.experiments"
T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    """What one run is given. `trial["name"]` is a setting, or a part of its condition."""

    settings: Mapping[str, Any]
    seed: int
    record: Callable[[float], None]  # takes each training step's loss, for the replay
    weights_path: Path  # write a safetensors file here to keep it with the results
    # In an audit, the stored run's figures. They stand wherever this run returns none.
    stored: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def recorded(self, loss: Callable[[Any], tuple[float, T]]) -> Callable[[Any], tuple[float, T]]:
        """Wrap the loss function that `train` takes, so that each step's loss is recorded."""

        def wrapped(batch: Any) -> tuple[float, T]:
            value, backward = loss(batch)
            self.record(value)
            return value, backward

        return wrapped

    def keep(self, model: Layer) -> None:
        """Store a model's weights with the results, in float16, which halves the file."""
        from safetensors.numpy import save_file  # the page's Python has none

        weights = {name: p.value.astype(np.float16) for name, p in model.named_parameters().items()}
        save_file(weights, self.weights_path)


@dataclass(frozen=True, kw_only=True)
class Study:
    """Every condition is run at every seed. `run` returns that run's figures, by name.

    Settings, conditions and figures are JSON values; figures may also be NumPy arrays.
    """

    run: Callable[[Trial], Mapping[str, Any]]
    settings: Mapping[str, Any]
    conditions: Sequence[Mapping[str, Any]] = ({},)
    seeds: Sequence[int] = (0, 1, 2)
    audited: Sequence[Mapping[str, Any]] | None = None  # of a costly study, its closest calls
    needs: Sequence[str] = ()  # packages that the book itself does not install

    def __post_init__(self) -> None:
        plan = [json.dumps(each, sort_keys=True) for each in self.plan()]
        if not plan or len(set(plan)) < len(plan):
            raise ValueError("A study needs conditions and seeds, and none of them twice.")
        if any(condition not in self.conditions for condition in self.audited or ()):
            raise ValueError("Each audited condition must be one of the study's conditions.")
        for condition in self.conditions:
            if clash := condition.keys() & {*self.settings, "seed"}:
                raise ValueError(f"A condition cannot set {min(clash)!r}: the study already does.")

    def missing(self) -> list[str]:
        """The packages that it needs and that are not installed."""
        return [name for name in self.needs if find_spec(name) is None]

    def plan(self) -> list[tuple[Mapping[str, Any], int]]:
        return list(itertools.product(self.conditions, self.seeds))


def grid(**choices: Iterable[Any]) -> list[dict[str, Any]]:
    """Every combination, as conditions: grid(cell=["rnn", "gru"], hidden=[64, 128]) has four."""
    return [dict(zip(choices, row, strict=True)) for row in itertools.product(*choices.values())]


def _packages(package: str) -> dict[str, Path]:
    """The book's studies lie with their chapters. Any other package holds its own."""
    if package == PACKAGE:
        return modules("studies")
    return {package: Path(importlib.import_module(package).__path__[0])}


def folders(package: str = PACKAGE) -> list[Path]:
    """The folders of the studies, each with its `results` inside."""
    return list(_packages(package).values())


def sources(package: str = PACKAGE) -> dict[str, tuple[str, Path]]:
    """Each study's module and file, by name. A module of shared code starts with an underscore."""
    return {
        path.stem: (f"{home}.{path.stem}", path)
        for home, folder in _packages(package).items()
        for path in folder.glob("[!_]*.py")
    }


def discover(package: str = PACKAGE) -> list[str]:
    """The studies' names."""
    return sorted(sources(package))


def find(name: str, package: str = PACKAGE) -> Study:
    if name not in discover(package):
        raise ValueError(f"There is no study {name!r}. The studies are {discover(package)}.")
    study = getattr(importlib.import_module(sources(package)[name][0]), "STUDY", None)
    if not isinstance(study, Study):
        raise ValueError(f"{name}.py must define STUDY = Study(…), or be named _{name}.py.")
    return study
