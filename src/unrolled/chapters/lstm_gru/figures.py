"""The LSTM and the GRU. Each is drawn once, with arrows that run forward or backward.

The groups that `lit` takes are named after the gates, with "line" for the direct path, "tanh" for
the way from c to h, "next" for the way on from c, "wire" for the old state and the input, and
"read" for all that reads them. The LSTM's "detour" goes from c to c by way of the old h.
"""

from collections.abc import Sequence

from unrolled.figures import Diagram
from unrolled.figures.shapes import Point, Shape

TOP, GATES, BOTTOM = 34, 186, 244  # the heights of the direct path, the layers and the input wire


class Cell(Diagram):
    """A diagram whose wires, all given in the forward direction, can be turned round."""

    def __init__(self, backward: bool) -> None:
        super().__init__(390, 312)
        self.backward = backward

    def wire(
        self, start: Shape | Point, end: Shape | Point, *via: Point, color: str = "muted"
    ) -> None:
        """Only a wire that ends at a shape has a head: a bare point is a junction."""
        route: Sequence[Point] = via
        if self.backward:
            start, end, route, color = end, start, via[::-1], "gradient"
        head = isinstance(end, Shape)
        self.arrow(start, end, color=color, via=route, dashed=self.backward, head=head)

    def layer(self, x: float, function: str, letter: str, value: str) -> Shape:
        """A matrix and its squashing function, with its value above or its δ below."""
        box = self.box(x, GATES, function, "weight", width=46, height=30)
        self.text(x + 6, GATES - 29, f"${value}_t$", anchor="start")
        if self.backward:
            delta = rf"$\delta^{{\mathrm{{{letter}}}}}_t$"
            self.text(x + 6, GATES + 31, delta, "gradient", anchor="start")
        return box


def lstm(*lit: str, backward: bool = False) -> Diagram:
    """The LSTM, faded but for the groups `lit`, or whole if there are none."""
    d = Cell(backward)
    with d.group("line", "forget", "detour"):
        c_prev, keep = d.node(24, TOP, "$c_{t-1}$", "state"), d.operator(92, TOP, "⊙")
    with d.group("line", "forget"):
        d.wire(c_prev, keep, color="state")
    with d.group("line", "input", "forget", "detour"):
        plus = d.operator(208, TOP, "+")
    with d.group("line", "forget", "detour"):
        d.wire(keep, plus, color="state")
    with d.group("line", "tanh", "input", "forget", "detour"):
        c = d.node(312, TOP, "$c_t$", "state")
    with d.group("line", "input", "forget", "detour"):
        d.wire(plus, c, color="state")
    with d.group("line", "next"):
        d.wire(c, Shape(388, TOP), color="state")

    with d.group("forget", "read", "detour"):
        f = d.layer(92, r"$\sigma$", "f", "f")
        d.wire((92, BOTTOM), f)
    with d.group("forget", "detour"):
        d.wire(f, keep)
        d.text(84, 110, "forget", "muted", size=13, anchor="end")
    with d.group("input", "read", "detour"):
        i, candidate = (
            d.layer(150, r"$\sigma$", "i", "i"),
            d.layer(208, r"$\tanh$", "c", r"\tilde{c}"),
        )
        d.wire((150, BOTTOM), i)
        d.wire((208, BOTTOM), candidate)
    with d.group("input", "detour"):
        write = d.operator(208, 110, "⊙")
        d.wire(i, write, (150, 110))
        d.wire(candidate, write)
        d.wire(write, plus)
        d.text(168, 96, "input", "muted", size=13)

    with d.group("output", "tanh"):
        show, h = d.operator(312, 132, "⊙"), d.node(312, BOTTOM, "$h_t$", "state")
        d.wire(show, h, color="state")
        d.wire(h, Shape(388, BOTTOM), color="state")
    with d.group("tanh"):
        squash = d.box(312, 88, r"$\tanh$", "muted", width=46, height=22)
        d.wire(c, squash, color="state")
        d.wire(squash, show, color="state")
    with d.group("output", "read"):
        o = d.layer(264, r"$\sigma$", "o", "o")
        d.wire((208, BOTTOM), o, (264, BOTTOM))
    with d.group("output"):
        d.wire(o, show, (264, 132))
        d.text(268, 118, "output", "muted", size=13)

    with d.group("read", "wire", "detour"):
        h_prev = d.node(24, BOTTOM, "$h_{t-1}$", "state")
        d.wire(h_prev, (208, BOTTOM))
    with d.group("read", "wire"):
        d.wire(d.node(70, 290, "$x_t$", "input", radius=18), (70, BOTTOM))
    if "detour" in lit:  # the way out of the step before
        squash = d.box(24, 88, r"$\tanh$", "muted", width=46, height=22)
        show = d.operator(24, 150, "⊙")
        for start, end in [(c_prev, squash), (squash, show), (show, h_prev)]:
            d.wire(start, end, color="state")
        d.text(39, 150, "$o_{t-1}$", anchor="start")
    return d.lit(*lit) if lit else d


def gru(*lit: str, backward: bool = False) -> Diagram:
    """The GRU, laid out like the LSTM."""
    d = Cell(backward)
    with d.group("line", "update", "reset", "read"):
        h_prev = d.node(24, TOP, "$h_{t-1}$", "state")
    with d.group("line", "update"):
        keep, plus = d.operator(104, TOP, "⊙"), d.operator(296, TOP, "+")
        d.wire(h_prev, keep, color="state")
        d.wire(keep, plus, color="state")
        d.wire(plus, d.node(366, TOP, "$h_t$", "state"), color="state")

    with d.group("update", "read"):
        u = d.layer(104, r"$\sigma$", "u", "u")
        d.wire((104, BOTTOM), u)
    with d.group("update"):
        rest = d.box(104, 78, "$1 - u_t$", "muted", width=58, height=24)
        write = d.operator(296, 104, "⊙")
        d.wire(u, rest)
        d.wire(rest, keep)
        d.wire((104, 104), write)
        d.wire(write, plus)
        d.text(210, 91, "update", "muted", size=13)
    with d.group("update", "reset", "read"):
        candidate = d.layer(296, r"$\tanh$", "c", r"\tilde{h}")
    with d.group("update"):
        d.wire(candidate, write)

    with d.group("reset", "read"):
        r, masked = d.layer(176, r"$\sigma$", "r", "r"), d.operator(176, 132, "⊙")
        d.wire((104, BOTTOM), r, (176, BOTTOM))
        d.wire(h_prev, masked, (24, 132))
        d.wire(masked, candidate, (240, 132), (240, GATES))
        d.text(246, 150, "$m_t$", anchor="start")
    with d.group("reset"):
        d.wire(r, masked)
        d.text(210, 120, "reset", "muted", size=13)

    with d.group("read", "wire"):
        x = d.node(70, 290, "$x_t$", "input", radius=18)
        d.wire(h_prev, (104, BOTTOM), (24, BOTTOM))
        d.wire(x, (70, BOTTOM))
    with d.group("read", "input"):
        d.wire(x, candidate, (296, 290))
    return d.lit(*lit) if lit else d
