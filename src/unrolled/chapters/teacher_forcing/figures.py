"""Diagrams of a network that is fed the token before."""

from collections.abc import Sequence

from unrolled.figures import Diagram

PITCH = 104


def wiring(own: Sequence[bool], hidden: bool = False, title: str = "") -> Diagram:
    """One step more than there are coins. Where `own` is true the output is fed, not the target."""
    steps = len(own) + 1
    d = Diagram(PITCH * steps - 20, 272)
    d.text(d.width / 2, 12, title, size=15)
    columns = []
    for t in range(1, steps + 1):
        x = 42 + PITCH * (t - 1)
        target = d.node(x, 52, f"$y_{{{t}}}$", "truth", radius=18)
        output = d.node(x, 116, rf"$\hat{{y}}_{{{t}}}$", "own", radius=18)
        state = d.node(x, 182, f"$h_{{{t}}}$", "state", radius=18)
        d.arrow(d.node(x, 248, f"$x_{{{t}}}$", "input", radius=18), state)
        d.arrow(state, output)
        d.arrow(output, target, dashed=True, head=False)
        columns.append((target, output, state))
    for t, is_own in enumerate(own):
        (target, output, state), following = columns[t], columns[t + 1][2]
        source, color = (output, "own") if is_own else (target, "truth")
        d.arrow(source, following, r"$W_{\mathrm{fed}}$", color)
        if hidden:
            d.arrow(state, following, "$W_h$", "state", offset=-14)
    return d
