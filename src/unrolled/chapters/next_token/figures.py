"""Diagrams for next-token prediction."""

from unrolled.data import running_example
from unrolled.figures import Diagram
from unrolled.figures.shapes import Shape


def shifted() -> Diagram:
    """One sentence twice: as the inputs and, moved along by one, as the targets."""
    tokens = ["<BOS>", "I", "like", "cats", "today", "<EOS>"]
    d = Diagram(392, 124)
    d.text(2, 24, "input", "input", size=14, anchor="start")
    d.text(2, 100, "target", "truth", size=14, anchor="start")
    for t in range(len(tokens) - 1):
        x = 84 + 68 * t
        d.arrow(
            d.box(x, 24, tokens[t], "input", width=64),
            d.box(x, 100, tokens[t + 1], "truth", width=64),
        )
    return d


def window_model() -> Diagram:
    """A window of two over `I like cats`, from the words up to the logits."""
    _, E = running_example()
    d = Diagram(380, 286)
    view = d.grid(226, 180, E[1:3].ravel(), "input", cell=(40, 28), spec=".1f")
    d.text(view.left[0] - 10, view.y, "view $v_3$", "input", size=14, anchor="end")
    hidden = d.box(226, 104, "$h_3$", "state", width=120)
    logits = d.box(226, 28, "$z_3$", "own", width=150)
    d.text(hidden.left[0] - 10, hidden.y, "$H$ numbers", "muted", size=14, anchor="end")
    d.text(logits.left[0] - 10, logits.y, "$V$ logits", "muted", size=14, anchor="end")
    d.arrow(view.top, hidden, r"$W_v$, then $\tanh$", "weight", offset=-56)
    d.arrow(hidden, logits, "$W_y$", "weight", offset=-20)
    for column, word in [(1, "like"), (4, "cats")]:
        middle = view.cell(0, column)
        d.outline(Shape(middle.x, middle.y, 120, 28), "input")
        d.arrow(d.box(middle.x, 256, word, "input"), middle.bottom, "$E$", "weight", offset=-14)
    d.box(46, 256, "I", "line")
    d.text(46, 226, "out of view", "muted", size=14)
    return d
