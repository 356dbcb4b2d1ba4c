"""The book's ideas in PyTorch, and finding a fault."""

import numpy as np

from unrolled.widgets.question import Choice, Number

V, bias = 1000, 1

QUESTIONS = [
    Number(
        "Your vocabulary has 1,000 tokens. About what should the first loss be, in nats?",
        right=float(np.log(V)),
        tolerance=0.05,
        because=r"An untrained model gives each token about 1/1,000, and the loss is $\log 1000$.",
        wrong=[
            (np.log2(V), "That is in bits. PyTorch uses the natural logarithm."),
            (V, "That is the perplexity."),
        ],
        hint="What probability does a blind guess give the target?",
    ),
    Number(
        "In PyTorch's LSTM, you fill the forget block of both `bias_ih_l0` and `bias_hh_l0` with "
        "1. What is the forget bias $b_f$?",
        right=2 * bias,
        because="PyTorch adds its two bias vectors.",
        wrong=[(bias, "There are two vectors, and the gate gets both.")],
        hint="How many biases does the gate's pre-activation have?",
        key="q-a78273a4d267",
    ),
    Choice(
        "What does `state.detach()` change?",
        right="The backward pass stops there, and the forward pass is the same.",
        because="It gives the same numbers with no record of how they were made.",
        wrong=[
            ("The model forgets what it has read.", "The numbers are kept. Zeros would do that."),
            ("The cell's weights stop learning.", "Every step after the cut still teaches them."),
        ],
    ),
    Choice(
        "A character model's training loss falls to 0.1 within a minute, and its samples are "
        "rubbish. What do you check first?",
        right="Whether a position can see its own target.",
        because="Text is not that predictable. Look at the shift, and then at the mask.",
        wrong=[
            ("Whether its gradient vanishes.", "That would keep the loss high."),
            ("Whether the rate is too high.", "The optimiser is doing well, at the wrong task."),
        ],
    ),
    Choice(
        "A reach curve is 1 at distance 0, and exactly 0 from distance 1 on. What is the likeliest "
        "cause?",
        right="The state is detached at every step, or the batch and time axes are swapped.",
        because="A vanishing gradient falls by a rate. Only a missing route gives 0 at once.",
        wrong=[
            (
                "The forget bias is so low that the cell keeps almost nothing at each step.",
                "That makes it small, step by step, but not 0.",
            ),
            ("The embedding is not being trained.", "Its output gets a gradient all the same."),
        ],
    ),
]
