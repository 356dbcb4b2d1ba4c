"""The recurrent network's forward pass, its size, and decoding."""

from unrolled.nn import RNN
from unrolled.widgets.question import Choice, Number

first, second = 4, 1
d, H = 10, 20
p = [0.5, 0.3, 0.15, 0.05]

QUESTIONS = [
    Number(
        r"With $h_t = 2 x_t + 0.5 h_{t-1}$ and $h_0 = 0$, read $[4, 1]$. What is $h_2$?",
        right=2 * second + 0.5 * (2 * first),
        because=r"$h_1 = 8$, and $h_2 = 2 \cdot 1 + 0.5 \cdot 8 = 6$.",
        wrong=[
            (2 * first + 0.5 * (2 * second), "That reads the 1 first."),
            (2 * second + 0.5 * first, "The 0.5 multiplies the old state, 8, not the old input."),
            (2 * second + 2 * first, "The old state is halved before it is added."),
            (2 * second, "That starts again from zero. The second step starts from $h_1$."),
        ],
        hint="Find $h_1$ first.",
    ),
    Number(
        "An Elman cell has $d = 10$ and $H = 20$, and reads 50 tokens. How many parameters do "
        "$W_x$, $W_h$ and $b_h$ hold between them?",
        right=RNN(d, H).count_parameters(),
        because=r"$20 \cdot 10 + 20 \cdot 20 + 20 = 620$, however many tokens it reads.",
        wrong=[
            (50 * (H * d + H * H + H), "All 50 steps use the same weights. Count them once."),
            (H * d + H * H, "That leaves out the 20 entries of $b_h$."),
            (H * d + H + H, r"$W_h$ joins every old entry to every new one: it is $H \times H$."),
            (H * d + H * H + 2 * H, "Some libraries keep two bias vectors. Our cell has one."),
        ],
        hint="Each matrix has $H$ rows, and one column for each entry of what it multiplies.",
    ),
    Choice(
        "What can a state do that a window of 8 tokens cannot?",
        right="Let a token from 100 steps back change the prediction.",
        because="There is a route from every earlier token, though training may not use it.",
        wrong=[
            (
                "Tell `dog bites man` from `man bites dog`.",
                "A window can too: each place in it has weights of its own.",
            ),
            (
                "Keep an exact copy of every token that it has read.",
                "It has $H$ numbers of limited precision, however long the text. It is a summary.",
            ),
            (
                "Compute all the positions of a text at the same time.",
                "It is the window that can. A state has to wait for the one before it.",
            ),
        ],
    ),
    Choice(
        r"Every entry of $h_t$ lies between $-1$ and $1$. What follows about "
        r"$\partial h_{50} / \partial h_0$?",
        right="It may still be huge, or tiny.",
        because=r"With $h_t = \tanh(2 h_{t-1})$ it is $2^{50}$ from 0, and almost nothing from 1.",
        wrong=[
            (
                "It lies between $-1$ and $1$ too.",
                "A curve can stay in a narrow band and still be very steep somewhere.",
            ),
            (
                "It shrinks, since the slope of tanh is at most 1.",
                "Each step also multiplies by the weight, which can more than make up for that.",
            ),
        ],
    ),
    Number(
        "A model gives four tokens the probabilities $[0.5, 0.3, 0.15, 0.05]$. With top-$k$ "
        "sampling at $k = 2$, how likely is the second token to be drawn?",
        right=p[1] / (p[0] + p[1]),
        because="The two that are kept must add up to 1 again: $0.3 / 0.8 = 0.375$.",
        wrong=[
            (p[1], "The dropped tokens held 0.2, which has to go somewhere."),
            (1 / 2, "The two are not drawn evenly. They keep their ratio of 5 to 3."),
            (p[1] + (p[2] + p[3]) / 2, "The dropped 0.2 is shared in proportion, not in halves."),
        ],
        hint="Keep the two largest, and divide by their sum.",
    ),
]
