"""How do the RNN, the LSTM and the GRU compare in loss and speed, at one size, on one text?

At one seed the three see the same batches. Each is trained at the same two learning rates, so that
it can be judged at the one that suits it on the validation speeches. Nothing else is tuned. The
gated models of the first seed are kept at one rate, for `GateTrace` to run.
"""

from typing import Any

from unrolled.chapters.lstm_gru.tuning import fit
from unrolled.data import Vocabulary, speeches
from unrolled.experiments import Study, Trial, grid

SETTINGS = {
    "embedding": 16,
    "hidden": {"rnn": 89, "lstm": 48, "gru": 55},  # about 17,500 parameters each
    "batch": 32,
    "length": 32,
    "steps": 6000,
    "averaged": 100,  # steps behind each point of the curve
}


def run(trial: Trial) -> dict[str, Any]:
    text, rate = speeches(), trial["learning_rate"]
    vocabulary = Vocabulary.of_characters(text.train)
    ids = vocabulary.encode(text.train)
    model, figures = fit(trial, vocabulary, ids, rate, None, trial["steps"])
    if trial["cell"] != "rnn" and trial.seed == 0 and rate == trial["kept"]:
        trial.keep(model)
    return {
        "tokens": list(vocabulary.tokens),
        "parameters": model.count_parameters(),
        **{name: figures[name] for name in ("step_seconds", "curve", "validation")},
        "test": model.evaluate(text.test),
    }


STUDY = Study(
    run=run,
    settings=SETTINGS | {"kept": 0.02},  # the default rate of `train_language_model`
    conditions=grid(cell=["rnn", "lstm", "gru"], learning_rate=[0.005, 0.02]),
    seeds=(0, 1, 2),
)
