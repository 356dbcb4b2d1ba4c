"""A toy study: fit a line by gradient descent. Files beside it let a test watch and stop it."""

import os
import signal
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from unrolled.experiments import Study, grid

HERE = Path(__file__).parent


def run(trial):
    name = f"{trial['rate']}-{trial.seed}"
    if (HERE / f"fail-{name}").exists():
        raise RuntimeError("told to fail")
    if (HERE / f"interrupt-{name}").exists():
        os.killpg(0, signal.SIGINT)  # as Ctrl-C does
    with (HERE / "started").open("a") as log:
        print(name, file=log)

    x = np.random.default_rng(trial.seed).normal(size=(16, 2))
    y, w, losses = x @ [2, -1], np.zeros(2), []
    for _ in range(trial["steps"]):
        error = x @ w - y
        losses.append(np.mean(error**2))
        trial.record(losses[-1])
        w -= trial["rate"] * 2 * x.T @ error / len(x)
    if trial.seed == 0:
        save_file({"w": w}, trial.weights_path)
    return {"loss": np.array(losses), "threads": os.environ.get("OPENBLAS_NUM_THREADS")}


STUDY = Study(run=run, settings={"steps": 30}, conditions=grid(rate=[0.1, 0.3]), seeds=(0, 1))
