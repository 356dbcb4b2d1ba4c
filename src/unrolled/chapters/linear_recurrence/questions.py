"""Joining steps, and what a linear recurrence can and cannot do."""

from unrolled.widgets.question import Choice, Number

(a_1, b_1), (a_2, b_2) = (0.5, 6), (0.2, 1)
T = 1024

QUESTIONS = [
    Number(
        "A step $(a, b)$ turns the state $h$ into $a h + b$. The step $(0.5, 6)$ is followed by "
        "the step $(0.2, 1)$. What is the $b$ of the one step that does both?",
        right=a_2 * b_1 + b_2,
        because="The later gate acts on the earlier $b$: a fifth of 6, and then 1 more.",
        wrong=[
            (a_1 * b_2 + b_1, "That does the second step first."),
            (b_1 + b_2, "The earlier $b$ must pass the later gate."),
            (a_1 * a_2, "That is the new $a$."),
        ],
        hint="Start from a state of 0, and take both steps.",
        key="q-577160bc3bfc",
    ),
    Number(
        "How many rounds does a scan by a tree need for 1,024 steps?",
        right=(T - 1).bit_length(),
        because="Each round doubles the steps that a pair covers, and $2^{10}$ is 1,024.",
        wrong=[(T - 1, "That is the loop."), (T // 2, "Every round doubles, not only the first.")],
        hint="How many steps does a pair cover after three rounds?",
        key="q-d004f625537c",
    ),
    Choice(
        "Why can the GRU of chapter 11 not be found by a scan?",
        right="Its gates read the old state, so they are not known in advance.",
        because="The tree must have every $a_t$ and $b_t$ before it starts.",
        wrong=[
            ("Its gates change from step to step.", "So do the minGRU's."),
            ("A sigmoid is not linear.", "The minGRU has one too, but only on the input."),
        ],
    ),
    Choice(
        r"At one token, a Mamba layer chooses a very large step size $\Delta$. What does it do?",
        right="It forgets its state, and takes in this token.",
        because=r"It keeps $\exp(-\Delta)$, which is near 0. A small step ignores the token.",
        wrong=[
            ("It keeps its state, and passes over this token.", "That is a step size near 0."),
            ("Its state explodes.", "The share that it keeps lies between 0 and 1."),
        ],
    ),
    Choice(
        "Does a linear recurrence cure the vanishing gradient?",
        right="No. The gradient is still multiplied by a gate at every step.",
        because="But the factors are in plain view, and gates below 1 cannot make it explode.",
        wrong=[
            ("Yes, since there is no tanh.", "With every gate at 0.5 it halves at each step."),
            ("Yes, since the tree is shallow.", "The tree finds the same numbers as the loop."),
        ],
    ),
]
