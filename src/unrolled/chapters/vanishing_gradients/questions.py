"""Long products, the bound on them, and clipping."""

import numpy as np

from unrolled.widgets.question import Choice, Number

w, k = 0.2, 5
norm, length = 0.5, 12
G, limit = np.array([6, -8]), 2

QUESTIONS = [
    Number(
        "Each step back multiplies a gradient by 0.2. What is left of a gradient of 1 after five?",
        right=w**k,
        because="Slopes along a path multiply: $0.2^5 = 0.00032$.",
        wrong=[
            (w * k, "That adds the five slopes. Along one path they multiply."),
            (w / k, "That shares one factor among the steps. Each step has its own."),
            (w ** (k - 1), "That is four factors. Five steps have five."),
            ((1 - w) ** k, "Each step keeps a fifth. It does not lose a fifth."),
        ],
        hint="One factor for each step.",
    ),
    Number(
        "Each step back multiplies a gradient by 1.5. How large is a gradient of 1 after 20?",
        right=1.5**20,
        because=r"$1.5^{20} \approx 3325$. A modest factor is enough, if it is repeated.",
        wrong=[
            (1.5 * 20, "That adds the slopes. Along one path they multiply."),
            (1 + 0.5 * 20, "The growth compounds: each step adds half of what is there by then."),
            (1.5**19, "That is 19 factors."),
        ],
        hint="Raise the factor to the number of steps.",
    ),
    Choice(
        "What is a gradient multiplied by at each step back through a tanh RNN?",
        right=r"$W_h^\top \operatorname{diag}(1 - h_t^2)$",
        because="That is the transposed Jacobian: first the slopes of tanh, then the matrix.",
        wrong=[
            (r"$W_h^\top$", "Only with no activation. Every step also goes back through tanh."),
            (
                r"$\operatorname{diag}(1 - h_t^2) W_h^\top$",
                "The order is wrong. The gradient stands on the right, and must meet tanh first.",
            ),
            (
                r"$W_x^\top \operatorname{diag}(1 - h_t^2)$",
                "That leads off to the input. It is used once on a path, and is not repeated.",
            ),
        ],
    ),
    Choice(
        r"A tanh RNN has $\lVert W_h \rVert_2 = 3$. What follows for its long paths?",
        right="They may explode or vanish.",
        because="The norm gives only a ceiling. Saturation can keep the product far below it.",
        wrong=[
            ("They must explode.", "A norm above 1 is needed for that, but it is not enough."),
            (
                "They must vanish, because of tanh.",
                "Near 0 the slope of tanh is 1.",
            ),
            (
                "They stay bounded, because the state does.",
                "A bounded value can have a slope of any size.",
            ),
        ],
    ),
    Number(
        r"A tanh RNN has $\lVert W_h \rVert_2 = 0.5$, and $g_T$ has length 12. What is the most "
        "that its length can be, three steps back?",
        right=length * norm**3,
        because="No slope of tanh is above 1, so each step keeps at most half: $12/8 = 1.5$.",
        wrong=[
            (length * norm, "That is one step. The bound applies again at each."),
            (norm**3, "That is the bound for a gradient of length 1."),
            (length * (norm / 4) ** 3, "The quarter is the sigmoid's. Tanh's slope can be 1."),
        ],
        hint="How much can one step stretch a vector?",
    ),
    Number(
        "The gradient $[6, -8]$ is clipped by norm, with a limit of 2. What does the 6 become?",
        right=G[0] * limit / np.linalg.norm(G),
        because="The norm is 10, so both entries are multiplied by $2/10$.",
        wrong=[
            (limit, "That is clipping by value, which gives $[2, -2]$ and turns the gradient."),
            (G[0] / np.linalg.norm(G), "That makes the norm 1. The limit is 2."),
            (G[0] * limit / np.abs(G).max(), "Divide by the norm, not by the largest entry."),
            (G[0] * limit / np.abs(G).sum(), "The norm is the root of the sum of the squares."),
        ],
        hint="Find the norm, and shrink the whole vector until its norm is the limit.",
    ),
    Choice(
        "An RNN is scored at every step, and its gradient has a healthy norm all through training. "
        "Is it free of vanishing gradients?",
        right="We cannot tell from that.",
        because="The short paths alone give a healthy norm. The long ones may add nothing to it.",
        wrong=[
            (
                "Yes, or the norm would be near zero.",
                "The norm is that of a sum, led by short paths.",
            ),
            (
                "Yes, provided that the gradient is clipped.",
                "Clipping scales all the paths alike, and only ever downward.",
            ),
        ],
    ),
]
