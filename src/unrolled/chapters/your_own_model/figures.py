"""What autograd records, and a batch for teacher forcing."""

from itertools import pairwise

from unrolled.figures import Diagram


def recorded(detached: bool) -> Diagram:
    """Three states and a loss, with the gradient's way back."""
    d = Diagram(330, 112)
    d.text(165, 12, "With detach" if detached else "The whole record")
    names = ["h_1", "h_2", "h_3", "L"]
    nodes = [d.node(27 + 92 * t, 56, f"${n}$", "state", radius=18) for t, n in enumerate(names)]
    for t, (earlier, later) in enumerate(pairwise(nodes)):
        d.arrow(earlier, later, "$w$" if t < 2 else "")
        if t == 2 or not detached:
            d.arrow(later, earlier, color="gradient", bend=26, dashed=True)
    if detached:
        d.text(165, 88, "detach", "gradient")
    return d


def shifted() -> Diagram:
    """One padded row, as inputs and as targets."""
    d, row = Diagram(350, 112), ["c", "a", "t", "s", "pad", "pad"]
    d.text(58, 20, "targets", anchor="end")
    d.text(58, 92, "inputs", anchor="end")
    for t, (fed, wanted) in enumerate(pairwise(row)):
        x, scored = 92 + 56 * t, wanted != "pad"
        below = d.box(x, 92, fed, "muted" if fed == "pad" else "input", width=44, height=28)
        above = d.box(x, 20, wanted, "truth" if scored else "muted", width=44, height=28)
        if scored:
            d.arrow(below, above)
    return d
