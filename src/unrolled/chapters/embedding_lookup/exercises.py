"""The chapter's exercises."""

import numpy as np

from unrolled.chapters.embedding_lookup import equations as eq
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.exercises.expect import expect
from unrolled.nn import Array, Ids

today_cats_today = ByHand(
    "ex-today-cats-today",
    asks={
        "The ids": lambda: value_of(eq.today_cats_today, "X")().argmax(axis=1),
        "$X$": value_of(eq.today_cats_today, "X"),
        "$X E$": value_of(eq.today_cats_today, "X E"),
    },
    hint="Ids count from 0, and $X$ has one row for each word of the sentence. Which row of $E$ "
    "does a row of $X$ pick?",
)

mixture = Derive(
    "ex-mixture-of-rows",
    solution=eq.mixture,
    asks={"x E": ("x", "E")},
    hint="Write out one entry, $(xE)_j$, as a sum. What stays the same in each term as $j$ runs "
    "along the row?",
)


def one_hot(ids: Ids, V: int) -> Array:
    """(B, T) -> (B, T, V)"""
    return (ids[..., None] == np.arange(V)).astype(float)


def _test(one_hot: Function) -> None:
    rng = np.random.default_rng(0)
    ids, E = rng.integers(5, size=(2, 4)), rng.normal(size=(5, 3))
    X = one_hot(ids, 5)
    assert X.shape == (2, 4, 5), f"The shape is {X.shape}, not (2, 4, 5)."
    expect("The one-hot rows times a table, X @ E,", X @ E, E[ids])


one_hot_batch = Code(
    "ex-one-hot-batch",
    worked=one_hot,
    test=_test,
    hint="Make the row for one id first, by comparing it with every id there is. What shape "
    "must the batch have for NumPy to do that to each of its ids?",
)
