"""Beam search, over any model that gives the next token's probabilities."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from unrolled import _require as require
from unrolled.nn import Array

Prefix: TypeAlias = tuple[int, ...]


class Hypothesis(NamedTuple):
    """The start of an output, or a whole one, and the log of its probability."""

    ids: Prefix
    score: float


def beam_search(
    predict: Callable[[list[Prefix]], Array], end: int, width: int, limit: int
) -> list[list[Hypothesis]]:
    """The candidates of each step, best first. The first `width` of each were kept.

    `predict` takes n prefixes and gives log p (n, V) of the token after each. The search
    stops when all that it keeps have reached the token `end`, or after `limit` steps.
    Its answer is `tree[-1][0]`. Width 1 is greedy decoding.
    """
    require.counts(width=width, limit=limit)
    require.counts(0, end=end)
    beam, tree = [Hypothesis((), 0.0)], []
    for _ in range(limit):
        growing = [each for each in beam if end not in each.ids]
        if not growing:
            break
        candidates = [each for each in beam if end in each.ids]  # finished, but competing
        log_p = predict([each.ids for each in growing])
        for (ids, score), row in zip(growing, log_p.tolist(), strict=True):
            candidates += [Hypothesis((*ids, i), score + x) for i, x in enumerate(row)]
        candidates.sort(key=lambda each: -each.score)
        tree.append(candidates)
        beam = candidates[:width]
    return tree
