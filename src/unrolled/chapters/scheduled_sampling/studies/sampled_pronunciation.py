"""Does scheduled sampling help on a real task, that of pronouncing new words?

A fixed p of 0 is teacher forcing, and one of 1 is free running. Every model has the training
settings of `pronunciation`, with fewer steps, and they were tuned for none. At one seed all start
from the same weights and see the same batches. Each is scored on the validation words, by which to
choose between them, and on the test words, both running free and fed the truth.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from unrolled.chapters.scheduled_sampling.pronouncing import sampled_loss
from unrolled.data.pronunciations import LETTERS, PHONEMES, Entry, pronunciations
from unrolled.experiments import Study, Trial, grid
from unrolled.models.pronouncing import as_batch, error_rates, greedy, word_batches
from unrolled.models.seq2seq import EncoderDecoder
from unrolled.nn import cross_entropy
from unrolled.training import Adam, train, warmup_cosine
from unrolled.training.sampling import exponential, inverse_sigmoid, linear

# Each k is a round number that takes p from about 0 to above 0.99 in the 3,000 steps.
SCHEDULES: dict[str, Callable[[int], float]] = {
    "linear": partial(linear, k=3000),
    "exponential": partial(exponential, k=0.9984),
    "inverse sigmoid": partial(inverse_sigmoid, k=290),
}


def scores(model: EncoderDecoder, entries: Sequence[Entry]) -> dict[str, Any]:
    """The errors when running free, and the loss and the errors when fed the truth."""
    answers = greedy(model, [word for word, _ in entries])
    free = error_rates(answers, [phonemes for _, phonemes in entries])
    source, mask, fed, targets, scored = as_batch(entries)
    z, _ = model(source, mask, fed)
    wrong = (z.argmax(axis=-1) != targets) & scored
    return {
        "phoneme_error": free.phoneme,
        "word_error": free.word,
        "forced_loss": cross_entropy(z, targets, scored)[0],
        "forced_error": wrong.sum() / scored.sum(),
    }


def run(trial: Trial) -> dict[str, Any]:
    data = pronunciations()
    weights_rng, batches_rng, coins_rng = np.random.default_rng(trial.seed).spawn(3)
    sizes = len(LETTERS), len(PHONEMES), trial["embedding"], trial["hidden"]
    model = EncoderDecoder(*sizes, seed=weights_rng)
    schedule = SCHEDULES.get(trial["schedule"], lambda _: trial["p"])
    batches = word_batches(data.train, trial["batch"], batches_rng)
    optimiser = Adam(model.parameters(), trial["learning_rate"])
    loss = trial.recorded(sampled_loss(model, schedule, coins_rng))
    history = train(model, batches, loss, optimiser, trial["steps"], clip=1, schedule=warmup_cosine)

    groups = [[e for e in data.test if low <= len(e[0]) <= high] for low, high in trial["lengths"]]
    shown = data.test[:: trial["shown_every"]]
    answers = greedy(model, [word for word, _ in shown])
    return scores(model, data.test) | {
        "parameters": model.count_parameters(),
        "curve": np.reshape(history.loss, (-1, trial["averaged"])).mean(axis=1),
        "p_curve": [schedule(step) for step in range(0, trial["steps"], trial["averaged"])],
        "validation": scores(model, data.validation),
        "by_length": [scores(model, group) | {"words": len(group)} for group in groups],
        "examples": [[*entry, answer] for entry, answer in zip(shown, answers, strict=True)],
    }


STUDY = Study(
    run=run,
    settings={
        "embedding": 24,
        "hidden": 64,
        "batch": 64,
        "steps": 3000,
        "averaged": 100,  # steps behind each point of the curve
        "learning_rate": 0.02,
        "lengths": [[1, 5], [6, 8], [9, 30]],  # in letters
        "shown_every": 200,  # one test word in so many is stored with its answer
    },
    conditions=[
        *grid(schedule=["fixed"], p=[0, 0.1, 0.25, 0.5, 1]),
        *grid(schedule=SCHEDULES, p=[None]),
    ],
    audited=grid(schedule=["fixed"], p=[0, 0.5]),
)
