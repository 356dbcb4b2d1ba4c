"""An encoder-decoder put to work on spelling and sound: its batches, answers and errors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from unrolled import _require as require
from unrolled.data import pad
from unrolled.data.pronunciations import BOS, EOS, LETTERS, PHONEMES, Entry
from unrolled.models.beam import Hypothesis, Prefix, beam_search
from unrolled.models.seq2seq import Batch, EncoderDecoder
from unrolled.nn import Array, Ids, Seed, log_softmax

LIMIT = 30  # the most letters read, and the most tokens written


def as_batch(entries: Sequence[Entry]) -> Batch:
    """Words and their phonemes as ids. The decoder is fed <BOS> first and must end on <EOS>."""
    sounds = [PHONEMES.encode(phonemes).tolist() for _, phonemes in entries]
    fed, _ = pad([BOS, *ids] for ids in sounds)
    targets, scored = pad([*ids, EOS] for ids in sounds)
    return *_letters([word for word, _ in entries]), fed, targets, scored


def word_batches(entries: Sequence[Entry], batch: int, seed: Seed = None) -> Iterator[Batch]:
    """Endless batches, each of words of about one length, so that little of it is padding."""
    require.counts(batch=batch, entries=len(entries))
    rng, lengths = require.generator(seed), [len(word) for word, _ in entries]
    while True:
        order = np.argsort(lengths + rng.uniform(0, 3, len(entries)))
        for start in rng.permutation(range(0, len(order), batch)):
            yield as_batch([entries[i] for i in order[start : start + batch]])


def greedy(model: EncoderDecoder, words: Sequence[str]) -> list[str]:
    """The phonemes of each word, taking the likeliest token at every step."""
    source, mask = _letters(words)
    (h, state), _ = model.encode(source, mask)
    written = np.full((len(words), 1), BOS)
    while written.shape[1] <= LIMIT and not (written == EOS).any(axis=1).all():
        (z, state, _), _ = model.decode(written[:, -1:], state, h, mask)
        written = np.hstack([written, z.argmax(axis=-1)])
    return [as_phonemes(ids) for ids in written[:, 1:].tolist()]


def search(model: EncoderDecoder, word: str, width: int) -> list[list[Hypothesis]]:
    """The tree of a beam search for the phonemes of one word."""
    source, mask = _letters([word])
    (h, summary), _ = model.encode(source, mask)
    states: dict[Prefix, Array] = {(): summary[0]}  # the decoder's state, by what it has been fed

    def predict(prefixes: list[Prefix]) -> Array:
        fed, n = [(BOS, *prefix) for prefix in prefixes], len(prefixes)
        before, latest = np.array([states[ids[:-1]] for ids in fed]), np.array(fed)[:, -1:]
        (z, after, _), _ = model.decode(latest, before, h.repeat(n, 0), mask.repeat(n, 0))
        states.update(zip(fed, after, strict=True))
        return log_softmax(z[:, 0])

    return beam_search(predict, EOS, width, LIMIT)


def alignment(model: EncoderDecoder, word: str, phonemes: str) -> Array:
    """The attention weights while writing these phonemes: a row for each, and one for <EOS>."""
    source, mask, fed, _, _ = as_batch([(word, phonemes)])
    (h, summary), _ = model.encode(source, mask)
    (_, _, alpha), _ = model.decode(fed, summary, h, mask)
    if alpha is None:
        raise ValueError("This model has no attention, so it has no alignment.")
    return alpha[0]


def as_phonemes(ids: Sequence[int]) -> str:
    """The phonemes before the first <EOS>."""
    return PHONEMES.decode(ids[: ids.index(EOS)] if EOS in ids else ids)


class ErrorRates(NamedTuple):
    """Two shares, of which the first can pass 1 if the answers are too long."""

    phoneme: float  # edits needed to mend the answers, for each true phoneme
    word: float  # the share of words with any mistake


def error_rates(answers: Sequence[str], truths: Sequence[str]) -> ErrorRates:
    """Score answers such as "K AE T S". An edit inserts, deletes or replaces one phoneme."""
    from rapidfuzz.distance import Levenshtein

    if len(answers) != len(truths) or not any(truth.split() for truth in truths):
        raise ValueError("There must be one answer for each truth, and a true phoneme to score.")
    pairs = [(a.split(), b.split()) for a, b in zip(answers, truths, strict=True)]
    edits = [Levenshtein.distance(answer, truth) for answer, truth in pairs]
    phonemes = sum(len(truth) for _, truth in pairs)
    return ErrorRates(sum(edits) / phonemes, sum(n > 0 for n in edits) / len(edits))


def _letters(words: Sequence[str]) -> tuple[Ids, Array]:
    if isinstance(words, str):
        raise ValueError(f"Give a list of words, such as [{words!r}], not one string.")
    for word in words:
        require.text(word=word)
        if not 1 <= len(word) <= LIMIT:
            raise ValueError(f"A word must have from 1 to {LIMIT} letters, not {len(word):,}.")
    return pad(LETTERS.encode(word) for word in words)
