"""Attention, its gradient, and what it changed."""

import numpy as np

from unrolled.widgets.question import Choice, Number

exponentials, v, g = np.array([1, 3, 4]), np.array([8, 16, -4]), 2
alpha = exponentials / exponentials.sum()
context = alpha @ v
short, long = 100, 400

QUESTIONS = [
    Number(
        r"Three positions have the scores $\log 1$, $\log 3$ and $\log 4$, and the values 8, 16 "
        r"and $-4$. What is the context $\bar{v}$?",
        right=context,
        because="The weights are $1/8$, $3/8$ and $4/8$, so the context is $1 + 6 - 2 = 5$.",
        wrong=[
            (exponentials @ v, "Divide the exponentials by their total, so that they sum to 1."),
            (v.mean(), "That is the plain mean. Each value counts by its weight."),
            (v[alpha.argmax()], "That is the best match alone. The others still get a share."),
            (np.log(exponentials) @ v, "Those are the scores. The softmax makes weights of them."),
        ],
        hint="Turn the scores into weights first.",
    ),
    Number(
        "Three positions have the attention weights $1/8$, $3/8$ and $4/8$, and the values 8, 16 "
        r"and $-4$. The gradient $g = 2$ comes back to the context $\bar{v}$. What is $\delta_2$, "
        "the slope of the loss against the second score?",
        right=alpha[1] * g * (v[1] - context),
        because=r"$\alpha_2 (g v_2 - g \bar{v}) = (3/8)(32 - 10) = 8.25$.",
        wrong=[
            (alpha[1] * g * v[1], r"What this weight gains, the others lose: subtract $g\bar{v}$."),
            (
                alpha[1] * (1 - alpha[1]) * g * v[1],
                r"That is the route through $\alpha_2$ alone. The score moves all three weights.",
            ),
            (g * v[1], "That is the slope for the weight. Go on through the softmax."),
            (g * (v[1] - context), r"The factor $\alpha_2$ is missing."),
            (alpha[1] * g, "That is the slope for the value $v_2$."),
        ],
        hint="Compare the second value with the context.",
        key="q-8b7e043b4768",
    ),
    Choice(
        "One position holds just the value that the loss needs, but its attention weight is "
        "0.0001. What does the next update do to its score?",
        right="It pushes the score up, but very gently.",
        because=r"Its price is below the mixture's, so $\delta_j$ is negative. But $\delta_j$ has "
        r"the factor $\alpha_j$, which is tiny.",
        wrong=[
            (
                "It pushes the score up hard, since the loss has so much to gain.",
                r"That is so of $p - y$. Here no logarithm cancels the factor $\alpha_j$.",
            ),
            (
                "It pushes the score down, since the weights compete.",
                "They do, and a value that would serve better than the mixture wins.",
            ),
            (
                "Nothing at all, since only the best match gets a gradient.",
                "Every weight is above 0, so every score has a route to the loss.",
            ),
        ],
    ),
    Choice(
        "A bigger state also eases the bottleneck. Why did attention beat bigger networks?",
        right="Its memory grows with the input, and each position has a short path to the loss.",
        because="A bigger state is still one fixed size, costs weights as $H^2$, and leaves the "
        "path through the steps as long as it was.",
        wrong=[
            (
                "It adds many more weights than a bigger state would, so it can learn more.",
                "Scoring by a dot product and taking a mean need no weights at all.",
            ),
            (
                "It makes the Jacobians of the encoder equal to 1, so that no gradient vanishes.",
                "The encoder's steps are as they were. Attention adds a path that goes round them.",
            ),
            (
                "It lets the recurrent encoder compute all of its states at the same time.",
                "Each state still waits for the last. Only dropping the recurrence ends that.",
            ),
        ],
    ),
    Number(
        f"Every position of a sequence scores every position. The sequence grows from {short} "
        f"tokens to {long}. By what factor does the number of scores grow?",
        right=long**2 // short**2,
        because="There are four times as many queries, and each meets four times as many keys.",
        wrong=[
            (long // short, "That is how a recurrent layer's work grows. Count the pairs."),
            (1, "That is the number of rounds. The work inside a round does grow."),
            (2 * long // short, "The two factors multiply: every query meets every key."),
        ],
        hint="There is one score for each pair of a query and a key.",
    ),
    Choice(
        "When can a transformer compute all the positions of a text at once?",
        right="In teacher-forced training, but not while it writes.",
        because="In training every input is known beforehand. In writing, each input is the token "
        "that the last step drew.",
        wrong=[
            (
                "Always, since it has no state to pass from step to step.",
                "It cannot read a token that it has not yet drawn.",
            ),
            (
                "Never, since each position reads the earlier ones.",
                "It reads them in the layer below, which is already finished.",
            ),
        ],
    ),
]
