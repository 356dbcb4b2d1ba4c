"""The continuous bag of words: predict a word from the mean of the vectors around it."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from unrolled import _require as require
from unrolled.data import random_windows
from unrolled.nn import Array, Embedding, Ids, Layer, Parameter, Seed, cross_entropy, sigmoid
from unrolled.nn.initialise import uniform

Loss: TypeAlias = tuple[float, Callable[[], None]]


class CBOW(Layer):
    """Input vectors are the rows of `W` (V, d), output vectors the columns of `W_out` (d, V)."""

    def __init__(
        self, tokens: int, size: int, *, seed: Seed = None, dtype: DTypeLike = np.float32
    ) -> None:
        require.counts(tokens=tokens, size=size)
        rng = require.generator(seed)
        # Short to begin with, so that little of a rare word's vector is left to chance.
        self.lookup = Embedding.from_table(uniform((tokens, size), size**2, rng), dtype)
        self.W_out = Parameter(uniform((size, tokens), size**2, rng), dtype)

    @property
    def W(self) -> Parameter:
        """The table of input vectors."""
        return self.lookup.E

    def average(self, context: ArrayLike) -> tuple[Array, Callable[[Array], None]]:
        """The mean of each bag's input vectors: (B, C) -> (B, d)."""
        e, lookup_backward = self.lookup(_bags(context))  # (B, C, d)
        C = e.shape[1]

        def backward(g: Array) -> None:
            share = g[:, None] / C  # the same for each position
            lookup_backward(np.repeat(share, C, axis=1))

        return e.mean(axis=1), backward

    def loss(self, batch: tuple[Ids, Ids]) -> Loss:
        """The mean cross-entropy, with a softmax over all V words."""
        context, target = batch  # (B, C), (B,)
        h, average_backward = self.average(context)
        W_out = self.W_out.value
        loss, loss_backward = cross_entropy(h @ W_out, target)

        def backward() -> None:
            dz = loss_backward()  # (p − y)/B, one row an example
            self.W_out.grad += h.T @ dz
            average_backward(dz @ W_out.T)

        return loss, backward

    def sampled_loss(self, batch: tuple[Ids, Ids, Ids]) -> Loss:
        """The mean loss of negative sampling, with K noise words an example."""
        context, target, noise = batch  # (B, C), (B,), (B, K)
        h, average_backward = self.average(context)
        words = self._candidates(target, noise, len(h))  # the target comes first
        v = self.W_out.value.T[words]  # (B, 1 + K, d)
        s = (v @ h[:, :, None])[:, :, 0]  # (B, 1 + K)
        y = np.arange(s.shape[1]) == 0
        terms = np.logaddexp(0, np.where(y, -s, s))  # −log σ(s) or −log σ(−s)

        def backward() -> None:
            ds = (sigmoid(s) - y) / len(h)
            np.add.at(self.W_out.grad.T, words, ds[:, :, None] * h[:, None])
            average_backward((ds[:, None] @ v)[:, 0])

        return float(terms.sum(dtype=float)) / len(h), backward

    def _candidates(self, target: Ids, noise: Ids, B: int) -> Ids:
        if np.ndim(noise) != 2 or len(noise) != B:
            raise ValueError(f"noise must have shape ({B}, K), not {np.shape(noise)}.")
        last = len(self.W.value) - 1
        first = require.within("target", require.shaped("target", target, (B,)), 0, last)
        return np.column_stack([first, require.within("noise", noise, 0, last)])


def _bags(context: ArrayLike) -> Ids:
    bags = np.asarray(context)
    if bags.ndim != 2 or bags.size == 0:
        raise ValueError(f"context must have shape (B, C), both 1 or more, not {bags.shape}.")
    return bags


def split_centre(windows: Ids) -> tuple[Ids, Ids]:
    """(context, target) from windows of an odd width: (B, 2m + 1) -> (B, 2m), (B,)."""
    m = windows.shape[1] // 2
    return np.delete(windows, m, axis=1), windows[:, m]


def context_batches(
    ids: ArrayLike, batch: int, m: int, seed: Seed = None
) -> Iterator[tuple[Ids, Ids]]:
    """Endless (context, target) from random places in a text, with m words on each side."""
    require.counts(m=m)
    return (split_centre(windows) for windows, _ in random_windows(ids, batch, 2 * m + 1, seed))


def with_noise(
    batches: Iterator[tuple[Ids, Ids]], weights: ArrayLike, K: int, seed: Seed = None
) -> Iterator[tuple[Ids, Ids, Ids]]:
    """Add K noise words to each example, drawn in proportion to `weights`, one for each id."""
    require.counts(K=K)
    q, rng = np.asarray(weights, float) / np.sum(weights), require.generator(seed)
    return ((bags, target, rng.choice(len(q), (len(bags), K), p=q)) for bags, target in batches)
