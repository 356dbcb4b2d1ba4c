"""A linear recurrence as a chain, and as a tree."""

from itertools import pairwise

from unrolled.figures import Diagram
from unrolled.figures.shapes import Shape


def chain(backward: bool = False) -> Diagram:
    """Four steps. Going back, the same gates carry the gradient the other way."""
    d = Diagram(330, 116)
    state, arriving = (r"\delta", "g") if backward else ("h", "b")
    color = "gradient" if backward else "state"
    states = [d.node(27 + 92 * t, 34, f"${state}_{t + 1}$", color, radius=18) for t in range(4)]
    for t, each in enumerate(states, 1):
        d.arrow(d.node(each.x, 96, f"${arriving}_{t}$", "input", radius=16), each)
    for t, (earlier, later) in enumerate(pairwise(states), 2):
        if backward:
            d.arrow(later, earlier, f"$a_{t}$", color, offset=-12)
        else:
            d.arrow(earlier, later, f"$a_{t}$")
    return d


def doubling(T: int = 8) -> Diagram:
    """Each box names the steps that its pair covers. A finished one starts at step 1."""
    rounds = (T - 1).bit_length()
    d = Diagram(46 * T + 4, 62 * rounds + 30)
    above: list[Shape] = []
    for done in range(rounds + 1):
        row = []
        for t in range(1, T + 1):
            first = max(1, t - 2**done + 1)
            name, color = (
                f"{first}–{t}" if first < t else str(t),
                "state" if first == 1 else "muted",
            )
            row.append(d.box(46 * t - 21, 15 + 62 * done, name, color, width=38, height=24))
        for t, earlier in enumerate(above):
            d.arrow(earlier, row[t], color="line", head=False)
            if (later := t + 2 ** (done - 1)) < T:
                d.arrow(earlier.bottom, (row[later].x - 6, row[later].top[1] - 2))
        above = row
    return d
