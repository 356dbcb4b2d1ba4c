"""How well does an encoder-decoder pronounce new words, by their length and its state's size?

Every model has the same training settings, which were tuned for none of them, and at one seed the
same batches. All figures are for test words. The largest models of the first seed are kept, for
the widgets to run.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unrolled.data.pronunciations import LETTERS, PHONEMES, Entry, pronunciations
from unrolled.experiments import Study, Trial, grid
from unrolled.models.pronouncing import (
    as_batch,
    as_phonemes,
    error_rates,
    greedy,
    search,
    word_batches,
)
from unrolled.models.seq2seq import EncoderDecoder
from unrolled.nn import Array, cross_entropy
from unrolled.training import Adam, train, warmup_cosine


def run(trial: Trial) -> dict[str, Any]:
    data = pronunciations()
    weights_rng, batches_rng = np.random.default_rng(trial.seed).spawn(2)
    sizes = len(LETTERS), len(PHONEMES), trial["embedding"], trial["hidden"]
    model = EncoderDecoder(*sizes, attention=trial["attention"], seed=weights_rng)
    probes = [(w, p) for w, p in data.test if [len(w), len(p.split())] == list(trial["probe"])]
    untrained = letter_gradients(model, probes)

    batches = word_batches(data.train, trial["batch"], batches_rng)
    optimiser, loss = Adam(model.parameters(), trial["learning_rate"]), trial.recorded(model.loss)
    history = train(model, batches, loss, optimiser, trial["steps"], clip=1, schedule=warmup_cosine)

    groups = [[e for e in data.test if low <= len(e[0]) <= high] for low, high in trial["lengths"]]
    answers = [greedy(model, [word for word, _ in group]) for group in groups]
    truths = [[phonemes for _, phonemes in group] for group in groups]
    by_length = np.array(list(map(error_rates, answers, truths)))
    overall = error_rates(*([each for row in rows for each in row] for rows in (answers, truths)))
    figures = {
        "parameters": model.count_parameters(),
        "curve": np.reshape(history.loss, (-1, trial["averaged"])).mean(axis=1),
        "phoneme_error": overall.phoneme,
        "word_error": overall.word,
        "words_by_length": [len(group) for group in groups],
        "mean_length": [np.mean([len(word) for word, _ in group]) for group in groups],
        "phoneme_error_by_length": by_length[:, 0],
        "word_error_by_length": by_length[:, 1],
        "probes": len(probes),
        "gradient_untrained": untrained,
        "gradient": letter_gradients(model, probes),
    }
    if trial["hidden"] == trial["kept"]:
        if trial.seed == 0:
            trial.keep(model)
        if not trial["attention"]:
            figures |= beams(model, data.test[:: trial["searched_every"]], trial["widths"])
    return figures


def letter_gradients(model: EncoderDecoder, entries: Sequence[Entry]) -> Array:
    """‖∂L_t/∂x_j‖ for output t (a row) and letter j, as a mean over words of one shape."""
    source, mask, fed, targets, _ = as_batch(entries)
    z, backward = model(source, mask, fed)
    rows = []
    for t in range(targets.shape[1]):
        alone = np.broadcast_to(np.arange(targets.shape[1]) == t, targets.shape)
        dx = backward(cross_entropy(z, targets, alone, reduction="sum")[1]())
        rows.append(np.linalg.norm(dx.astype(float), axis=-1).mean(axis=0))
    return np.array(rows)


def beams(model: EncoderDecoder, entries: Sequence[Entry], widths: Sequence[int]) -> dict[str, Any]:
    """For each width: the errors, the mean log p, and the words that differ from the first's."""
    truths = [phonemes for _, phonemes in entries]
    best = [[search(model, word, width)[-1][0] for word, _ in entries] for width in widths]
    answers = [[as_phonemes(each.ids) for each in row] for row in best]
    errors = np.array([error_rates(row, truths) for row in answers])
    changed, right = np.array(answers) != answers[0], np.array(answers) == truths
    return {
        "beam_words": len(entries),
        "beam_phoneme_error": errors[:, 0],
        "beam_word_error": errors[:, 1],
        "beam_log_p": [np.mean([each.score for each in row]) for row in best],
        "beam_changed": changed.sum(axis=1),
        "beam_mended": (right & ~right[0]).sum(axis=1),
        "beam_broken": (~right & right[0]).sum(axis=1),
    }


STUDY = Study(
    run=run,
    settings={
        "embedding": 24,
        "batch": 64,
        "steps": 8000,
        "averaged": 100,  # steps behind each point of the curve
        "learning_rate": 0.02,  # the default of `train_language_model`
        "lengths": [[1, 4], [5, 6], [7, 8], [9, 10], [11, 12], [13, 30]],  # in letters
        "probe": [12, 10],  # the letters and phonemes of the words whose gradients are measured
        "kept": 96,
        "widths": [1, 2, 4, 8],
        "searched_every": 7,  # beam search is tried on one test word in seven
    },
    conditions=grid(hidden=[96, 40, 16], attention=[False, True]),
    seeds=(0, 1, 2),
    audited=[{"hidden": 96, "attention": False}, {"hidden": 40, "attention": True}],
)
