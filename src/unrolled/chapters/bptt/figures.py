"""The unrolled graph, and the ways that a gradient takes back through it."""

from unrolled.figures import Diagram

STEPS = (1, 2, 3)


def _graph(weight: str, *, whole: bool, cut: bool = False) -> Diagram:
    """Three steps. The way down from L_t is the group "loss t", and on to h_{t-1} "back t".

    `weight` labels the arrows between states, with # for the step. Only the `whole` graph has
    the inputs and the first state.
    """
    pitch, first = (108, 136) if whole else (82, 26)
    d = Diagram(first + 2 * pitch + 40, 232 if whole else 210)
    h = {t: d.node(first + (t - 1) * pitch, 116, f"$h_{t}$", "state", radius=19) for t in STEPS}
    if whole:
        h[0] = d.node(first - pitch, 116, "$h_0$", "state", radius=19)
    for t in STEPS:
        loss = d.node(h[t].x, 24, f"$L_{t}$", radius=19)
        d.arrow(h[t], loss)
        if whole:
            d.arrow(d.node(h[t].x, 208, f"$x_{t}$", "input", radius=19), h[t])
        if t - 1 in h:
            with d.group(f"weight {t}"):
                d.arrow(h[t - 1], h[t], weight.replace("#", str(t)), "weight")
        with d.group(f"loss {t}"):
            d.arrow(loss, h[t], f"$g_{t}$", "gradient", bend=14, offset=12, dashed=True)
        if t > 1:
            with d.group(f"back {t}"):
                factor = rf"$J_{t}^\top$" if weight == "$W_h$" else r"$\times w$"
                if cut and t == 3:
                    d.text(h[t].x - pitch / 2, 146, "cut", "gradient", size=14)
                    d.text(h[t].x - pitch / 2, 130, "×", "gradient", size=20)
                else:
                    d.arrow(h[t], h[t - 1], factor, "gradient", bend=22, offset=17, dashed=True)
    return d


def _named(kind: str) -> list[str]:
    return [f"{kind} {t}" for t in STEPS]


def both_ways(cut: bool = False) -> Diagram:
    """The scalar network, with every backward arrow or with the last between states cut."""
    return _graph("$w$", whole=True, cut=cut)


def one_copy(t: int) -> Diagram:
    """A copy of w on each arrow, with copy t and all that comes back to it lit."""
    later = [f"{kind} {s}" for s in STEPS[t - 1 :] for kind in ("loss", "back")]
    return _graph("$w^{(#)}$", whole=True).lit(
        f"weight {t}", *(name for name in later if name != f"back {t}")
    )


def path(loss: int, product: str, *, vectors: bool = False) -> Diagram:
    """The one path from L_loss back to h_1, with its product written underneath."""
    d = _graph("$W_h$" if vectors else "$w$", whole=False)
    d.text(108, 188, product, "gradient", size=16)
    return d.lit("weight 2", "weight 3", f"loss {loss}", *_named("back")[1:loss])


def inside_a_step(*lit: str) -> Diagram:
    """One step, enlarged. Its groups are "loss", "tanh", "later" and "earlier"."""
    d = Diagram(410, 318)
    y = 196
    before = d.node(28, y, "$h_{t-1}$", "state", radius=24)
    a, h = d.node(146, y, "$a_t$", "state"), d.node(264, y, "$h_t$", "state")
    after = d.node(382, y, "$a_{t+1}$", "state", radius=24)
    x = d.node(a.x, y + 96, "$x_t$", "input")
    z, loss = d.node(h.x, y - 86, "$z_t$"), d.node(h.x, y - 172, "$L_t$")
    d.arrow(before, a, "$W_h$", "weight")
    d.arrow(x, a, "$W_x$", "weight", offset=18)
    d.arrow(a, h, r"$\tanh$")
    d.arrow(h, after, "$W_h$", "weight")
    d.arrow(h, z, "$W_y$", "weight", offset=18)
    d.arrow(z, loss)
    for name, start, end, factor, bend, offset in [
        ("loss", loss, z, "$p_t - y_t$", 15, 32),
        ("loss", z, h, r"$W_y^\top$", 15, 20),
        ("tanh", h, a, "$1 - h_t^2$", 22, 15),
        ("later", after, h, r"$W_h^\top$", 22, 15),
        ("earlier", a, before, r"$W_h^\top$", 22, 15),
    ]:
        with d.group(name):
            d.arrow(start, end, factor, "gradient", bend=bend, offset=offset, dashed=True)
    return d.lit(*lit)
