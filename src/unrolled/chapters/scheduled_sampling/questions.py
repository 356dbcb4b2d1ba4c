"""The coin, the schedules, and what scheduled sampling converges to."""

from unrolled.training.sampling import exponential
from unrolled.widgets.question import Choice, Number

p, tosses = 0.2, 3
chance, given_first, overall = 0.3, 0.9, 0.4

QUESTIONS = [
    Choice(
        "In scheduled sampling, a model is fed its own output, and that output was wrong. What "
        "is the next step's target?",
        right="The true next token, as always.",
        because="Wrong token in, right token out: that is the lesson in recovering.",
        wrong=[
            (
                "The token that would follow the model's output.",
                "That would teach it to carry on from a mistake, which it does already.",
            ),
            (
                "There is none, since that step is left out of the loss.",
                "Those steps are the only ones that can teach recovery, so they must count.",
            ),
        ],
        key="q-20d216204f02",
    ),
    Number(
        r"Scheduled sampling feeds a model its own token with probability $\lambda = 0.2$. A "
        "sequence is fed three tokens. What is the probability that some are true tokens and "
        "some are the model's own?",
        right=1 - p**tosses - (1 - p) ** tosses,
        because="Take away all own and all truth: $1 - 0.008 - 0.512 = 0.48$.",
        wrong=[
            (0, "That would be one coin for the whole sequence. Each token has its own."),
            (1 - (1 - p) ** tosses, "That still counts the sequences with three own tokens."),
            (1 - p**tosses, "That still counts the sequences with three true tokens."),
            (p, "That is the probability for one coin."),
        ],
        hint="Only two of the eight outcomes are not mixed.",
        key="q-0c06b2c46129",
    ),
    Number(
        r"A paper feeds the truth with probability $\varepsilon = 0.99^n$ after $n$ updates. What "
        r"is this book's $\lambda$ for scheduled sampling after 100 updates?",
        right=exponential(100, 0.99),
        because=r"$\lambda = 1 - \varepsilon = 1 - 0.366 = 0.634$.",
        wrong=[
            (
                0.99**100,
                r"That is $\varepsilon$. Our $\lambda$ is the probability of the model's own.",
            ),
            (1, r"That takes away $0.01$ at each update. The schedule multiplies by $0.99$."),
        ],
        hint=r"Find $\varepsilon$ first. Which side of the coin does it stand for?",
        key="q-7115c850cbad",
    ),
    Number(
        "In the data, `York` has probability 0.9 after `New`, and 0.4 overall. A model is trained "
        r"on sampled outputs with $\lambda = 0.3$. What probability does it learn for `York` "
        "after `New`?",
        right=(1 - chance) * given_first + chance * overall,
        because="$(0.7)(0.9) + (0.3)(0.4) = 0.75$.",
        wrong=[
            (given_first, r"That is the truth, which only $\lambda = 0$ learns."),
            (chance * given_first + (1 - chance) * overall, "The weights are swapped."),
            ((1 - chance) * given_first, "After a sampled `New`, the target can still be `York`."),
            (overall, r"That is what it learns at $\lambda = 1$."),
        ],
        hint="Mix what follows a true `New` with what follows a word that says nothing.",
    ),
    Choice(
        "Which of these reduces exposure bias?",
        right="Feeding the model some of its own outputs in training.",
        because="It then meets its mistakes while there is still a loss to correct what follows.",
        wrong=[
            (
                "Training by teacher forcing for longer, until the loss stops falling.",
                "That perfects it for a truthful feed, in which it never meets its mistakes.",
            ),
            (
                "Feeding the true tokens when the model is scored on held-out data.",
                "That hides the gap. In use there are no true tokens to feed.",
            ),
        ],
    ),
]
