"""Scheduled sampling. Throughout, p is the probability of feeding the model its own output."""

import itertools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from unrolled import _require as require
from unrolled.models.feedback import FeedbackModel
from unrolled.nn import Ids, Seed


def coins(shape: tuple[int, ...], p: float, seed: Seed = None) -> NDArray[np.bool_]:
    """One coin for each token, true with probability p."""
    require.finite(p=p)
    if not 0 <= p <= 1:
        raise ValueError(f"p must be from 0 to 1, not {p!r}.")
    return require.generator(seed).random(shape) < p


def scheduled_sampling(
    model: FeedbackModel,
    schedule: Callable[[int], float],
    temperature: float = 0.0,
    seed: Seed = None,
) -> Callable[[tuple[Ids, Ids]], tuple[float, Callable[[], None]]]:
    """A loss for `train` that takes p from `schedule(training steps done)`."""
    rng, steps = require.generator(seed), itertools.count()

    def loss(batch: tuple[Ids, Ids]) -> tuple[float, Callable[[], None]]:
        inputs, targets = batch
        own = coins(targets[:, 1:].shape, schedule(next(steps)), rng)
        if not own.any():
            return model.loss(batch)  # teacher forcing
        # First settle what is fed. Then treat it as given: the targets stay the truth.
        _, fed = model.run(inputs, targets, own, temperature, rng)
        return model.loss(batch, fed)

    return loss


def linear(step: int, k: float) -> float:
    """p = min(1, step / k), which reaches 1 at step k."""
    require.not_negative(step=step)
    require.positive(k=k)
    return min(1.0, step / k)


def exponential(step: int, k: float) -> float:
    """p = 1 − k^step, for k just below 1."""
    require.not_negative(step=step)
    require.fractions(k=k)
    return 1 - k**step


def inverse_sigmoid(step: int, k: float) -> float:
    """p = 1 − k / (k + exp(step / k)), written so that it cannot overflow."""
    require.not_negative(step=step)
    require.positive(k=k)
    return 1 / (1 + k * math.exp(-step / k))
