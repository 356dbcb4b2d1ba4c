"""Diagrams for CBOW."""

import numpy as np
from numpy.typing import ArrayLike

from unrolled.figures import Diagram

TEXT = ("and", "we", "will", "keep", "our", "promise", "to")


def bag_of_words() -> Diagram:
    """Four words meet in their mean and predict the fifth."""
    d = Diagram(400, 340)
    mean = d.node(200, 180, r"$\bar{h}$", "state")
    guess = d.box(200, 258, "$p$, over all $V$ words", "own", width=170)
    truth = d.box(200, 320, f"target: {TEXT[3]}", "truth", width=110, height=28)
    for at, (word, x) in enumerate(zip(TEXT, (30, 86, 143, 200, 255, 322, 380), strict=True)):
        if at in (0, 6):
            d.text(x, 46, word, "muted", size=14)
        elif at == 3:
            d.box(x, 46, "?", "truth", width=40, height=28)
        else:
            token = d.box(x, 46, word, "input", width=68 if at == 5 else 46, height=28)
            vector = d.node(x, 108, f"$e_{at - (at > 3)}$", "input", radius=17)
            d.arrow(token, vector)
            d.arrow(vector, mean)
    d.brace((63, 28), (166, 28))
    d.brace((232, 28), (356, 28))
    d.text(114, 9, "$m$ words", "muted", size=14)
    d.text(294, 9, "$m$ words", "muted", size=14)
    d.text(66, 76, "$W$", "weight")
    d.text(232, 186, "mean of $C = 4$", "muted", size=14, anchor="start")
    d.arrow(mean, guess)
    d.text(210, 222, "$W′$, then softmax", "weight", size=14, anchor="start")
    d.arrow(guess, truth, head=False, dashed=True)
    d.text(210, 290, "loss", "muted", size=14, anchor="start")
    return d


def downhill(W_out: ArrayLike, p: ArrayLike) -> Diagram:
    """Output vectors in the plane, the first the target's, and −g drawn from h̄ = 0."""
    columns = np.asarray(W_out, float)
    expected = columns @ np.asarray(p)
    d = Diagram(400, 285)

    def at(point: ArrayLike) -> tuple[float, float]:
        x, y = np.asarray(point, float)
        return 125 + 46 * x, 215 - 46 * y

    d.arrow(at([-2.5, 0]), at([5.7, 0]), color="line", head=False)
    d.arrow(at([0, -1.3]), at([0, 4.5]), color="line", head=False)
    centre = d.node(*at(expected), "", "own", radius=5)
    d.text(centre.x + 10, centre.y - 13, "mean under $p$", "own", size=14, anchor="start")
    words = [
        d.node(*at(column), f"$w′_{i}$", "truth" if i == 1 else "weight", radius=17)
        for i, column in enumerate(columns.T, start=1)
    ]
    for word in words[1:]:
        d.arrow(centre, word, color="line", head=False, dashed=True)
    d.text(words[0].x + 22, words[0].y + 16, "target", "truth", size=14, anchor="start")
    d.arrow(centre, words[0], "$-g$", "gradient", offset=-14, dashed=True)
    origin = d.node(*at([0, 0]), r"$\bar{h}$", "state", radius=15)
    d.arrow(origin, at(columns[:, 0] - expected), "$-g$", "gradient")
    return d
