"""One run, in a process of its own. The runner starts this module."""

import json
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from unrolled.experiments.results import as_stored
from unrolled.experiments.study import Study, Trial, find

REPLAYED_STEPS = 10


def perform(
    study: Study,
    condition: Mapping[str, Any],
    seed: int,
    path: Path,
    stored: Mapping[str, Any] | None = None,
) -> None:
    """Do the run and write it to `path`, which exists only once the run is whole."""
    weights = path.with_suffix(".safetensors")
    weights.unlink(missing_ok=True)
    start = time.process_time()
    losses: list[float] = []
    times: list[float] = []

    def record(loss: float) -> None:
        if len(losses) < REPLAYED_STEPS:
            losses.append(float(loss))
            times.append(time.process_time() - start)

    figures = study.run(Trial({**study.settings, **condition}, seed, record, weights, stored or {}))
    seconds = time.process_time() - start
    measured = {
        "cpu_seconds": round(seconds, 2),
        "replay_seconds": round(times[-1] if len(times) == REPLAYED_STEPS else seconds, 2),
        "first_losses": losses,
        "figures": dict(figures),
    }
    write(path, json.dumps({"condition": condition, "seed": seed, **_short(measured)}).encode())


def _short(value: Any) -> Any:
    """The value with each float cut to six significant digits."""
    text = json.dumps(as_stored(value))
    return json.loads(text, parse_float=lambda digits: float(f"{float(digits):.6g}"))


def write(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that an interruption leaves the old one or the new."""
    draft = path.with_suffix(".draft")
    draft.write_bytes(content)
    draft.replace(path)


if __name__ == "__main__":
    package, name, index, target = sys.argv[1:]
    study = find(name, package)
    perform(study, *study.plan()[int(index)], Path(target))
