"""Diagrams of the recurrent network: its shapes, and its three wirings."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from unrolled.figures import Diagram

Wiring = Literal["each", "last", "fed back"]
TOP, MIDDLE, BOTTOM, RADIUS = 50, 124, 198, 18


def cell_weights(W_x: ArrayLike, W_h: ArrayLike, b_h: ArrayLike) -> Diagram:
    """The three parameters of a cell with d = 3 and H = 4, side by side."""
    d = Diagram(340, 172)
    for x, name, values in [
        (58, "$W_x$", W_x),
        (204, "$W_h$", W_h),
        (316, "$b_h$", np.reshape(b_h, (-1, 1))),
    ]:
        grid = d.grid(x, 88, values, "weight", cell=(34, 27), spec="g")
        d.text(x, grid.top[1] - 18, name, "weight", size=16)
        d.text(x, grid.bottom[1] + 16, f"{grid.rows} × {grid.columns}", "muted", size=14)
    return d


def folded(wiring: Wiring) -> Diagram:
    """The network once, with a loop for the state that it hands to its own next step."""
    d = Diagram(170, 224)
    d.text(85, 12, "folded", "muted", size=14)
    x = d.node(85, BOTTOM, "$x_t$", "own" if wiring == "fed back" else "input", radius=RADIUS)
    h = d.node(85, MIDDLE, "$h_t$", "state", radius=RADIUS)
    p = d.node(85, TOP, "$p_T$" if wiring == "last" else "$p_t$", "own", radius=RADIUS)
    d.arrow(x, h, "$W_x$", "weight", offset=18)
    d.arrow(h, p, "$W_y$", "weight", offset=18)
    loop = [(128, MIDDLE - 9), (128, MIDDLE + 9)]
    d.arrow((101, MIDDLE - 9), (101, MIDDLE + 9), color="weight", via=loop)
    d.text(148, MIDDLE, "$W_h$", "weight", size=14)
    if wiring == "fed back":
        d.arrow(p, x, color="own", via=[(28, TOP), (28, BOTTOM)], dashed=True)
    return d


def unrolled(wiring: Wiring) -> Diagram:
    """The same network with one copy for each of three steps."""
    d = Diagram(340, 224)
    d.text(170, 12, "unrolled", "muted", size=14)
    before, output = d.node(22, MIDDLE, "$h_0$", "muted", radius=RADIUS), None
    for t in (1, 2, 3):
        across, drawn = 8 + 102 * t, wiring == "fed back" and t > 1
        x = d.node(across, BOTTOM, f"$x_{t}$", "own" if drawn else "input", radius=RADIUS)
        h = d.node(across, MIDDLE, f"$h_{t}$", "state", radius=RADIUS)
        d.arrow(x, h, "$W_x$", "weight", offset=18)
        d.arrow(before, h, "" if drawn else "$W_h$", "weight")
        if drawn and output:
            turns = [(across - 56, TOP), (across - 56, BOTTOM)]
            d.arrow(output, x, color="own", via=turns, dashed=True)
            d.text(across - 38, MIDDLE - 14, "$W_h$", "weight", size=14)
        if wiring != "last" or t == 3:
            output = d.node(across, TOP, f"$p_{t}$", "own", radius=RADIUS)
            d.arrow(h, output, "$W_y$", "weight", offset=18)
        before = h
    return d
