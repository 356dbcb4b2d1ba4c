"""A network that predicts the next token."""

import os
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from unrolled import _require as require
from unrolled.data import Vocabulary, pad
from unrolled.models.decoding import generate
from unrolled.models.saving import save_model
from unrolled.nn import Array, Embedding, Ids, Layer, Linear, Seed, cross_entropy
from unrolled.nn.recurrent import Backward, State

PIECE = 128  # steps run at once when no gradient is needed, which bounds the memory used
LOGITS = 2**20  # and logits held at once, since a vocabulary may have thousands of tokens


class Middle(Protocol):
    """A `Layer` from (B, T, inputs) to (B, T, hidden) whose output at t sees nothing after t.

    Its state is whatever it needs to go on where it stopped: h for an RNN, the latest inputs for
    a layer that looks through a window. Only the layer itself looks inside it.
    """

    inputs: int
    hidden: int

    @property
    def dtype(self) -> np.dtype: ...

    def __call__(self, x: Array, state: State = None) -> tuple[tuple[Array, State], Backward]: ...


class LanguageModel(Layer):
    """ids -> embedding -> middle layer -> linear layer -> logits for the next token."""

    history: Any = None  # the record of the run, if `train_language_model` made this model

    def __init__(self, vocabulary: Vocabulary, middle: Middle, *, seed: Seed = None) -> None:
        require.instances(Vocabulary, vocabulary=vocabulary)
        # A child generator, so that a middle layer made with the same seed shares no numbers.
        rng, V = require.generator(seed).spawn(1)[0], len(vocabulary)
        self.vocabulary = vocabulary
        self.embedding = Embedding(V, middle.inputs, seed=rng, dtype=middle.dtype)
        self.middle = middle
        self.output = Linear(middle.hidden, V, seed=rng, dtype=middle.dtype)

    def __call__(
        self, ids: ArrayLike, state: State = None
    ) -> tuple[tuple[Array, State], Callable[[Array], Array]]:
        """(B, T) -> logits (B, T, V) and the last state. `backward(dz)` returns ∂L/∂x (B, T, d)."""
        x, embedding_backward = self.embedding(ids)
        (h, last), middle_backward = self.middle(x, state)
        z, output_backward = self.output(h)

        def backward(dz: Array) -> Array:
            dx, _ = middle_backward(output_backward(dz))  # the gradient stops at the first state
            embedding_backward(dx)
            return dx

        return (z, last), backward

    def loss(self, batch: tuple[Ids, ...]) -> tuple[float, Callable[[], Array]]:
        """The mean loss on (inputs, targets) or (inputs, targets, mask), from a fresh state."""
        inputs, targets, *mask = batch
        (z, _), backward = self(inputs)
        loss, loss_backward = cross_entropy(z, targets, *mask)
        return loss, lambda: backward(loss_backward())

    def evaluate(self, text: str) -> float:
        """The mean loss, in nats, of every token of the text but the first.

        A long text is read as up to 32 streams of at least 1,000 tokens, each from a fresh state.
        """
        ids = encode_for_scoring(self.vocabulary, text)
        streams = min(32, max(1, len(ids) // 1001))
        inputs, targets = np.array_split(ids[:-1], streams), np.array_split(ids[1:], streams)
        total, state, rows = 0.0, None, LOGITS // len(self.vocabulary)
        for start in range(0, len(inputs[0]), PIECE):
            x, mask = pad(row[start : start + PIECE] for row in inputs)
            y, _ = pad(row[start : start + PIECE] for row in targets)
            (h, state), _ = self.middle(self.embedding(x)[0], state)
            h, y = h[mask], y[mask]  # one row for each token to be scored
            for i in range(0, len(y), rows):
                z, _ = self.output(h[i : i + rows])
                total += cross_entropy(z, y[i : i + rows], reduction="sum")[0]
        return total / (len(ids) - 1)

    def predict(self, ids: Ids, state: State = None) -> tuple[Array, State]:
        """Read one row of ids. Return the logits (V,) of the token after it, and the state."""
        for piece in np.split(ids, range(PIECE, len(ids), PIECE)):
            (z, state), _ = self(piece[None], state)
        return z[0, -1], state

    def sample(
        self,
        prompt: str = "",
        length: int = 200,
        temperature: float = 1.0,
        top_k: int | None = None,
        seed: Seed = None,
    ) -> str:
        """The prompt followed by `length` tokens of the model's own. Temperature 0 is greedy."""
        return generate(self.predict, self.vocabulary, prompt, length, temperature, top_k, seed)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the weights, vocabulary and settings to one safetensors file, for `load_model`.

        An earlier model at `path` is replaced once the new one is whole. Another program's
        safetensors file is replaced only with `overwrite`, and a file of any other kind never.
        `history` is not saved.
        """
        save_model(self, LanguageModel, path, overwrite)

    def __repr__(self) -> str:
        return f"LanguageModel({self.vocabulary}, {self.middle})"


def encode_for_scoring(vocabulary: Vocabulary, text: str) -> Ids:
    """The ids of a text that has something to predict."""
    ids = vocabulary.encode(text)
    if len(ids) < 2:
        raise ValueError(f"A text must be at least 2 tokens long to be scored, not {len(ids)}.")
    return ids
