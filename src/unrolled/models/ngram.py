"""A language model made of counts."""

from typing import NamedTuple

import numpy as np

from unrolled import _require as require
from unrolled.data import Vocabulary
from unrolled.models.decoding import generate
from unrolled.models.language_model import encode_for_scoring
from unrolled.nn import Array, Ids, Seed


class Table(NamedTuple):
    """The counts for contexts of one length. A context is a row of the table before."""

    keys: Ids  # context · V + token, sorted, for each pair that occurs
    times: Ids  # how often each pair occurs
    total: Ids  # how often each context is followed by anything
    kinds: Ids  # how many different tokens follow each context


class NGram:
    """Predict a token from the n − 1 before it, by counting. The bigram model is n = 2.

    Counts alone give an unseen pair probability 0, and so an infinite loss. Witten–Bell smoothing
    mixes in the prediction from a context one token shorter, down to a uniform guess:

        P(token | context) = (count + kinds · P(token | shorter context)) / (total + kinds)

    A context that many kinds of token have followed is trusted less. There is nothing to tune.
    """

    def __init__(self, text: str, n: int = 2, vocabulary: Vocabulary | None = None) -> None:
        require.counts(n=n)
        self.n = n
        self.vocabulary = Vocabulary.of_characters(text) if vocabulary is None else vocabulary
        require.instances(Vocabulary, vocabulary=self.vocabulary)
        ids, V = self.vocabulary.encode(text), len(self.vocabulary)
        if len(ids) < n:
            raise ValueError(f"The text is {len(ids)} tokens long, and must be at least n = {n}.")
        self.tables: list[Table] = []
        context, contexts = np.zeros(len(ids), np.int64), 1  # all share the empty context
        for k in range(n):
            keys, row, count = np.unique(
                context * V + ids[k:], return_inverse=True, return_counts=True
            )
            total, kinds = (np.bincount(c, minlength=contexts) for c in (context, keys // V))
            self.tables.append(Table(keys, count, total, kinds))
            context, contexts = row[:-1], len(keys)  # each pair is the next token's context

    def probabilities(self, ids: Ids) -> Array:
        """The probability of each token, given those before it on the last axis."""
        V = len(self.vocabulary)
        ids = require.within("ids", ids, 0, V - 1)
        p = np.full(ids.shape, 1 / V)
        context = np.zeros(ids.shape, np.int64)  # −1 marks a context that was never seen
        for k, table in enumerate(self.tables):
            keys = context * V + ids[..., k:]
            row = np.searchsorted(table.keys, keys).clip(max=len(table.keys) - 1)
            found = table.keys[row] == keys
            count, total, kinds = (
                found * table.times[row],
                table.total[context],
                table.kinds[context],
            )
            seen = (context >= 0) & (total > 0)  # elsewhere the shorter context's answer stands
            np.divide(count + kinds * p[..., k:], total + kinds, out=p[..., k:], where=seen)
            context = np.where(found, row, -1)[..., :-1]
        return p

    def evaluate(self, text: str) -> float:
        """The mean loss, in nats, of every token of the text but the first."""
        return float(
            -np.log(self.probabilities(encode_for_scoring(self.vocabulary, text))[1:]).mean()
        )

    def predict(self, ids: Ids, state: Ids | None = None) -> tuple[Array, Ids]:
        """Read one row of ids. Return log p (V,) for the token after it, and the context."""
        read = ids if state is None else np.concatenate([state, ids])
        context, V = read[max(0, len(read) - self.n + 1) :], len(self.vocabulary)
        candidates = np.column_stack([np.tile(context, (V, 1)), np.arange(V)])
        return np.log(self.probabilities(candidates)[:, -1]), context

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

    def count_parameters(self) -> int:
        """How many counts are stored."""
        return sum(len(table.keys) for table in self.tables)

    def __repr__(self) -> str:
        return f"NGram(n={self.n}, {self.vocabulary})"
