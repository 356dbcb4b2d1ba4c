"""A made-up task that needs the first token: close the bracket that it opened."""

import numpy as np

from unrolled import _require as require
from unrolled.data.batches import Ids

OPENING, CLOSING, LETTERS = "([{<", ")]}>", "abcd"
TOKENS = OPENING + LETTERS


def brackets(batch: int, delay: int, seed: int | np.random.Generator | None = None) -> Ids:
    """Rows of one opening bracket and `delay` random letters. A row's answer is its first id."""
    require.counts(batch=batch, delay=delay)
    rng = require.generator(seed)
    opening = rng.integers(len(OPENING), size=(batch, 1))
    return np.hstack([opening, rng.integers(len(OPENING), len(TOKENS), size=(batch, delay))])
