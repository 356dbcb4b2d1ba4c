"""How do the RNN, the LSTM and the GRU compare in loss and speed, at one size, on one text?

At one seed the three see the same batches. Each is trained at the same two learning rates, so that
it can be judged at the one that suits it on the validation speeches. Nothing else is tuned. The
gated models of the first seed are kept at one rate, for `GateTrace` to run.
"""

import time
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from unrolled.data import Vocabulary, random_windows, speeches
from unrolled.experiments import Study, Trial, grid
from unrolled.models import LanguageModel
from unrolled.nn import CELLS
from unrolled.training import Adam, train, warmup_cosine


def run(trial: Trial) -> dict[str, Any]:
    text, cell = speeches(), trial["cell"]
    vocabulary = Vocabulary.of_characters(text.train)
    weights_rng, batches_rng = np.random.default_rng(trial.seed).spawn(2)
    middle = CELLS[cell](trial["embedding"], trial["hidden"][cell], seed=weights_rng)
    model = LanguageModel(vocabulary, middle, seed=weights_rng)
    ids = vocabulary.encode(text.train)
    batches = random_windows(ids, trial["batch"], trial["length"], batches_rng)
    optimiser, loss = Adam(model.parameters(), trial["learning_rate"]), trial.recorded(model.loss)

    start = time.process_time()
    history = train(model, batches, loss, optimiser, trial["steps"], clip=1, schedule=warmup_cosine)
    seconds = time.process_time() - start

    if cell != "rnn" and trial.seed == 0 and trial["learning_rate"] == trial["kept"]:
        weights = {name: p.value.astype(np.float16) for name, p in model.named_parameters().items()}
        save_file(weights, trial.weights_path)
    return {
        "tokens": list(vocabulary.tokens),
        "parameters": model.count_parameters(),
        "step_seconds": seconds / trial["steps"],
        "curve": np.reshape(history.loss, (-1, trial["averaged"])).mean(axis=1),
        "validation": model.evaluate(text.validation),
        "test": model.evaluate(text.test),
    }


STUDY = Study(
    run=run,
    settings={
        "embedding": 16,
        "hidden": {"rnn": 89, "lstm": 48, "gru": 55},  # about 17,500 parameters each
        "batch": 32,
        "length": 32,
        "steps": 6000,
        "averaged": 100,  # steps behind each point of the curve
        "kept": 0.02,  # the default of `train_language_model`
    },
    conditions=grid(cell=["rnn", "lstm", "gru"], learning_rate=[0.005, 0.02]),
    seeds=(0, 1, 2),
)
