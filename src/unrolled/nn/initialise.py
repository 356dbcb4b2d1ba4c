"""Starting values for weights."""

import numpy as np

from unrolled import _require as require
from unrolled.nn.layer import Array, Seed


def uniform(shape: tuple[int, ...], n: int, rng: np.random.Generator) -> Array:
    """Draw evenly from ±1/√n, as PyTorch does for its linear and recurrent layers."""
    return rng.uniform(-1, 1, shape) / np.sqrt(n)


def orthogonal(size: int, seed: Seed = None) -> Array:
    """A random square matrix with QᵀQ = I, which changes the length of no vector."""
    require.counts(size=size)
    Q, R = np.linalg.qr(require.generator(seed).standard_normal((size, size)))
    return Q * np.sign(np.diag(R))  # undo QR's choice of signs, so that every Q is as likely
