"""What the book takes for granted: matrix products and the one-variable chain rule."""

import numpy as np

from unrolled.widgets.question import Choice, Number

W = np.array([[1, 2], [3, 4]])
v = np.array([2, -1])
x = 0.5
inner = 3 * x - 2

QUESTIONS = [
    Choice(
        r"`A` has shape $2 \times 3$ and `B` has shape $3 \times 4$. What shape has `A @ B`?",
        right=r"$2 \times 4$",
        because="Each entry pairs one of the 2 rows of `A` with one of the 4 columns of `B`.",
        wrong=[
            (r"$3 \times 3$", "The two threes must agree, but they are summed over and vanish."),
            (r"$4 \times 2$", r"That is the shape of the transpose, $B^\top A^\top$."),
            ("It has none", "A row of `A` and a column of `B` both hold 3 numbers, so they pair."),
        ],
    ),
    Number(
        r"Let $W = \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}$ and $v = [2, -1]^\top$. "
        r"What is the first entry of $W^\top v$?",
        right=(W.T @ v)[0],
        because=r"The first row of $W^\top$ is the first column of $W$: "
        r"$1 \cdot 2 + 3 \cdot (-1) = -1$.",
        wrong=[
            ((W @ v)[0], "That is the first entry of $W v$. Transpose $W$ first."),
            ((W.T @ abs(v))[0], "The second entry of $v$ is negative."),
        ],
        hint=r"Write out $W^\top$, then multiply its first row by $v$, entry by entry, and add.",
    ),
    Number(
        r"Let $y = (3x - 2)^3$. What is $\frac{dy}{dx}$ at $x = 0.5$?",
        right=3 * inner**2 * 3,
        because=r"With $u = 3x - 2 = -0.5$, the chain rule gives $3u^2 \cdot 3 = 2.25$.",
        wrong=[
            (3 * inner**2, "That is the outer derivative alone. The inside has a slope too."),
            (inner**3, "That is $y$ itself, not its slope."),
        ],
        hint="Call the inside $u$. Multiply the slope of $u^3$ by the slope of $u$.",
    ),
]
