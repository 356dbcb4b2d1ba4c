"""The chapter's practice problems."""

import numpy as np
from numpy.typing import ArrayLike

from unrolled.exercises import Dice, NewNumbers, NewStructure, maybe


def _table(dice: Dice) -> dict[str, ArrayLike]:
    m, n, k, _ = dice.shuffled(0, 1, 2, 3)
    one_hot, share = np.eye(4), dice.pick(0.2, 0.25, 0.5, 0.6, 0.8, 2, -1)
    return {
        "E": dice.matrix(4, 2, 9) / 10,
        "X": one_hot[[k, m, dice.pick(k, n)]],
        "x": share * one_hot[m] + (1 - share) * one_hot[n],
        "m": m + 1,
        "n": n + 1,
    }


rows = NewNumbers(
    label="lookup-rows",
    title="Rows from a table",
    numbers=_table,
    rules="",
    question="""
    The table is $E = «E»$, and a sentence of three tokens is $X = «X»$. Find $X E$. Then find $x E$
    for the row $x = «x»$, which is not one-hot.
    """,
    steps=r"""
    ? X E = «X E»  % each row of $X$ picks its own row of $E$
    ? x E = x_{«m»} \, E_{«m»,:} + x_{«n»} \, E_{«n»,:}  % the other entries of $x$ are 0
      = («x_{«m»}») «E_{«m»,:}» + («x_{«n»}») «E_{«n»,:}»
      = «x E»
    """,
    hint="Entry $i$ of a row says how much of row $i$ of $E$ to take.",
)

no_product = NewStructure(
    label="lookup-no-product",
    title="A lookup with no one-hot",
    choices=[
        [
            {"x": r"[0,\ 0,\ 1,\ 0]", "rows": "E_{3,:}"},
            {"x": r"[0.5,\ 0,\ 0,\ 0.5]", "rows": "(E_{1,:} + E_{4,:}) / 2"},
            {"x": r"[0,\ 1,\ -1,\ 0]", "rows": "(E_{2,:} - E_{3,:})"},
            {"x": r"[1,\ 2,\ 0,\ 0]", "rows": "(E_{1,:} + 2 E_{2,:})"},
        ],
        maybe(scale=r"s \,"),
        [
            {"z": "# W"},
            {"z": "# W + b"},
            {"z": r"# E^\top"},
            {"z": "# + # W"},
        ],
        maybe(place="+ p"),
    ],
    rules="""
    x = «x»
    e = «scale» x E «place»
    z = «z e»
    """,
    shapes={"E": "4×d", "W": "d×d", "p": "1×d", "b": "1×d", "s": "1"},
    barred=("x", "e"),
    question="Write $e$ and $z$ with rows of the table. Row 2 is written `E_{2,:}`.",
    steps=r"""
    ? e = «scale» «rows» «place»  % entry $i$ of $x$ multiplies row $i$
    ? z = «z \big(«scale» «rows» «place»\big)»  % put the rows in place of $e$
    """,
    hint="The product $x E$ is a sum of the rows of $E$, and most of its terms are zero.",
)
