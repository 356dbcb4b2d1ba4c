"""The chapter's exercises."""

from itertools import repeat

import numpy as np

from unrolled.chapters.seq2seq import equations as eq
from unrolled.data.pronunciations import LETTERS, PHONEMES
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.models.pronouncing import as_batch, as_phonemes, search
from unrolled.models.seq2seq import EncoderDecoder
from unrolled.training import Adam, train

beam_of_two = ByHand(
    "ex-beam-of-two",
    asks={
        "The probability of what greedy decoding writes": value_of(
            eq.three_steps, r"m_1 C_{11} \cdot 0.7"
        ),
        "The probability of what the beam writes": value_of(eq.three_steps, "m_2 C_{23}"),
        "The probability of the leader after the second step": value_of(
            eq.three_steps, "m_1 C_{11}"
        ),
    },
    hint="A hypothesis's probability is the product along its path. At each step, extend both "
    "that you kept, and keep the best two. One that has ended still competes.",
)

summary_every_step = Derive(
    "ex-summary-every-step",
    solution=eq.every_step,
    asks={
        r"\frac{\partial L}{\partial s_0}": (r"\delta_t", "W_h", "W_s"),
        r"\frac{\partial L}{\partial W_s}": (
            r"\delta_t",
            "s_t",
            r"h^{\mathrm{R}}_j",
            r"h^{\mathrm{L}}_j",
        ),
    },
    hint="Write out $a_1$ and $a_2$, and mark every $s_0$ in them. Each use is a route, and so "
    "is each use of $W_s$.",
)


def log_probability(model: EncoderDecoder, word: str, phonemes: str) -> float:
    loss, _ = model.loss(as_batch([(word, phonemes)]))
    return -loss * (len(phonemes.split()) + 1)


def blame(model: EncoderDecoder, word: str, truth: str, width: int) -> str:
    best = search(model, word, width)[-1][0]
    if as_phonemes(best.ids) == truth:
        return "nobody"
    missed = log_probability(model, word, truth) > best.score
    return "search" if missed else "model"


def _unsure_model() -> EncoderDecoder:
    """Each word has three rival sounds, and the likeliest does not start in the likeliest way."""
    entries = [
        *[("tear", "T IY R"), ("tear", "T EH R")] * 3,
        *[("tear", "D EY")] * 4,
        *[("though", "TH AW"), ("though", "TH AH F")] * 3,
        *[("though", "DH OW")] * 4,
        *[("exist", "EH K S IH S T"), ("exist", "EH G Z AY S T")] * 3,
        *[("exist", "IH G Z IH S T")] * 4,
    ]
    model = EncoderDecoder(len(LETTERS), len(PHONEMES), 8, 16, seed=0, dtype=float)
    train(model, repeat(as_batch(entries)), model.loss, Adam(model.parameters(), 0.03), steps=80)
    return model


def _test(log_probability: Function, blame: Function) -> None:
    """Let each answer that a search has scored play the truth in turn."""
    model = _unsure_model()
    for word in ["tear", "though", "exist"]:
        beams = {k: search(model, word, k)[-1][:k] for k in (1, 4)}
        for ids, score in beams[1] + beams[4]:
            truth = as_phonemes(ids)
            yours = log_probability(model, word, truth)
            assert np.isclose(yours, score), (
                f"{word} as {truth} has log p = {score:.3f}, not {yours:.3f}."
            )
            for k, (best, *_) in beams.items():
                right = "search" if score > best.score else "model"
                right = "nobody" if ids == best.ids else right
                assert blame(model, word, truth, k) == right, (
                    f"If {word} were {truth}, width {k} should blame {right}."
                )


search_or_model = Code(
    "ex-search-or-model",
    worked=(log_probability, blame),
    test=_test,
    imports=("from unrolled.models.pronouncing import as_batch, as_phonemes, search",),
    hint=r"The loss is a mean of $-\log p$ over the tokens that the decoder must write. How many "
    "of those are there, counting the one that ends the answer?",
)
