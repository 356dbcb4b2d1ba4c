"""Targets, perplexity, counts, and the size and limits of a window."""

import numpy as np

from unrolled.nn import FeedForwardWindow
from unrolled.widgets.question import Choice, Number

q = np.array([1 / 2, 1 / 32])
loss = -np.log(q).mean()
k, d, H = 4, 3, 10
N, shorter = np.array([5, 2, 1]), 0.22
m = len(N)

QUESTIONS = [
    Choice(
        "A model learns from the sentence `dogs like cats`. Its inputs are `<BOS> dogs like cats`. "
        "What are the targets?",
        right="`dogs like cats <EOS>`",
        because="The target at each position is the token that comes next.",
        wrong=[
            ("`<BOS> dogs like cats`", "A model would learn to copy its input, and no more."),
            ("`<EOS>`", "That is the last target. The other three positions have one each too."),
            ("`like cats <EOS>`", "Four inputs need four targets. `<BOS>` predicts `dogs`."),
        ],
    ),
    Number(
        "A model gives two true tokens the probabilities $1/2$ and $1/32$. What is its perplexity?",
        right=np.exp(loss),
        because="They cost 1 bit and 5 bits. The mean is 3 bits, and $2^3 = 8$.",
        wrong=[
            ((1 / q).mean(), "That is the mean of 2 and 32. Take the mean of the logarithms."),
            (1 / q.mean(), "That averages the probabilities, which hides the bad prediction."),
            (1 / q.prod(), "That uses the sum of the losses. Perplexity uses their mean."),
            (loss / np.log(2), "That is the mean loss in bits. Raise 2 to that power."),
            (loss, "That is the mean loss in nats. The perplexity is its exponential."),
        ],
        hint="Find each loss in bits, and take the mean.",
    ),
    Number(
        "A window has been followed by three different tokens: 5 times, twice and once. What does "
        "Witten–Bell smoothing give to a fourth token, to which the shorter window gives 0.22?",
        right=m * shorter / (N.sum() + m),
        because=r"Three tokens make $m = 3$, so it gets $(0 + 3 \cdot 0.22)/(8 + 3) = 0.06$.",
        wrong=[
            (0, "That is the plain count. The token has a share of the pretended sightings."),
            (shorter, "The shorter window decides alone only if this one was never seen."),
            (m * shorter / N.sum(), "The pretended sightings count in the total too."),
            (shorter / 2, "$m$ is the number of different tokens, 3, and not of sightings, 8."),
        ],
        hint="How many sightings are pretended, and how many are there then in all?",
    ),
    Number(
        "A window model reads $k = 4$ embeddings of $d = 3$ numbers, and has $H = 10$ hidden "
        "units. How many entries has $W_v$, the matrix from its view to those units?",
        right=FeedForwardWindow(d, H, k).W_v.value.size,
        because=r"The view has $4 \cdot 3 = 12$ numbers, and each has a weight to 10 hidden units.",
        wrong=[
            (d * H, "That would do for a sum of embeddings. Here each place has its own weights."),
            (k * d, "That is the length of the view, which is the number of rows of $W_v$."),
            (k * H, "Each token in the window brings $d$ numbers, not one."),
            (k * d * H + H, "That counts the bias too."),
        ],
        hint="How long is the view?",
        key="q-bae9a93cb5dd",
    ),
    Choice(
        "A window of 3 sees `that I like`, and must choose `is` or `are`. The subject, `cat` or "
        "`cats`, stands just before the window. Which change lets it get both sentences right?",
        right="A window of 4.",
        because="Only that brings the subject into the input. Equal views give equal predictions.",
        wrong=[
            ("More hidden units.", "They would all get the same input for the two sentences."),
            ("More training text.", "That gives better odds for each verb, the same for both."),
            ("Longer embeddings.", "The row of `like` is the same whatever came before it."),
        ],
    ),
    Choice(
        "An n-gram table is made to look further back. Its loss on the training text falls, and "
        "its loss on held-out text rises. Why?",
        right="Many long windows were seen once or never.",
        because="A single sighting is memorised, and is a poor guide to new text.",
        wrong=[
            (
                "Distant tokens make the next one harder to predict.",
                "With enough text, a model could ignore them and do no worse than before.",
            ),
            (
                "It needs more updates by gradient descent.",
                "A table makes no such updates. Its counts are exact after one pass.",
            ),
        ],
    ),
]
