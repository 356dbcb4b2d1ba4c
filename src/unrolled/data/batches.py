"""Cutting a long row of ids into batches, and padding short rows into one."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unrolled import _require as require

Ids: TypeAlias = NDArray[np.integer]


def pad(
    sequences: Iterable[ArrayLike], length: int | None = None, fill: int = 0
) -> tuple[Ids, NDArray[np.bool_]]:
    """Stack rows of ids as (B, T), with a mask that is true at the real tokens.

    T is `length`, or that of the longest row. `mask.sum(axis=1)` gives the lengths.
    """
    rows = [_row(sequence) for sequence in sequences]
    if not rows:
        raise ValueError("There are no sequences to pad.")
    lengths = np.array([len(row) for row in rows])
    T = int(lengths.max()) if length is None else length
    require.counts(int(lengths.max()), length=T)
    require.whole(fill=fill)
    mask = np.arange(T) < lengths[:, None]
    ids = np.full(mask.shape, fill)
    ids[mask] = np.concatenate(rows)
    return ids, mask


def random_windows(
    ids: ArrayLike, batch: int, window: int, seed: int | np.random.Generator | None = None
) -> Iterator[tuple[Ids, Ids]]:
    """Endless (inputs, targets), each (batch, window), cut from random places in the text."""
    require.counts(batch=batch, window=window)
    text, rng = _row(ids), require.generator(seed)
    _require_length(text, window + batch, f"{batch} different windows of {window}")

    def draw() -> tuple[Ids, Ids]:
        at = rng.integers(len(text) - window, size=(batch, 1)) + np.arange(window)
        return text[at].astype(int), text[at + 1].astype(int)  # the target is the next token

    return (draw() for _ in itertools.count())


def consecutive_windows(ids: ArrayLike, batch: int, window: int) -> Iterator[tuple[Ids, Ids, bool]]:
    """Endless (inputs, targets, fresh), in which each row goes on where it last stopped.

    The text is cut into `batch` streams, so a state can be carried from one batch to the next.
    `fresh` is true whenever the streams start from their beginnings: reset the state then.
    """
    require.counts(batch=batch, window=window)
    text = _row(ids)
    _require_length(text, batch * window + 1, f"{batch} streams with a window of {window}")
    stream = (len(text) - 1) // batch

    def cut(start: int) -> tuple[Ids, Ids, bool]:
        at = stream * np.arange(batch)[:, None] + start + np.arange(window)
        return text[at].astype(int), text[at + 1].astype(int), start == 0

    return map(cut, itertools.cycle(range(0, stream - window + 1, window)))


def _row(ids: ArrayLike) -> Ids:
    row = np.asarray(ids)
    if row.ndim != 1 or (row.size and row.dtype.kind not in "iu"):
        raise ValueError("Expected one row of integer ids, such as Vocabulary.encode gives.")
    return row


def _require_length(text: Ids, needed: int, purpose: str) -> None:
    if len(text) < needed:
        raise ValueError(
            f"The text is {len(text):,} tokens long, and must be at least {needed:,} for "
            f"{purpose}. Use a longer text, or a smaller window or batch."
        )
