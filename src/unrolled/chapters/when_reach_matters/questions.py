"""When reach matters, and how a control tells two causes apart."""

import numpy as np

from unrolled.models.cell_path import share
from unrolled.widgets.question import Choice, Number

m = 9
f = m / (m + 1)
cell, rest = np.array([4, 3]), np.array([-3, -1])
whole = cell + rest
lengths = np.linalg.norm([cell, rest, whole], axis=1)

QUESTIONS = [
    Number(
        r"Chrono initialisation gives a unit the forget bias $\log 9$. What is its memory time?",
        right=round(1 / (1 - f)),
        because=r"The gate is $f = 9/10$, and $1/(1 - f) = 1 + 9$.",
        wrong=[
            (m, r"That is $\exp(b_f)$. The memory time is one more."),
            (f, "That is the gate: the share that one step keeps."),
            (np.log(m), "That is the bias. The memory time grows with its exponential."),
        ],
        hint="Find $f$ first.",
    ),
    Number(
        "The cell path brings the gradient $[4, 3]$ to an input, and the rest brings $[-3, -1]$. "
        "What is the cell path's share?",
        right=float(share(cell, whole)),
        because="The whole is $[1, 2]$. Its dot product with $[4, 3]$ is 10, and with itself 5. A "
        "share can exceed 1, when the rest pulls the other way.",
        wrong=[
            (
                lengths[0] / lengths[2],
                "That is a ratio of lengths, and such ratios do not add to 1.",
            ),
            (
                lengths[0] / lengths[:2].sum(),
                "The parts partly cancel, so their lengths do not add.",
            ),
            (float(share(rest, whole)), "That is the share of the rest."),
        ],
        hint="Add the two parts first.",
    ),
    Choice(
        "The gradient at an LSTM's distant input has two parts: the cell path, and the rest. "
        "What becomes of them if you set every entry of $W_h$ to zero?",
        right="The rest is zero, and the cell path is the whole.",
        because="Every route of the rest goes from some step to the $h$ before it, through $W_h$.",
        wrong=[
            (
                "Both are zero, because no step can reach the one before it.",
                r"The product $f_t \odot c_{t-1}$ still joins the steps, and it uses no $W_h$.",
            ),
            (
                "The cell path is zero, and the rest is the whole.",
                "The forget gates still have their inputs and biases, so they are not zero.",
            ),
        ],
        key="q-b8eba07de1af",
    ),
    Choice(
        "Why is truncation a useful control for the effect of a high forget bias?",
        right="It shortens the reach and leaves the forward pass alone.",
        because="At the same weights, every state and gate is the same. Only the gradient differs.",
        wrong=[
            (
                "It empties the cell at each cut, so that the cell cannot saturate.",
                "The state crosses each cut. Only the gradient stops there.",
            ),
            (
                "It lowers the forget gate to the value that bias 0 would give.",
                "No gate changes. The backward pass is stopped from outside.",
            ),
        ],
    ),
    Choice(
        "A network learns to close a bracket 40 steps back, though its gradient is cut after 4 "
        "steps. What must be true?",
        right="The forward pass carried the bracket to the last steps.",
        because="The last steps can learn to read whatever reaches them, however it got there.",
        wrong=[
            (
                "Some gradient leaked past the cut to the bracket's own step.",
                "The gradient there is exactly zero. Shared weights change that step all the same.",
            ),
            (
                "It worked out the bracket from the last four letters that it read.",
                "The letters are drawn without regard to the bracket, and say nothing about it.",
            ),
        ],
    ),
]
