"""How do a minGRU and a transformer compare with the tuned GRU of `tuned_cells`?

The text, the training and the protocol are those of that study, with the search at seed 0 alone.
A minGRU's start is the bias of its update gate. The transformer's is a factor on the first weights
of its queries, keys and values. `blocks` is that transformer with minGRUs for its attention.
"""

from typing import Any

import numpy as np

from unrolled.chapters.linear_recurrence.models import blocks, min_gru
from unrolled.chapters.lstm_gru.studies import tuned_cells
from unrolled.chapters.lstm_gru.tuning import tune
from unrolled.data import Vocabulary, speeches
from unrolled.experiments import Study, Trial, grid
from unrolled.models import Middle, gradient_reach
from unrolled.nn import Transformer


def build(trial: Trial, rng: np.random.Generator, start: float | None) -> Middle:
    H = trial["hidden"][trial["cell"]]
    if trial["cell"] == "mingru":
        return min_gru(trial["embedding"], H, start, rng)
    if trial["cell"] == "blocks":
        return blocks(trial["hidden"]["transformer"], H, start, rng)
    model = Transformer(H, window=trial["length"], seed=rng)
    for name, parameter in model.named_parameters().items():
        if name.endswith("qkv.W_y") and start is not None:
            parameter.value *= start
    return model


def run(trial: Trial) -> dict[str, Any]:
    text = speeches()
    vocabulary = Vocabulary.of_characters(text.train)
    model, figures = tune(trial, vocabulary, vocabulary.encode(text.train), build)
    return figures | {"reach": gradient_reach(model, text.test, length=trial["length"])}


STUDY = Study(
    run=run,
    settings={
        **tuned_cells.STUDY.settings,
        "hidden": {"mingru": 146, "blocks": 33, "transformer": 24},  # about 18,000 parameters each
        # The learning rate and the start that the search chose.
        "chosen": {"mingru": [0.02, 2.0], "blocks": [0.02, 0.0], "transformer": [0.02, 0.5]},
    },
    conditions=grid(cell=["mingru", "blocks", "transformer"]),
    audited=grid(cell=["blocks"]),
)
