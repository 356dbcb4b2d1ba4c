"""Attention over three positions, and which states must wait for which."""

from itertools import pairwise

from unrolled.figures import Diagram
from unrolled.figures.shapes import Point, Shape


def attention(*lit: str, backward: bool = False) -> Diagram:
    """The three stages are the groups "scores", "softmax" and "mean". By default all are lit."""
    d = Diagram(350, 316)

    def wire(a: Shape, b: Shape | Point, *via: Point) -> None:
        if backward:
            d.arrow(b, a, color="gradient", via=via[::-1])
        else:
            d.arrow(a, b, via=via)

    with d.group("scores"):
        query = d.node(20, 294, "$q$", "own", radius=17)
    with d.group("softmax"):
        softmax = d.box(162, 192, "softmax", "muted", width=256, height=26)
    with d.group("mean"):
        context = d.node(162, 22, r"$\bar{v}$", "state", radius=18)
        loss = d.node(272, 22, "$L$", radius=17)
        wire(context, loss)
        d.text(217, 9, "$g$" if backward else "", "gradient")

    for j, x in enumerate((54, 162, 270), 1):
        with d.group("scores", "softmax"):
            score = d.node(x, 246, f"$m_{j}$", radius=17)
        with d.group("softmax", "mean"):
            weight = d.node(x, 138, rf"$\alpha_{j}$", "weight", radius=17)
        with d.group("scores"):
            wire(d.node(x + 55, 246, f"$k_{j}$", "input", radius=17), score)
            wire(query, score, (x, query.y))
        with d.group("softmax"):
            entry, leaving = Shape(x, softmax.bottom[1]), Shape(x, softmax.top[1])
            wire(score, entry)
            wire(leaving, weight)
        with d.group("mean"):
            times = d.operator(x, 86, "×")
            wire(weight, times)
            wire(d.node(x + 55, 92, f"$v_{j}$", "state", radius=17), times)
            wire(times, context)
    return d.lit(*lit) if lit else d


def waiting(recurrent: bool, length: int = 5, layers: int = 2) -> Diagram:
    """Each state holds the earliest round in which it can be computed."""
    d = Diagram(330, 76 * layers + 66)
    color = "lstm" if recurrent else "transformer"
    d.text(165, 12, "Recurrence" if recurrent else "Self-attention", color)
    places = [35 + 65 * t for t in range(length)]
    y = d.height - 18
    below = [d.box(x, y, f"$x_{t}$", "input", width=34, height=26) for t, x in enumerate(places, 1)]
    for layer in range(1, layers + 1):
        row = [
            d.node(x, y - 76 * layer, str(layer + t if recurrent else layer), color, radius=14)
            for t, x in enumerate(places)
        ]
        for t, state in enumerate(row):
            d.arrow(below[t], state)
            for earlier in [] if recurrent else below[:t]:
                d.arrow(earlier.top, (state.x - 5, state.bottom[1] + 7), color=color, head=False)
        for earlier, later in pairwise(row if recurrent else []):
            d.arrow(earlier, later, color=color)
        below = row
    return d
