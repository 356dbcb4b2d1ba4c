"""Tokens, ids, the lookup and its shapes."""

import numpy as np

from unrolled.data import running_example
from unrolled.widgets.question import Choice, Number

vocabulary, E = running_example()
dogs = vocabulary.id("dogs")
V, d, T = 1000, 50, 20
batch = np.zeros((V, d))[np.zeros((4, 7), int)]

QUESTIONS = [
    Number(
        r"The words `I`, `like`, `cats`, `dogs` and `today` have the table $E = \begin{bmatrix} "
        r"0.2 & -0.1 & 0.7 \\ 0.6 & 0.3 & -0.2 \\ -0.4 & 0.8 & 0.5 \\ -0.3 & 0.9 & 0.4 \\ 0.1 & "
        r"-0.5 & -0.6 \end{bmatrix}$. What is the second number of $xE$ for $x = [0, 0, 0, 1, "
        "0]$?",
        right=(np.eye(5)[dogs] @ E)[1],
        because="The 1 is in place 4, so $xE$ is the row of `dogs`, $[-0.3, 0.9, 0.4]$.",
        wrong=[
            (E[dogs, 2], "That is `E[3, 2]`, the third number. Code counts from 0."),
            (E[dogs + 1, 1], "That is the row with id 4. Place 4, counted from 1, is id 3."),
            (E[dogs - 1, 1], "That is row 3, `cats`. The 1 is in place 4."),
            (E[:, 1].sum(), "That adds the whole column. Four of its entries meet a zero."),
        ],
        hint="Find the place of the 1, and read that row of $E$.",
        key="q-1aa0806c7dd4",
    ),
    Number(
        f"A vocabulary has {V:,} tokens, and an embedding has {d} numbers. A sentence has {T} "
        "tokens. How many numbers does the table $E$ hold?",
        right=V * d,
        because="One row for each token of the vocabulary, whatever the sentence: $V \\times d$.",
        wrong=[
            (T * d, "That is the size of the sentence's embeddings, the rows that were copied."),
            (T * V, "That is the size of the one-hot rows $X$."),
            (T * V * d, "That counts the multiplications in $XE$. All positions share one table."),
        ],
        hint="What does a row of $E$ stand for?",
    ),
    Choice(
        f"Four sentences of 3, 7, 5 and 2 tokens are padded into one batch, with $V = {V}$ and "
        f"$d = {d}$. What is the shape of `E[ids]`?",
        right=f"`{batch.shape}`",
        because="Four sentences, each padded to 7 positions, and 50 numbers at each position.",
        wrong=[
            (f"`{(3 + 7 + 5 + 2, d)}`", "That joins the sentences end to end, with no padding."),
            (f"`{(4, 7, V)}`", "That is the shape of the one-hot rows. The lookup turns V into d."),
            (f"`{(4, 7)}`", "That is the shape of `ids`. Each id is replaced by a whole row."),
            (f"`{(7, 4, d)}`", "In this book the sentence comes first, and then the position."),
        ],
    ),
    Choice(
        "Why do programs compute `E[ids]` and not $XE$?",
        right="It gives the same numbers with far less work.",
        because="The product reads the whole table and multiplies nearly all of it by zero.",
        wrong=[
            (
                "It is a fast approximation that is close enough.",
                "Nothing is approximated. The terms that it skips are exactly zero.",
            ),
            (
                "The product is wrong when a token occurs twice.",
                "A repeat makes two equal rows in $X$, and each picks the same row of $E$.",
            ),
            (
                "The product cannot be differentiated.",
                "It can, and that is the reason to write the lookup as a product on paper.",
            ),
        ],
    ),
    Choice(
        "`cats` has id 2 and `today` has id 4. We swap their ids, and swap their rows of $E$ "
        "too. What happens to the embeddings of `I like cats`?",
        right="They stay the same.",
        because="`cats` has a new id, and finds its old row there. An id is only an address.",
        wrong=[
            ("The third becomes that of `today`.", "It would if we had swapped the ids alone."),
            ("The third doubles, as its id did.", "The id picks a row. It never multiplies it."),
        ],
        key="q-70cd2d0e212c",
    ),
]
