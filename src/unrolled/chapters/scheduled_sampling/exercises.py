"""The chapter's exercises."""

from typing import NoReturn

import numpy as np

from unrolled.chapters.scheduled_sampling import equations as eq
from unrolled.data.transcription import noisy_count
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.exercises.expect import expect
from unrolled.models.feedback import FeedbackModel
from unrolled.nn import Array, Ids
from unrolled.training.sampling import coins

purring_dogs = ByHand(
    "ex-purring-dogs",
    asks={
        r"The probability at $\lambda = 0$": value_of(eq.nonsense, "m_2 c_{2,1}"),
        r"The probability at $\lambda = 1$": value_of(eq.nonsense, r"m_2 \bar{c}_1"),
    },
    hint=r"Both networks get the first word right. At $\lambda = 1$, does the word that is fed say "
    "anything about the true second word?",
)

schedule_middle = Derive(
    "ex-schedule-middle",
    solution=eq.halfway,
    asks={"n": ("k",)},
    hint="Set the schedule equal to $1/2$. When is a fraction $a/(a + b)$ one half?",
)


def what_is_fed(model: FeedbackModel, heard: Ids, truth: Ids, own: Array) -> Ids:
    """heard and truth are (B, T). own and the result are (B, T - 1).

    Where own is true, feed on the model's likeliest digit.
    """
    fed = truth[:, :-1].copy()
    for t in range(fed.shape[1]):
        z, _ = model(heard[:, : t + 1], fed[:, :t])
        fed[:, t] = np.where(own[:, t], z[:, t].argmax(axis=-1), fed[:, t])
    return fed


def _in_one_pass(model: FeedbackModel, heard: Ids, truth: Ids, own: Array) -> Ids:
    """The outputs are those of teacher forcing."""
    z, _ = model(heard, truth[:, :-1])
    return np.where(own, z.argmax(axis=-1)[:, :-1], truth[:, :-1])


class _WithoutRun(FeedbackModel):
    def run(self, *_: object, **__: object) -> NoReturn:
        raise AssertionError("Find the fed tokens yourself, without model.run.")


def _test(what_is_fed: Function) -> None:
    heard, truth = noisy_count(200, 8, seed=0)
    for wiring in ("output", "hidden"):
        model = _WithoutRun(10, 32, wiring, seed=0, dtype=float)
        for p in [0, 0.5, 1]:
            own, targets = coins((200, 7), p, seed=0), truth.copy()
            fed = what_is_fed(model, heard, targets, own)
            assert (targets == truth).all(), "You changed the targets."
            _, right = FeedbackModel.run(model, heard, truth, own)
            expect(f"With p = {p} and wiring={wiring!r}, what is fed", fed, right)


coin_without_memory = Code(
    "ex-coin-without-memory",
    worked=what_is_fed,
    test=_test,
    wrong=_in_one_pass,
    hint="Start from a copy of the true tokens. Which fed token can you settle without knowing "
    "any of the others, and which one after that?",
)
