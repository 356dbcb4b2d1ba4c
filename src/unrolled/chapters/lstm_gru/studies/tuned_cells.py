"""How do the three cells of `three_cells` compare when each is given the same tuning?

The protocol is that of `unrolled.chapters.lstm_gru.tuning`: ten short trials over the learning rate
and the cell's start, a range widened whenever its best value is at its edge, and then full runs,
all judged on the validation speeches.

The chosen LSTM is then trained once more with the library's own forget bias and nothing else
changed. That run, `plain`, is no part of the tuning: it shows what the one setting is worth.
"""

from typing import Any

from unrolled.chapters.lstm_gru.studies.three_cells import SETTINGS
from unrolled.chapters.lstm_gru.tuning import BUDGET, fit, tune
from unrolled.data import Vocabulary, speeches
from unrolled.experiments import Study, Trial, grid


def run(trial: Trial) -> dict[str, Any]:
    text = speeches()
    vocabulary = Vocabulary.of_characters(text.train)
    ids = vocabulary.encode(text.train)
    _, figures = tune(trial, vocabulary, ids)
    if trial["cell"] == "lstm":
        model, plain = fit(trial, vocabulary, ids, figures["learning_rate"], None, trial["steps"])
        figures["plain"] = plain | {"test": model.evaluate(text.test)}
    return figures


STUDY = Study(
    run=run,
    settings={
        **SETTINGS,
        "middle_rate": 0.01,  # between the two rates of `three_cells`
        "trial_steps": 1200,
        **BUDGET,
    },
    conditions=grid(cell=["rnn", "lstm", "gru"]),
)
