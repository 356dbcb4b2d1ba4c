"""On a task that needs the first token, does the model that reaches further do better?"""

from collections.abc import Mapping
from copy import deepcopy
from itertools import count
from typing import Any

import numpy as np

from unrolled.data.brackets import CLOSING, TOKENS, brackets
from unrolled.experiments import Study, Trial, grid
from unrolled.models.cell_path import share, split_gradient
from unrolled.models.summariser import Summariser
from unrolled.nn import CELLS, LSTM, Embedding, Ids, Linear, cross_entropy
from unrolled.training import Adam, train

RECIPE: dict[str, Any] = {
    "delays": [5, 10, 20, 40, 80],
    "embedding": 8,
    "hidden": 16,
    "batch": 32,
    "updates": 500,
    "rate": 0.01,
    "clip": 1.0,
    "every": 25,  # updates between two points of a learning curve
    "watched": 128,  # sequences behind each of those points, and behind each gradient
    "tested": 1000,  # sequences behind the final accuracy
    "cut": 4,  # steps that the gradient goes back in the controls
}
MODELS = ["rnn", "gru", "bias 0", "bias 1", "bias 2", "bias 3", "chrono"]
CONTROLS = ["bias 3, cut", "chrono, cut"]


def build(name: str, delay: int, seed: int, dtype: type = np.float32) -> Summariser:
    """An untrained model. At one seed, LSTMs differ in their gate biases and in nothing else."""
    kind, options = name.removesuffix(", cut"), dict[str, Any](seed=seed, dtype=dtype)
    if kind == "chrono":
        options["chrono"] = delay + 1
    elif kind not in CELLS:
        options["forget_bias"] = float(kind.removeprefix("bias "))
    cell = CELLS.get(kind, LSTM)(RECIPE["embedding"], RECIPE["hidden"], **options)
    rng = np.random.default_rng(seed).spawn(1)[0]
    embedding = Embedding(len(TOKENS), cell.inputs, seed=rng, dtype=dtype)
    output = Linear(cell.hidden, len(CLOSING), seed=rng, dtype=dtype)
    return Summariser(embedding, cell, output, cut=RECIPE["cut"] if name in CONTROLS else None)


def at_bracket(model: Summariser, tokens: Ids) -> dict[str, float]:
    """The gradient at the bracket over that at the last letter, and the cell path's share of it."""
    model = deepcopy(model)
    for parameter in model.parameters():
        parameter.value = parameter.value.astype(np.float64)
    norms = np.hypot.reduce(model.loss(tokens)[1](), axis=2).mean(axis=0)
    figures = {"reach": norms[0] / norms[-1]}
    if isinstance(model.cell, LSTM) and not model.cut:
        dz = cross_entropy(model(tokens)[0], tokens[:, 0])[1]()
        x, dh = model.embedding(tokens)[0], dz @ model.output.W_y.value
        cell, rest = split_gradient(model.cell, x, dh)
        figures["cell_share"] = np.median(share(cell[:, 0], cell[:, 0] + rest[:, 0]))
    return figures


def learn(model: Summariser, delay: int, seed: int, loss: Any = None) -> Mapping[str, Any]:
    """Train on new sequences at every update, and score on others. `loss` replaces `model.loss`."""
    training, watching, testing = np.random.default_rng([seed, delay]).spawn(3)
    watched = brackets(RECIPE["watched"], delay, watching)
    before, first = at_bracket(model, watched), model.accuracy(watched)
    history = train(
        model,
        (brackets(RECIPE["batch"], delay, training) for _ in count()),
        loss or model.loss,
        Adam(model.parameters(), RECIPE["rate"]),
        RECIPE["updates"],
        clip=RECIPE["clip"],
        every=RECIPE["every"],
        validate=lambda: model.accuracy(watched),
    )
    return {
        "curve": [first, *history.validation.values()],
        "accuracy": model.accuracy(brackets(RECIPE["tested"], delay, testing)),
        **{f"{name}_before": value for name, value in before.items()},
        **{f"{name}_after": value for name, value in at_bracket(model, watched).items()},
    }


def run(trial: Trial) -> dict[str, Any]:
    """One model for each delay. Every figure is a list in the order of the delays."""
    from safetensors.numpy import save_file  # the chapter's exercise must run without it

    rows, weights = [], {}
    for delay in trial["delays"]:
        model = build(trial["model"], delay, trial.seed)
        rows.append(learn(model, delay, trial.seed, trial.recorded(model.loss)))
        for name, parameter in model.named_parameters().items():
            weights[f"{delay}/{name}"] = parameter.value.astype(np.float16)
    if trial.seed == 0:
        save_file(weights, trial.weights_path)
    return {name: [row[name] for row in rows] for name in rows[0]}


STUDY = Study(
    run=run,
    settings=RECIPE,
    conditions=grid(model=MODELS + CONTROLS),
    seeds=range(10),
    audited=grid(model=["rnn", "bias 0", "chrono"]),
)
