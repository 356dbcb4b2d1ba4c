"""Measuring how far a gradient reaches."""

import numpy as np

from unrolled.models import reach_at
from unrolled.widgets.question import Choice, Number

norms = np.array([8, 4, 3, 0.6, 1, 0.2])
curve = norms / norms[0]
layers, kernel = 3, 4

QUESTIONS = [
    Number(
        "At distances 0 to 5 the gradient's norms are 8, 4, 3, 0.6, 1 and 0.2. What is the reach "
        "at 1/10?",
        right=reach_at(curve, 0.1) or 0,
        because="A tenth of 8 is 0.8, and 0.6, at distance 3, is the first norm below that.",
        wrong=[
            (np.argmax(curve < 0.1) - 1, "That is the last distance before the curve dips below."),
            (np.argmax(curve < 0.1) + 1, "The last input is at distance 0, so count from 0."),
            (len(curve) - 1, "It is below there too, but the reach is the *first* such distance."),
        ],
        hint="Divide every norm by the one at distance 0.",
    ),
    Number(
        "A causal CNN has 3 layers with a kernel of 4. What is the greatest distance at which an "
        "input can get a gradient?",
        right=layers * (kernel - 1),
        because="A kernel of 4 covers its own position and 3 before it, and 3 layers make 9.",
        wrong=[
            (layers * kernel, "One of a kernel's 4 places is the position itself, which adds 0."),
            (layers * (kernel - 1) + 1, "That is how many inputs it sees. The nearest is at 0."),
            (
                kernel - 1,
                "That is one layer. The next reads outputs that have looked back already.",
            ),
            (kernel**layers, "That counts routes. Many of them end at the same input."),
        ],
        hint="How much further back does each layer see than the one below it?",
    ),
    Choice(
        r"In float32, a gradient's entries are all near $10^{-30}$, and its norm prints as 0. Why?",
        right="The squares inside the norm are too small for float32.",
        because=r"Float32 holds $10^{-30}$, but nothing near $10^{-60}$. The gradient is there.",
        wrong=[
            (
                "The entries themselves are too small for float32 to hold.",
                r"Float32 goes down to about $10^{-45}$.",
            ),
            (
                "The positive and the negative entries cancel in the sum.",
                "A norm adds squares, and no square is negative.",
            ),
        ],
    ),
    Choice(
        "A trained LSTM sends almost no gradient 100 characters back. What does that show?",
        right="Nudging that input would hardly change this loss.",
        because="That is all that a gradient says, and it says it of these weights on this text.",
        wrong=[
            (
                "No LSTM could carry anything across 100 steps.",
                "With a forget bias of 3, an untrained one sends its gradient that far.",
            ),
            (
                "The text holds nothing of use at that distance.",
                "It may hold plenty that this model never learned to use.",
            ),
            (
                "A model with a longer reach would have a lower loss.",
                "Gradient can go to inputs that are no help. Reach does not say which these are.",
            ),
        ],
    ),
    Choice(
        "Why can a transformer's curve level off, when an RNN's goes on falling?",
        right="A far input is as few steps from the loss as a near one.",
        because="Attention reaches any position in one hop, so distance is not an exponent.",
        wrong=[
            (
                "It has many more parameters to carry the gradient with.",
                "The models in chapter 12 are all of about one size.",
            ),
            (
                "Its gates are held open, so each step keeps almost all of it.",
                "That describes an LSTM with a high forget bias. Attention takes no such steps.",
            ),
        ],
    ),
]
