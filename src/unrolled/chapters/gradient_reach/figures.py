"""The routes from the last loss back to each input, in three kinds of network."""

from itertools import pairwise

from unrolled.figures import Diagram
from unrolled.figures.shapes import Shape

T, PITCH, LEFT = 7, 48, 30


def recurrent_route() -> Diagram:
    """The gradient walks back along the states, and each input takes its share."""
    d = Diagram(350, 206)
    inputs = _inputs(d, 150)
    states = _row(d, 88, "state")
    d.arrow(d.node(states[-1].x, 24, "$L_T$", radius=17), states[-1], color="gradient")
    for earlier, later in pairwise(states):
        d.arrow(later, earlier, color="gradient")
        d.text((earlier.x + later.x) / 2, 66, r"$J^\top$", "gradient", size=14)
    for state, x in zip(states, inputs, strict=True):
        d.arrow(state, x, color="gradient")
    d.text(14, 24, "one factor for each step back", "muted", size=14, anchor="start")
    return d


def convolution_cone(layers: int = 2, kernel: int = 3) -> Diagram:
    """Which units the last output depends on."""
    d = Diagram(350, 62 * layers + 100)
    rows = [_inputs(d, 44 + 62 * layers, seen=layers * (kernel - 1) + 1)]
    for layer in range(1, layers + 1):
        seen = (layers - layer) * (kernel - 1) + 1
        rows.append(_row(d, 44 + 62 * (layers - layer), "cnn", seen))
        for t in range(T - seen, T):
            for below in rows[-2][max(0, t - kernel + 1) : t + 1]:
                d.arrow(below, rows[-1][t], color="cnn")
    d.text(
        14, 12, f"{layers} layers, each reading {kernel} places", "muted", size=14, anchor="start"
    )
    return d.lit("seen")


def attention_fan() -> Diagram:
    """Every input is one arrow from the last output."""
    d = Diagram(350, 206)
    inputs = _inputs(d, 150)
    output = d.node(inputs[T // 2].x, 50, "$h$", "transformer", radius=19)
    for t, x in enumerate(inputs, 1):
        d.text(x.x, 124, rf"$\times\alpha_{t}$", "transformer", size=14)
        d.arrow((x.x, 112), output, color="transformer")
    d.text(output.x, 14, "a weighted mean, for the last position", "muted", size=14)
    return d


def _row(d: Diagram, y: float, color: str, seen: int = T) -> list[Shape]:
    nodes = []
    for t in range(T):
        with d.group("seen" if t >= T - seen else "unseen"):
            nodes.append(d.node(LEFT + PITCH * t, y, "", color, radius=11))
    return nodes


def _inputs(d: Diagram, y: float, seen: int = T) -> list[Shape]:
    boxes = []
    for t in range(T):
        with d.group("seen" if t >= T - seen else "unseen"):
            boxes.append(d.box(LEFT + PITCH * t, y, f"$x_{t + 1}$", "input", width=34, height=26))
        d.text(LEFT + PITCH * t, y + 26, str(T - 1 - t), "muted", size=14)
    d.text(LEFT + PITCH * (T - 1) / 2, y + 45, "distance", "muted", size=14)
    return boxes
