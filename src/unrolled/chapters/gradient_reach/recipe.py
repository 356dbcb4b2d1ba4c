"""One way to build, train and score the character models whose reach is compared."""

from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from unrolled.data import Vocabulary, random_windows, speeches
from unrolled.experiments import Run, Trial
from unrolled.models import LanguageModel, Middle
from unrolled.models.reach import even_windows, gradient_norms, gradient_reach
from unrolled.nn import CELLS, LSTM, Ids
from unrolled.nn.convolution import CausalCNN
from unrolled.nn.transformer import Transformer
from unrolled.training import Adam, History, train

RECIPE: dict[str, Any] = {
    "embedding": 32,
    "hidden": {"rnn": 126, "lstm": 64, "gru": 74, "cnn": 37, "transformer": 32},  # ≈ 32,000 each
    "one_paragraph_in": 20,  # so little text that every model overfits within the cap
    "window": 128,
    "batch": 16,
    "clip": 1.0,
    "rates": [0.01, 0.002],  # the second starts from the best weights of the first
    "every": 40,  # steps between two looks at the validation loss
    "patience": 4,  # looks without a new best that end a stage
    "cap": 4000,  # steps in a stage
    "validation_windows": 128,
    "reach_windows": 128,
}


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary.of_characters(*speeches())


def training_text(one_paragraph_in: int = RECIPE["one_paragraph_in"]) -> str:
    """Paragraphs from all through the training speeches."""
    return "\n".join([line for line in speeches().train.splitlines() if line][::one_paragraph_in])


def build(
    name: str,
    seed: int,
    forget_bias: float | None = None,
    *,
    embedding: int = RECIPE["embedding"],
    hidden: int | None = None,
) -> LanguageModel:
    """An untrained model. At one seed, LSTMs differ in their forget bias and in nothing else."""
    H = hidden or RECIPE["hidden"][name]
    middle: Middle
    if name == "transformer":
        middle = Transformer(H, window=RECIPE["window"], seed=seed)
    elif name == "cnn":
        middle = CausalCNN(embedding, H, seed=seed)
    elif name == "lstm":
        middle = LSTM(embedding, H, forget_bias=forget_bias, seed=seed)
    else:
        middle = CELLS[name](embedding, H, seed=seed)
    return LanguageModel(vocabulary(), middle, seed=seed)


def held_out(text: str, windows: int | None = None) -> Ids:
    """Windows of the training length, each with its next token. By default they tile the text."""
    T = RECIPE["window"]
    return even_windows(vocabulary().encode(text), windows or (len(text) - 1) // T, T)


def score(model: LanguageModel, windows: Ids) -> float:
    """The mean loss, with each window read from a fresh state, as in training."""
    batches = np.split(windows, range(16, len(windows), 16))
    return sum(model.loss((b[:, :-1], b[:, 1:]))[0] * len(b) for b in batches) / len(windows)


def fit(
    model: LanguageModel,
    trial: Trial,
    loss: Callable[[Any], tuple[float, Callable[[], object]]] | None = None,
    watch: Callable[[], object] = lambda: None,
) -> dict[str, Any]:
    """Train to the validation minimum, leave the best weights in the model, and report.

    `loss` replaces `model.loss` in training. `watch` is called at each look, the first at step 0.
    """
    ids = vocabulary().encode(training_text(trial["one_paragraph_in"]))
    batches = random_windows(
        ids, trial["batch"], trial["window"], np.random.default_rng([trial.seed, 1])
    )
    validation = held_out(speeches().validation, trial["validation_windows"])
    parameters = model.parameters()
    curve: list[float] = []  # the validation loss at steps 0, every, 2 · every, …
    best, waited, stages = [p.value for p in parameters], 0, []

    def look(_: History | None = None) -> bool:
        nonlocal best, waited
        curve.append(score(model, validation))
        watch()
        waited += 1
        if curve[-1] <= min(curve):
            best, waited = [p.value for p in parameters], 0
        return waited >= trial["patience"]

    look()
    for rate in trial["rates"]:
        optimiser, objective = Adam(parameters, rate), trial.recorded(loss or model.loss)
        options = {name: trial[name] for name in ("clip", "every")}
        stages.append(
            train(model, batches, objective, optimiser, trial["cap"], callback=look, **options)
        )
        waited = 0
        for parameter, value in zip(parameters, best, strict=True):
            parameter.value = value
    return {
        "parameters": model.count_parameters(),
        "validation_curve": curve,
        "stage_steps": [stage.steps for stage in stages],
        "stopped_by": ["patience" if stage.stopped else "cap" for stage in stages],
        "best_step": int(np.argmin(curve)) * trial["every"],
        "training_loss": score(model, even_windows(ids, len(validation), trial["window"])),
        "validation_loss": min(curve),
        "test_loss": score(model, held_out(speeches().test)),
    }


def measure(model: LanguageModel, trial: Trial) -> dict[str, Any]:
    """Train by `fit`, and add the reach before and after, and an LSTM's gates at each look."""
    text, windows = speeches().test, trial["reach_windows"]
    untrained = deepcopy(model)
    gates: list[dict[str, float]] = []

    def watch() -> None:
        if isinstance(model.middle, LSTM):
            gates.append(gate_summary(model))

    figures = fit(model, trial, watch=watch)
    if gates:
        figures["gates"] = {key: [look[key] for look in gates] for key in gates[0]}
    norms = gradient_norms(model, text, windows=windows)
    return figures | {
        "reach": norms.mean(axis=0) / norms[:, 0].mean(),
        "median_reach": np.median(norms / norms[:, :1], axis=0),
        "reach_before": gradient_reach(untrained, text, windows=windows),
    }


def kept(run: Run) -> LanguageModel:
    """The trained model of a stored run, in float32."""
    if run.weights_path is None:
        raise ValueError(f"No weights were kept for {run.condition} at seed {run.seed}.")
    model, weights = build(run.condition["model"], run.seed), load_file(run.weights_path)
    for name, parameter in model.named_parameters().items():
        parameter.value = weights[name].astype(np.float32)
    return model


def gate_summary(model: LanguageModel) -> dict[str, float]:
    """An LSTM's mean gates on 16 validation windows, and how flat tanh is where c stands."""
    if not isinstance(model.middle, LSTM):
        raise ValueError(f"Only an LSTM has these gates, not {model.middle}.")
    values = model.middle.trace(model.embedding(_probe())[0])
    tanh_c = np.tanh(values["c"])
    return {
        **{gate: float(values[gate].mean()) for gate in "ifo"},
        "saturated": float(np.mean(np.abs(tanh_c) > 0.95)),
        "slope": float(np.mean(1 - tanh_c**2)),
    }


@cache
def _probe() -> Ids:
    return held_out(speeches().validation, 16)[:, :-1]
