"""From a model's logits to its next token, and from there to text."""

import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unrolled import _require as require
from unrolled.data import Vocabulary
from unrolled.nn import Array, Ids, Seed, softmax


def next_distribution(
    logits: ArrayLike, temperature: float = 1.0, top_k: int | None = None
) -> Array:
    """The probabilities to draw from, (..., V). Temperature 0 is greedy: the same as top_k = 1."""
    _check_settings(temperature, top_k)
    z = np.array(logits, dtype=float)
    if temperature == 0:
        temperature, top_k = 1, 1
    if top_k is not None:
        rest = np.argsort(-z, axis=-1, kind="stable")[..., top_k:]
        np.put_along_axis(z, rest, -np.inf, axis=-1)  # exp(−inf) = 0
    return softmax(z, temperature)


def choose(
    logits: ArrayLike, temperature: float = 1.0, top_k: int | None = None, seed: Seed = None
) -> Ids:
    """Draw one id for each row of logits: (..., V) -> (...)."""
    p = next_distribution(logits, temperature, top_k)
    if np.isnan(p).any():
        raise ValueError("The logits hold nan or inf, so there is no distribution to draw from.")
    return require.generator(seed).multinomial(1, p).argmax(axis=-1)


def generate(
    predict: Callable[[Ids, Any], tuple[Array, Any]],
    vocabulary: Vocabulary,
    prompt: str,
    length: int,
    temperature: float,
    top_k: int | None,
    seed: Seed,
) -> str:
    """The prompt and `length` more tokens. `predict(new ids, state)` gives (logits, state)."""
    require.counts(0, length=length)
    _check_settings(temperature, top_k)
    rng = require.generator(seed)
    ids = _encode_prompt(vocabulary, prompt)
    new, state = np.array(ids or [_opening(vocabulary)]), None
    for _ in range(length):
        logits, state = predict(new, state)
        ids.append(int(choose(logits, temperature, top_k, rng)))
        new = np.array(ids[-1:])  # the output is the next input
    return vocabulary.decode(ids)


def _check_settings(temperature: float, top_k: int | None) -> None:
    require.not_negative(temperature=temperature)
    if top_k is not None:
        require.counts(top_k=top_k)


def _encode_prompt(vocabulary: Vocabulary, prompt: str) -> list[int]:
    """A keyboard may spell é or a line end otherwise than the model's text did."""
    require.text(prompt=prompt)
    if "\r" not in vocabulary:
        prompt = prompt.replace("\r\n", "\n").replace("\r", "\n")
    composed, decomposed = (unicodedata.normalize(form, prompt) for form in ("NFC", "NFD"))
    for spelling in (composed, prompt, decomposed):
        tokens = spelling.split() if vocabulary.words else spelling
        if all(token in vocabulary for token in tokens):
            return vocabulary.encode(spelling).tolist()
    return vocabulary.encode(composed).tolist()  # names what is missing, or gives it <unk>


def _opening(vocabulary: Vocabulary) -> int:
    """What a model reads when there is no prompt: the end of a line or of a word, if it can."""
    return next((vocabulary.id(token) for token in "\n " if token in vocabulary), 0)
