"""The chapter's exercises."""

import numpy as np

from unrolled.chapters.teacher_forcing import equations as eq
from unrolled.data.transcription import echo
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.models.feedback import FeedbackModel
from unrolled.nn import Ids
from unrolled.training import Adam, train

dogs_purr = ByHand(
    "ex-dogs-purr",
    asks={
        "The loss with teacher forcing": value_of(eq.wrong_row, r"-\log m_2 - \log C_{21}"),
        "The loss of the whole sentence": value_of(eq.wrong_row, r"-\log Q_{21}"),
        "The loss when fed the likeliest first word": value_of(
            eq.wrong_row, r"-\log m_2 - \log C_{11}"
        ),
    },
    hint="A first word's probability is the sum of its row. For the second word, divide by the "
    "sum of the row of whichever word was fed.",
)

soft_feedback = Derive(
    "ex-soft-feedback",
    solution=eq.soft_feedback,
    asks={
        r"\frac{\partial a_t}{\partial h_{t-1}}": (
            r"W_{\mathrm{fed}}",
            "W_y",
            "p_t",
            r"y^{\mathrm{fed}}_t",
            "z_t",
            "h_t",
            "b_y",
        )
    },
    hint="List the quantities that lie between $h_{t-1}$ and $a_t$, and write one Jacobian for "
    "each link. Mind which step each belongs to.",
)


def learn_echo(bits: Ids) -> Ids:
    """Train an output-only network. Return its free-running answers."""

    def with_state(seed: int) -> tuple[Ids, Ids]:
        bits, answers = echo(64, 20, seed)
        return bits, 2 * answers + bits

    model = FeedbackModel(tokens=4, hidden=32, wiring="output", seed=0)
    adam = Adam(model.parameters(), 0.01)
    train(model, map(with_state, range(200)), model.loss, adam, steps=200)
    return model.free_run(bits) // 2


def _test(learn_echo: Function) -> None:
    bits, answers = echo(2000, 20, seed=1000)
    wrong = np.mean(learn_echo(bits) != answers)
    assert wrong < 0.001, f"{wrong:.1%} of the answers are wrong."


echo_state = Code(
    "ex-echo-state",
    worked=learn_echo,
    test=_test,
    imports=(
        "from unrolled.data.transcription import echo",
        "from unrolled.models.feedback import FeedbackModel",
        "from unrolled.training import Adam, train",
    ),
    hint="Only the token that a step writes reaches the next step. What must the next step "
    "know, and how many bits can one of four tokens hold?",
)
