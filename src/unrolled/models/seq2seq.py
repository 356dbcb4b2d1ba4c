"""The encoder-decoder, which reads one sequence and writes another."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from unrolled import _require as require
from unrolled.nn import GRU, Array, Embedding, Ids, Layer, Linear, Seed, cross_entropy
from unrolled.nn.attention import attend
from unrolled.nn.bidirectional import Bidirectional

# The source (B, S) and its mask; the decoder's inputs (B, T), its targets and their mask.
Batch: TypeAlias = tuple[Ids, Array, Ids, Ids, Array]


class EncoderDecoder(Layer):
    """A bidirectional GRU reads the source, and a GRU that starts from its summary writes.

    `sources` and `targets` are the sizes of the two vocabularies. The decoder has `hidden` numbers
    of state, and each direction of the encoder half as many. With `attention`, the output layer
    also reads a weighted mean of the encoder's states.
    """

    def __init__(
        self,
        sources: int,
        targets: int,
        embedding: int,
        hidden: int,
        *,
        attention: bool = False,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require.counts(sources=sources, targets=targets, embedding=embedding)
        require.counts(2, hidden=hidden)
        if hidden % 2:
            raise ValueError(f"hidden must be even, to be shared by two directions, not {hidden}.")
        rng = require.generator(seed)
        require.flags(attention=attention)
        self.attention = attention
        self.source_embedding = Embedding(sources, embedding, seed=rng, dtype=dtype)
        self.encoder = Bidirectional(
            GRU(embedding, hidden // 2, seed=rng, dtype=dtype),
            GRU(embedding, hidden // 2, seed=rng, dtype=dtype),
        )
        self.target_embedding = Embedding(targets, embedding, seed=rng, dtype=dtype)
        self.decoder = GRU(embedding, hidden, seed=rng, dtype=dtype)
        self.output = Linear(2 * hidden if attention else hidden, targets, seed=rng, dtype=dtype)

    def __call__(
        self,
        source: Ids,
        mask: Array,
        fed: Ids,
    ) -> tuple[Array, Callable[..., Array]]:
        """Logits (B, T, V) after each fed token. `backward(dz)` gives ∂L/∂x (B, S, d)."""
        (h, summary), encode_backward = self.encode(source, mask)
        (z, _, _), decode_backward = self.decode(fed, summary, h, mask)

        def backward(dz: Array) -> Array:
            dh, ds_0 = decode_backward(dz)
            return encode_backward(dh, ds_0)  # the decoder's first state was the summary

        return z, backward

    def encode(self, source: Ids, mask: Array) -> tuple[tuple[Array, Array], Callable[..., Array]]:
        """Ids (B, S) -> the states h (B, S, H) and the summary (B, H)."""
        x, embedding_backward = self.source_embedding(source)
        (h, summary), encoder_backward = self.encoder(x, lengths=mask.sum(axis=1))

        def backward(dh: Array, dsummary: Array) -> Array:
            dx, _ = encoder_backward(dh, dsummary)
            embedding_backward(dx)
            return dx

        return (h, summary), backward

    def decode(
        self, fed: Ids, state: Array, h: Array, mask: Array
    ) -> tuple[tuple[Array, Array, Array | None], Callable[[Array], tuple[Array, Array]]]:
        """Feed ids (B, T) from `state`: the logits, the last state, and any attention weights."""
        x, embedding_backward = self.target_embedding(fed)
        (s, last), decoder_backward = self.decoder(x, state)
        read, alpha = s, None
        if self.attention:
            (context, alpha), attend_backward = attend(s, h, mask)
            read = np.concatenate([s, context], axis=-1)
        z, output_backward = self.output(read)

        def backward(dz: Array) -> tuple[Array, Array]:
            ds, dh = output_backward(dz), np.zeros_like(h)
            if self.attention:
                ds_direct, dcontext = np.split(ds, 2, axis=-1)
                ds_scores, dh = attend_backward(dcontext)
                ds = ds_direct + ds_scores
            dx, dstate = decoder_backward(ds)
            embedding_backward(dx)
            return dh, dstate

        return (z, last, alpha), backward

    def loss(self, batch: Batch) -> tuple[float, Callable[[], Array]]:
        """The mean loss of a target token, with teacher forcing."""
        source, mask, fed, targets, scored = batch
        z, backward = self(source, mask, fed)
        loss, loss_backward = cross_entropy(z, targets, scored)
        return loss, lambda: backward(loss_backward())

    def __repr__(self) -> str:
        return f"EncoderDecoder({self.encoder}, {self.decoder}, attention={self.attention})"
