"""Can a minGRU close a bracket, beside a GRU and a transformer?

The recipe is that of `recall`, tuned for none of them. Each gated cell starts once with its own
biases, and once with chrono's: an update bias of −log m, for memory times spread over the delay.
"""

from typing import Any

import numpy as np

from unrolled.chapters.when_reach_matters.studies.recall import RECIPE, learn
from unrolled.data.brackets import CLOSING, TOKENS
from unrolled.experiments import Study, Trial, grid
from unrolled.models.summariser import Summariser
from unrolled.nn import GRU, Embedding, Linear, MinGRU, Transformer


def build(name: str, chrono: bool, delay: int, seed: int) -> Summariser:
    rng, d, H = np.random.default_rng(seed), RECIPE["embedding"], RECIPE["hidden"]
    middle: Any
    if name == "transformer":
        middle = Transformer(d, heads=2, window=delay + 1, seed=rng)
    else:
        middle = {"gru": GRU, "mingru": MinGRU}[name](d, H, seed=rng)
    embedding = Embedding(len(TOKENS), d, seed=rng)
    output = Linear(middle.hidden, len(CLOSING), seed=rng)
    if chrono:  # in both cells, the update gate is the last block but one
        middle.b_h.value[-2 * H : -H] = -np.log(rng.uniform(1, delay, H))
    return Summariser(embedding, middle, output)


def run(trial: Trial) -> dict[str, Any]:
    rows = []
    for delay in trial["delays"]:
        model = build(trial["model"], trial["chrono"], delay, trial.seed)
        rows.append(learn(model, delay, trial.seed, trial.recorded(model.loss)))
    return {name: [row[name] for row in rows] for name in ["accuracy", "reach_before"]}


STUDY = Study(
    run=run,
    settings={**RECIPE, "delays": [20, 80]},
    conditions=[
        *grid(model=["gru", "mingru"], chrono=[False, True]),
        {"model": "transformer", "chrono": False},
    ],
    seeds=range(10),
)
