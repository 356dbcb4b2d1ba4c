"""How does a window model's loss change with its width, and how does an RNN compare?

Every network has about as many parameters as the RNN, and at one seed they all see the same
batches. They share one learning rate, which was tuned for none of them.
"""

from typing import Any

import numpy as np

from unrolled.data import Vocabulary, random_windows, speeches
from unrolled.experiments import Study, Trial, grid
from unrolled.models import LanguageModel, Middle
from unrolled.nn import RNN, FeedForwardWindow
from unrolled.training import Adam, train, warmup_cosine


def matching_hidden(V: int, d: int, H: int, width: int) -> int:
    """The number of hidden units that gives a window model the size of an RNN with H."""
    return round(H * (d + H + 1 + V) / (width * d + 1 + V))


def run(trial: Trial) -> dict[str, Any]:
    text = speeches()
    vocabulary = Vocabulary.of_characters(text.train)
    weights_rng, batches_rng = np.random.default_rng(trial.seed).spawn(2)
    d, H = trial["embedding"], trial["rnn_hidden"]
    middle: Middle
    if trial["model"] == "rnn":
        middle = RNN(d, H, seed=weights_rng)
    else:
        hidden = matching_hidden(len(vocabulary), d, H, trial["width"])
        middle = FeedForwardWindow(d, hidden, trial["width"], seed=weights_rng)
    model = LanguageModel(vocabulary, middle, seed=weights_rng)
    ids = vocabulary.encode(text.train)
    train(
        model,
        random_windows(ids, trial["batch"], trial["length"], batches_rng),
        trial.recorded(model.loss),
        Adam(model.parameters(), trial["learning_rate"]),
        trial["steps"],
        clip=1.0,
        schedule=warmup_cosine,
    )
    return {
        "hidden": middle.hidden,
        "parameters": model.count_parameters(),
        "validation": model.evaluate(text.validation),
        "test": model.evaluate(text.test),
    }


STUDY = Study(
    run=run,
    settings={
        "embedding": 16,
        "rnn_hidden": 128,
        "batch": 32,
        "length": 64,
        "steps": 1200,
        "learning_rate": 0.01,
    },
    conditions=[
        *grid(model=["window"], width=[1, 2, 4, 8, 16]),
        {"model": "rnn", "width": None},
    ],
    seeds=(0, 1, 2),
    audited=[*grid(model=["window"], width=[4, 8]), {"model": "rnn", "width": None}],
)
