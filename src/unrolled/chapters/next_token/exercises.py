"""The chapter's exercises."""

import numpy as np

from unrolled.chapters.next_token import equations as eq
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.exercises.expect import expect
from unrolled.models import NGram
from unrolled.nn import Array, Ids

one_surprise = ByHand(
    "ex-one-surprise",
    asks={
        "The loss in bits": value_of(eq.one_surprise, r"\mathrm{bits}"),
        "The perplexity": value_of(eq.one_surprise, r"\mathrm{PPL}"),
    },
    hint="A probability of $1/2^n$ costs $n$ bits, and the loss is a mean over the tokens.",
)

two_windows = Derive(
    "ex-two-windows",
    solution=eq.two_windows,
    asks={r"\frac{\partial L}{\partial e_{t,j}}": (r"\delta_t", "W_v")},
    hint="Write out the views $v_t$ and $v_{t+1}$. At which place of each does entry $j$ of "
    "$e_t$ stand?",
)


def bigram_loss(ids: Ids, new: Ids, V: int) -> float:
    """Count the pairs in ids. Return the mean loss on new. Ids are below V."""

    def smooth(N: Array, shorter: Array | float) -> Array:
        m = (N > 0).sum(axis=-1, keepdims=True)
        return (N + m * shorter) / (N.sum(axis=-1, keepdims=True) + m)

    N = np.zeros((V, V))
    np.add.at(N, (ids[:-1], ids[1:]), 1)
    p = smooth(N, smooth(np.bincount(ids, minlength=V), 1 / V))
    return -np.log(p[new[:-1], new[1:]]).mean()


def _test(bigram_loss: Function) -> None:
    # Long, so that fair ways of counting the single characters agree, as they do on the speeches.
    seen = "the cats like the dogs and the dogs chase the cats in the garden. " * 3000
    unseen = "the dogs like the garden and the cats hide."
    table = NGram(seen)
    ids, new = table.vocabulary.encode(seen), table.vocabulary.encode(unseen)
    loss = bigram_loss(ids, new, len(table.vocabulary))
    expect("The loss on a new sentence", loss, table.evaluate(unseen), within=1e-5)


bigram_table = Code(
    "ex-bigram-table",
    worked=bigram_loss,
    test=_test,
    hint="Let row $a$ count what follows character $a$. Smoothing a row takes its total, how "
    "many of its entries are not zero, and the prediction from no context.",
)
