"""How the studies of teacher forcing and scheduled sampling train and score a model."""

import itertools
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from unrolled.data.transcription import DIGITS, echo, noisy_count, parity
from unrolled.experiments import Trial
from unrolled.models.feedback import FeedbackModel
from unrolled.nn import Array, Ids, cross_entropy
from unrolled.training import Adam, History, train, warmup_cosine
from unrolled.training.sampling import scheduled_sampling

TASKS = {"parity": (parity, 2), "echo": (echo, 2), "count": (noisy_count, DIGITS)}
SETTINGS = {
    "hidden": 32,
    "length": 20,
    "batch": 64,
    "steps": 1000,
    "learning_rate": 0.01,
    "test_size": 2000,
    "test_seed": 1000,
}


def held_out(task: str, settings: Mapping[str, Any] = SETTINGS) -> tuple[Ids, Ids]:
    """The sequences on which every model is scored."""
    return TASKS[task][0](settings["test_size"], settings["length"], settings["test_seed"])


def score(model: FeedbackModel, inputs: Ids, targets: Ids) -> dict[str, Any]:
    """The share of wrong tokens at each position, fed the truth and running free."""
    z, _ = model(inputs, targets[:, :-1])
    return {
        "forced": (z.argmax(axis=-1) != targets).mean(axis=0),
        "free": (model.free_run(inputs) != targets).mean(axis=0),
        "forced_loss": cross_entropy(z, targets)[0],
    }


def fit(
    trial: Trial, task: str, wiring: str, schedule: Callable[[int], float], every: int
) -> dict[str, Any]:
    """Train, and score after each `every` steps. The first seed's counting models are kept."""
    draw, tokens = TASKS[task]
    # Separate generators, so that a seed gives every schedule the same start and the same batches.
    weights_rng, batches_rng, coins_rng = np.random.default_rng(trial.seed).spawn(3)
    model = FeedbackModel(tokens, trial["hidden"], wiring, seed=weights_rng)
    test = held_out(task, trial.settings)
    scores: list[dict[str, Any]] = []
    kept: dict[str, list[Array]] = {name: [] for name in model.named_parameters()}
    scoring_seconds = 0.0

    def checkpoint(_: History) -> None:
        nonlocal scoring_seconds
        began = time.process_time()
        scores.append(score(model, *test))
        for name, parameter in model.named_parameters().items():
            kept[name].append(parameter.value)
        scoring_seconds += time.process_time() - began

    began = time.process_time()
    train(
        model,
        (draw(trial["batch"], trial["length"], batches_rng) for _ in itertools.count()),
        trial.recorded(scheduled_sampling(model, schedule, seed=coins_rng)),
        Adam(model.parameters(), trial["learning_rate"]),
        trial["steps"],
        clip=1.0,
        schedule=warmup_cosine,
        every=every,
        callback=checkpoint,
    )
    seconds = time.process_time() - began - scoring_seconds
    if task == "count" and trial.seed == 0:
        save_file({name: np.array(v, np.float16) for name, v in kept.items()}, trial.weights_path)
    return {"seconds": seconds, **scores[-1], "free_so_far": [each["free"] for each in scores]}
