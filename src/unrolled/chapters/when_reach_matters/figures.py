"""The bracket task, and the two ways back through an LSTM."""

from itertools import pairwise

from unrolled.figures import Diagram


def bracket_task(tokens: str = "[cadbb", answer: str = "]") -> Diagram:
    """A bracket, some letters, and one answer at the end."""
    d = Diagram(350, 196)
    states = []
    for t, token in enumerate(tokens):
        x = 32 + 57 * t
        states.append(d.node(x, 88, f"$h_{t + 1}$", "state", radius=17))
        d.arrow(d.box(x, 144, token, "muted" if t else "input", width=32, height=28), states[-1])
    for earlier, later in pairwise(states):
        d.arrow(earlier, later)
    d.arrow(states[-1], d.box(states[-1].x, 28, answer, "truth", width=32, height=28))
    d.text(states[-1].x - 26, 28, "the only answer that is scored", "muted", size=14, anchor="end")
    d.text(203, 180, f"delay: {len(tokens) - 1} random letters", "muted", size=14)
    return d


def two_lanes(route: str) -> Diagram:
    """Three steps of an LSTM's backward pass, with the "cell" path or one route of the "rest"."""
    d = Diagram(350, 180)
    with d.group("cell", "rest"):
        c = [d.node(30 + 112 * t, 56, f"$c_{t + 1}$", "state", radius=18) for t in range(3)]
        h = [d.node(30 + 112 * t, 146, f"$h_{t + 1}$", "state", radius=18) for t in range(3)]
        d.arrow(d.node(326, 146, "$L$", radius=17), h[2], color="gradient")
        d.arrow(h[2], c[2], "$s_3$", "gradient", offset=-16)
        d.arrow(c[1], c[0], "$F_2$", "gradient", offset=-14)
        title = "the cell path" if route == "cell" else "one route of the rest"
        d.text(142, 12, title, "muted", size=14)
    with d.group("cell"):
        d.arrow(c[2], c[1], "$F_3$", "gradient", offset=-14)
    with d.group("rest"):
        d.arrow(c[2], h[1], color="gradient")
        d.arrow(h[1], c[1], "$s_2$", "gradient", offset=-16)
    with d.group("others"):
        d.arrow(h[0], c[0], "$s_1$", "gradient", offset=-16)
        for start, end in [(c[1], h[0]), (h[2], h[1]), (h[1], h[0])]:
            d.arrow(start, end, color="gradient")
    return d.lit(route)
