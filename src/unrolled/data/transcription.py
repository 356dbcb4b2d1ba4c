"""Made-up tasks with one target for each input. Each gives (inputs, targets), both (B, T)."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from unrolled import _require as require
from unrolled.data.batches import Ids

Seed: TypeAlias = int | np.random.Generator | None

DIGITS = 10
JUMP = 0.05  # the chance that the count goes to some other digit than the next
MISHEAR = 0.25  # the chance that a digit is heard as some other


def parity(batch: int, length: int, seed: Seed = None) -> tuple[Ids, Ids]:
    """Random bits. The target is 1 while an odd number of ones have been read."""
    bits = _bits(batch, length, seed)
    return bits, bits.cumsum(axis=1) % 2


def echo(batch: int, length: int, seed: Seed = None) -> tuple[Ids, Ids]:
    """Random bits. The target is the bit before this one, and 0 at the start."""
    bits = _bits(batch, length, seed)
    return bits, np.pad(bits[:, :-1], [(0, 0), (1, 0)])


def noisy_count(batch: int, length: int, seed: Seed = None) -> tuple[Ids, Ids]:
    """The target counts …8, 9, 0, 1… from any digit, and sometimes jumps. The input mishears it."""
    require.counts(batch=batch, length=length)
    rng, shape = require.generator(seed), (batch, length)

    def slips(chance: float) -> Ids:
        return (rng.random(shape) < chance) * rng.integers(1, DIGITS, shape)

    start = rng.integers(DIGITS, size=(batch, 1))
    count = (start + (1 + slips(JUMP)).cumsum(axis=1)) % DIGITS
    return (count + slips(MISHEAR)) % DIGITS, count


def likeliest_count(heard: ArrayLike) -> Ids:
    """The likeliest digit at each step of `noisy_count`, given all that was heard up to it.

    This is Bayes' rule with the task's true chances, so on average no model can do better.
    """
    ids = require.within("heard", heard, 0, DIGITS - 1)
    if ids.ndim != 2:
        raise ValueError(f"heard must have shape (B, T), not {ids.shape}.")
    same = np.eye(DIGITS, dtype=bool)
    hearing = np.where(same, 1 - MISHEAR, MISHEAR / (DIGITS - 1))
    moving = np.where(np.roll(same, 1, axis=1), 1 - JUMP, JUMP / (DIGITS - 1))
    belief, guesses = np.full((len(ids), DIGITS), 1 / DIGITS), np.empty_like(ids)
    for t in range(ids.shape[1]):
        belief = (belief @ moving) * hearing[ids[:, t]]
        belief /= belief.sum(axis=1, keepdims=True)
        guesses[:, t] = belief.argmax(axis=1)
    return guesses


def _bits(batch: int, length: int, seed: Seed) -> Ids:
    require.counts(batch=batch, length=length)
    return require.generator(seed).integers(2, size=(batch, length))
