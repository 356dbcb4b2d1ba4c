"""Diagrams for the gradient of an embedding lookup, e = x E."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from unrolled.figures import Diagram

WORDS = ("I", "like", "cats", "dogs", "today")


def column_times_row(x: ArrayLike, g: ArrayLike, words: Sequence[str] = WORDS) -> Diagram:
    """∂L/∂E = xᵀ g as a column, a row and the grid of their products."""
    x, g = np.ravel(x), np.ravel(g)
    if len(x) != len(words):
        raise ValueError(f"x has {len(x)} entries, but there are {len(words)} words.")
    cell, used = (34, 28), np.flatnonzero(x).tolist()
    wide, tall = cell[0] * len(g), cell[1] * len(x)
    d = Diagram(2 * wide + 166, tall + 70)
    y = 38 + tall / 2

    column = d.grid(72, y, x[:, None], "input", cell=cell, highlight=used, row_labels=words)
    d.text(106, y, "×", "muted", size=18)
    row = d.grid(123 + wide / 2, y, g, "gradient", cell=cell)
    d.text(row.right[0] + 18, y, "=", "muted", size=18)
    x_product = row.right[0] + 36 + wide / 2
    product = d.grid(x_product, y, np.outer(x, g), "gradient", cell=cell, highlight=used)

    for grid, name, color in [
        (column, r"$x^\top$", "input"),
        (row, "$g$", "gradient"),
        (product, r"$\partial L/\partial E$", "gradient"),
    ]:
        d.text(grid.x, grid.top[1] - 19, name, color, size=16)
        d.text(grid.x, grid.bottom[1] + 16, f"{grid.rows} × {grid.columns}", "muted", size=14)
    return d


def nudge_path(i: int = 3, j: int = 2, words: Sequence[str] = WORDS, size: int = 3) -> Diagram:
    """The one path from the entry E_ij, through e_j, to L. Here i and j count from 1."""
    if not (1 <= i <= len(words) and 1 <= j <= size):
        raise ValueError(f"E is {len(words)}×{size}, so it has no entry ({i}, {j}).")
    cell = (42, 30)
    wide, tall = cell[0] * size, max(cell[1] * len(words), 52 * size)
    d = Diagram(wide + 282, tall + 76)
    y, columns = 8 + tall / 2, range(1, size + 1)

    names = [[f"$E_{{{r}{c}}}$" for c in columns] for r in range(1, len(words) + 1)]
    at = (i - 1, j - 1)
    E = d.grid(52 + wide / 2, y, names, "weight", cell=cell, highlight=[at], row_labels=words)
    d.outline(E.cell(*at), "weight")
    x_outputs = E.right[0] + 80
    loss = d.node(x_outputs + 100, y, "$L$", radius=19)

    for c in columns:
        with d.group("path" if c == j else "others"):
            height = y + 52 * (c - (size + 1) / 2)
            output = d.node(x_outputs, height, f"$e_{{{c}}}$", "input", radius=19)
            if c == j:
                d.arrow(E.row(i - 1).right, output, rf"$\times x_{{{i}}}$", "ink")
                d.arrow(output, loss, rf"$\times g_{{{j}}}$", "gradient")
            else:
                d.arrow(output, loss)

    for x, cause, amount in [
        (E.x, f"nudge $E_{{{i}{j}}}$ by", r"$\varepsilon$"),
        (x_outputs, f"$e_{{{j}}}$ moves by", rf"$x_{{{i}}}\varepsilon$"),
        (loss.x, "$L$ moves by", rf"$g_{{{j}}}x_{{{i}}}\varepsilon$"),
    ]:
        d.text(x, tall + 32, cause, "muted", size=13.5)
        d.text(x, tall + 55, amount, size=17)
    return d.lit("path")
