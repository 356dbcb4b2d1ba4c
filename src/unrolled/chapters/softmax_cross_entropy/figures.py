"""Diagrams for softmax and cross-entropy."""

from unrolled.figures import Diagram


def routes_to_the_loss() -> Diagram:
    """L = −z_k + log S. The target's logit has two routes to L, and any other has one."""
    d = Diagram(340, 186)
    target = d.node(34, 50, "$z_k$", "truth", radius=20)
    d.text(34, 16, "target", "truth", size=14)
    other = d.node(34, 136, "$z_i$", radius=20)
    d.text(34, 171, "other", size=14)
    total = d.node(186, 136, "$S$", radius=20)
    loss = d.node(310, 50, "$L$", radius=20)
    d.arrow(total, loss, r"$\times 1/S$", "gradient", offset=-24)
    d.arrow(target, loss, r"$\times (-1)$", "gradient")
    d.arrow(target, total, color="gradient")
    d.text(122, 86, r"$\times \exp(z_k)$", "gradient", size=14, anchor="start")
    d.arrow(other, total, r"$\times \exp(z_i)$", "gradient", offset=-16)
    return d
