"""Seeded right and wrong answers for the checker.

Each problem is a backward pass written once, with a switch for each slip that it has room for.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from unrolled import check_equal, check_gradient
from unrolled.checks import Forward, check_formula

RIGHT, UNEXPLAINED = "right", "unexplained"
FACTORS = [2, 3, 4, 32, sp.Rational(1, 2), sp.Rational(1, 5), sp.Rational(2, 3), 1 / sp.log(2)]


class Answer(NamedTuple):
    slip: str
    check: Callable[[], Any]
    factor: Any = None


def lookup(rng, dtype):
    V, d = rng.integers(3, 6), rng.integers(2, 5)
    ids, weights = rng.integers(V, size=V + 2), rng.normal(size=(V + 2, d)).astype(dtype)

    def backward(E, slip):
        G, gradient = weights * np.cos(E.astype(dtype)[ids]), np.zeros(E.shape, dtype)
        if slip == "repeat":
            gradient[ids] += G
        else:
            np.add.at(gradient, ids, G)
        return gradient, {"upstream": G, "inputs": ids}

    def loss(E):
        return (weights * np.sin(E.astype(dtype)[ids])).sum()

    return loss, rng.normal(size=(V, d)), backward, ["repeat"]


def activation(rng):
    if rng.random() < 0.5:
        return np.tanh, lambda h: 1 - h**2
    return lambda a: 1 / (1 + np.exp(-a)), lambda h: h * (1 - h)


def dense(rng, dtype):
    m, n = rng.integers(2, 5, size=2)
    x, g = rng.normal(size=(4, n)).astype(dtype), rng.normal(size=(4, m)).astype(dtype)
    squash, slope = activation(rng)

    def backward(W, slip):
        h = squash(x @ W.T.astype(dtype))
        delta = g if slip == "slope" else g * slope(h)
        return delta.T @ x, {"upstream": delta, "inputs": x, "activations": h}

    def loss(W):
        return (g * squash(x @ W.T.astype(dtype))).sum()

    return loss, rng.normal(size=(m, n)), backward, ["slope"]


def recurrent(rng, dtype):
    H, T = rng.integers(2, 4), rng.integers(3, 6)
    x, g = rng.normal(size=(2, T, H)).astype(dtype)
    h_0, (squash, slope) = rng.normal(size=H).astype(dtype), activation(rng)

    def states(W):
        h = [h_0]
        for x_t in x:
            h.append(squash(W.astype(dtype) @ h[-1] + x_t))
        return np.array(h)

    def backward(W, slip):
        h, delta = states(W), np.zeros((T + 1, H), dtype)
        for t in reversed(range(T)):
            delta[t] = (g[t] + W.T @ delta[t + 1]) * (1 if slip == "slope" else slope(h[t + 1]))
        delta, before = delta[:T], h[1:] if slip == "index" else h[:-1]
        gradient = np.outer(delta[-1], before[-1]) if slip == "sum" else delta.T @ before
        return gradient, {"upstream": delta, "inputs": h, "activations": h[1:]}

    slips = ["slope", "index", "sum"]
    return lambda W: (g * states(W)[1:]).sum(), rng.normal(size=(H, H)), backward, slips


def arrays(seed: int, hints: bool = True) -> Iterator[Answer]:
    """A third compute in float32. A third scale x by up to 10^±12, and f by up to 10^±20."""
    rng = np.random.default_rng(seed)
    for k, problem in enumerate((lookup, dense, recurrent)):
        variety = (seed + k) % 3
        loss, x, backward, inner = problem(rng, np.float32 if variety == 1 else np.float64)
        wide, tall = 10.0 ** (rng.uniform(-1, 1, 2) * [12, 20] * (variety == 2))
        right, given = backward(x, RIGHT)

        def f(x, loss=loss, wide=wide, tall=tall):
            return float(loss(x / wide)) * tall

        def answer(slip, gradient, given=given, factor=None, f=f, x=x * wide, k=tall / wide):
            given = {**given, "upstream": given["upstream"].astype(float) * k} if hints else {}
            check = partial(check_gradient, f, x, gradient.astype(float) * k, **given)
            return Answer(slip, check, factor)

        factor, one_off = FACTORS[rng.integers(len(FACTORS))], right.copy()
        one_off.flat[rng.integers(right.size)] += rng.uniform(0.02, 0.5) * np.abs(right).max()
        yield answer(RIGHT, right)
        yield answer(RIGHT, right.astype(np.float32))
        level = f(x * wide)
        flat = partial(check_gradient, lambda y, f=f, at=level: (f(y) - at) ** 2, x * wide)
        yield Answer(RIGHT, partial(flat, np.zeros_like(x)))  # at its minimum
        yield answer("sign", -right)
        yield answer("factor", right * float(factor), factor=factor)
        yield answer("transpose", right.T)
        yield answer("shape", right.ravel())
        yield answer(UNEXPLAINED, one_off)
        yield answer(UNEXPLAINED, right * rng.uniform(0.5, 1.5, right.shape))
        for slip in inner:
            wrong, used = backward(x, slip)
            yield answer(slip, wrong, used)
            yield answer(UNEXPLAINED, wrong + one_off - right, used)  # the slip, and more


def symbols(seed: int) -> Iterator[Answer]:
    rng = np.random.default_rng(seed)
    T = int(rng.integers(2, 5))
    delta, h = ([sp.Matrix(sp.symbols(f"{s}_{t}[:2]")) for t in range(T + 1)] for s in "dh")
    a, w, x = sp.symbols("a w x")
    scale = sp.Integer(10) ** int(rng.choice([-30, 0, 0, 30]))
    squash = [sp.tanh, lambda a: 1 / (1 + sp.exp(-a))][seed % 2]
    inside = int(rng.integers(1, 4)) * w * x + a
    ids, G = [0, 1, 2, int(rng.integers(3))], sp.Matrix(4, 2, sp.symbols("p q r s t u v z"))
    last = sp.Matrix([G[max(t for t in range(4) if ids[t] == i), :] for i in range(3)])

    def total(lag):
        return sum((delta[t] * h[t - lag].T for t in range(1, T + 1)), sp.zeros(2))

    problems = [
        (total(1), {"index": total(0), "sum": delta[T] * h[T - 1].T}),
        (
            sp.Matrix([squash(inside).diff(s) for s in (w, x, a)]),
            {"slope": sp.Matrix([inside.diff(s) for s in (w, x, a)])},
        ),
        (sp.Matrix(3, 4, lambda i, t: int(ids[t] == i)) * G, {"repeat": last}),
    ]
    for right, inner in problems:

        def answer(slip, mine, factor=None, right=right):
            return Answer(slip, partial(check_equal, scale * mine, scale * right), factor)

        factor, extra = FACTORS[rng.integers(len(FACTORS))], sp.zeros(*right.shape)
        extra[int(rng.integers(len(extra)))] = [x**2, a * w / 1000, sp.S.One][rng.integers(3)]
        yield answer(RIGHT, right.applyfunc(lambda e: sp.together(e.rewrite(sp.exp))))
        yield answer(
            RIGHT, right.applyfunc(lambda e: sp.expand((e + a) ** 2 - e**2 - a**2) / (2 * a))
        )
        yield answer(RIGHT, right * (sp.cosh(x) ** 2 - sp.sinh(x) ** 2))
        yield answer("sign", -right)
        yield answer("factor", factor * right, factor)
        yield answer("transpose", right.T)
        if 1 not in right.shape:
            yield answer("shape", right.reshape(len(right), 1))
        yield answer(UNEXPLAINED, right + extra)
        for slip, wrong in inner.items():
            yield answer(slip, wrong)
            yield answer(UNEXPLAINED, wrong + extra)


@cache
def cell(function: str, d: int, H: int, T: int) -> Forward:
    return Forward(
        rf"""
        a_t = W_x x_t + W_h h_{{t-1}}
        h_t = {function}(a_t)
        L = \sum_t \ell_t(h_t)
        u_t = \frac{{\partial L}}{{\partial h_t}}
        \delta_t = \frac{{\partial L}}{{\partial a_t}}
        """,
        inputs={"W_x": "H×d", "W_h": "H×H", "x_t": "d", "h_0": "H"},
        sizes={"d": d, "H": H, "T": T},
        indices={"t": "1..T"},
    )


def formulas(seed: int) -> Iterator[Answer]:
    """LaTeX, checked with no worked derivation to lean on."""
    rng = np.random.default_rng(seed)
    function, slope = [(r"\tanh", "(1 - h_t^2)"), (r"\sigma", r"h_t \odot (1 - h_t)")][seed % 2]
    forward = cell(function, *map(int, rng.permutation([2, 3])), int(rng.integers(2, 4)))
    weight, now, late = [("W_h", "h_{t-1}", "h_t"), ("W_x", "x_t", "x_{t-1}")][seed // 2 % 2]
    factor, last = int(rng.integers(2, 9)), now.replace("t", "T")
    wanted, total = rf"\nabla_{{{weight}}} L = ", rf"\sum_t \delta_t {now}^\top"
    answers = [
        (RIGHT, wanted + total),
        (RIGHT, wanted + rf"(\sum_{{t=1}}^{{T}} {now} ({slope} \odot u_t)^\top)^\top"),
        (RIGHT, rf"\delta_t = \operatorname{{diag}}({slope}) u_t"),
        (RIGHT, r"\nabla_{x_t} L = (\delta_t^\top W_x)^\top"),
        ("sign", f"{wanted} -{total}"),
        ("factor", f"{wanted} {factor} {total}"),
        ("transpose", wanted + rf"\sum_t {now} \delta_t^\top"),
        ("transpose", r"\nabla_{h_0} L = W_h \delta_1"),
        ("transpose", r"\nabla_{x_t} L = W_x \delta_t"),
        ("slope", wanted + rf"\sum_t u_t {now}^\top"),
        ("slope", r"\delta_t = u_t"),
        ("index", wanted + rf"\sum_t \delta_t {late}^\top"),
        ("sum", wanted + rf"\delta_T {last}^\top"),
        ("route", f"{wanted} {total} + {weight} / {factor}"),
        (UNEXPLAINED, wanted + rf"{factor} \sum_t u_t {now}^\top"),
        ("slope", r"\delta_t = (1 - a_t) \odot u_t"),
        (UNEXPLAINED, r"\delta_t = -(1 - a_t) \odot u_t"),
    ]
    for slip, text in answers:
        yield Answer(slip, partial(check_formula, forward, text), factor)
