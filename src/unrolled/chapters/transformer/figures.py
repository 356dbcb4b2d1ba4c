"""Self-attention as matrices, and the two places for a layer norm."""

from unrolled.figures import Diagram
from unrolled.figures.shapes import Shape


def matrices(*lit: str, backward: bool = False) -> Diagram:
    """The stages are the groups "roles", "scores", "softmax" and "mean". By default all are lit."""
    d = Diagram(290, 300)

    def wire(a: Shape, b: Shape, label: str = "", offset: float = 16) -> None:
        if backward:
            d.arrow(b, a, label, "gradient", offset=-offset)
        else:
            d.arrow(a, b, label, offset=offset)

    def box(x: float, y: float, name: str, color: str, *groups: str) -> Shape:
        with d.group(*groups):
            return d.box(x, y, f"${name}$", color, width=40, height=30)

    X, out = box(145, 282, "X", "input", "roles"), box(145, 20, "O", "state", "mean")
    Q, K = (
        box(45, 212, "Q", "own", "roles", "scores"),
        box(145, 212, "K", "input", "roles", "scores"),
    )
    V = box(245, 212, "V", "state", "roles", "mean")
    S, P = (
        box(95, 150, "S", "ink", "scores", "softmax"),
        box(95, 80, "P", "weight", "softmax", "mean"),
    )
    with d.group("roles"):
        wire(X, Q, "$W_Q$")
        wire(X, K, "$W_K$", -17)
        wire(X, V, "$W_V$", -16)
    with d.group("scores"):
        wire(Q, S)
        wire(K, S)
    with d.group("softmax"):
        wire(S, P, "softmax", 34)
    with d.group("mean"):
        wire(P, out)
        wire(V, out)
        wire(out, d.node(245, 20, "$L$", radius=17), "$G$" if backward else "", 11)
    return d.lit(*lit) if lit else d


def stream(norm_first: bool) -> Diagram:
    """One residual connection, with the way round the layer in the gradient's colour."""
    d = Diagram(340, 128)
    d.text(170, 12, "Pre-norm" if norm_first else "Post-norm")
    x, y = d.node(20, 50, "$x$", "state", radius=16), d.node(320, 50, "$y$", "state", radius=16)
    plus = d.operator(262 if norm_first else 190, 50, "+")
    layer = d.box(196 if norm_first else 120, 106, "layer", "weight", width=56, height=28)
    norm = d.box(*((112, 106) if norm_first else (252, 50)), "norm", "muted", width=56, height=28)
    d.arrow(x, plus, color="gradient")
    d.arrow(Shape(58, 50), norm if norm_first else layer, via=[(58, 106)])
    d.arrow(layer, plus, via=[(plus.x, 106)])
    if norm_first:
        d.arrow(norm, layer)
    else:
        d.arrow(plus, norm, color="gradient")
    d.arrow(plus if norm_first else norm, y, color="gradient")
    return d
