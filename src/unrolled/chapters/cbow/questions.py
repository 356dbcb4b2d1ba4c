"""CBOW's gradients, negative sampling and cosine similarity."""

import numpy as np

from unrolled.widgets.question import Number

slope, C, repeats = 12, 6, 2
columns, p = np.array([2, 6]), np.array([0.25, 0.75])
a, b = np.array([3, 4]), np.array([8, 6])
V, K = 10_000, 5
words, bag = 5, ["like", "cats", "like", "today"]
inputs = len(set(bag))

QUESTIONS = [
    Number(
        r"A bag has six positions, and `the` fills two of them. The first entry of $g$, the "
        r"gradient of the mean, is 12. What is that entry for the row of `the`?",
        right=slope * repeats / C,
        because="Each position gets $12/6 = 2$, and the row was read at two of them.",
        wrong=[
            (slope / C, "That is one position's share. The row gets the sum of both."),
            (slope * repeats, "That drops the $1/C$. A nudge to one vector moves the mean less."),
            (slope, "That is the slope for the mean, of which this word is only a part."),
            (slope * repeats / (C - 1), "$C$ counts positions, not different words."),
        ],
        hint="Find what one position gets, then count the positions.",
    ),
    Number(
        r"Let $d = 1$. Two words have the output vectors 2 and 6, and $p = [0.25, 0.75]$. The "
        r"target is the first. What is $g$, the slope of the loss against $\bar{h}$?",
        right=columns @ (p - [1, 0]),
        because=r"The mean under $p$ is 5, and $g = 5 - 2$. So an update lowers $\bar{h}$.",
        wrong=[
            (columns @ ([1, 0] - p), "That is $-g$, the way downhill."),
            (columns @ p, "That is the mean under $p$. Take away the target's vector."),
            (columns[0], "That is the target's vector. The other word has a route too."),
            (columns[0] * (p[0] - 1), "That is the route through the target's logit alone."),
        ],
        hint="Multiply each output vector by its entry of $p - y$, and add.",
    ),
    Number(
        "CBOW has a vocabulary of five words, and so ten vectors in all. In `like cats I like "
        "today`, hide `I` and take $m = 2$ words on each side. How many vectors move in one "
        "update of plain descent, with the full softmax?",
        right=inputs + words,
        because="All five output vectors, and the input vectors of `like`, `cats` and `today`.",
        wrong=[
            (inputs, "Those are the input vectors. The output vectors get a gradient too."),
            (
                inputs + 1,
                "Not only the target's output vector moves: every logit is in the softmax.",
            ),
            (words, "Those are the output vectors. The words in the bag get a gradient too."),
            (
                len(bag) + words,
                "`like` has one row, however often it is read, and `I` is not read.",
            ),
            (2 * words, "A row of $W$ gets a gradient only if its word is in the bag."),
        ],
        hint="Count the rows of $W$ that were read, and then the columns of $W'$.",
        key="q-9597e91032c4",
    ),
    Number(
        "With $V = 10000$ words and $K = 5$ noise words, at most how many output vectors get a "
        "gradient from one example under negative sampling?",
        right=K + 1,
        because="The target's and those of the five noise words. No other logit is computed.",
        wrong=[
            (K, "The target has a logit too."),
            (V, "That is the full softmax, whose total needs every logit."),
            (1, "With nothing pushed down, the model could say yes to every word."),
        ],
        hint="Count the logits in the loss.",
    ),
    Number(
        "What is the cosine similarity of $[3, 4]$ and $[8, 6]$?",
        right=a @ b / (np.linalg.norm(a) * np.linalg.norm(b)),
        because="The dot product is 48, and the lengths are 5 and 10.",
        wrong=[
            (a @ b, "That is the dot product. Divide by both lengths."),
            (a @ b / (a @ a * (b @ b)), "A length is the square root of the sum of squares."),
            (a @ b / np.linalg.norm(a), "Divide by the second vector's length as well."),
        ],
        hint="A cosine lies between $-1$ and 1.",
    ),
]
