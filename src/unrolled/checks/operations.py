"""The functions that a formula may use, built from the few that symbols and numbers both have."""

import inspect
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from unrolled.checks.matrices import Matrix, Scalars, each, eye, is_vector, matrix, shape
from unrolled.checks.verdict import CheckFailed

Function = Callable[..., Matrix]
_PRIMITIVE = "tanh artanh sigmoid exp log sqrt stop abs step erf sin cos"


def _cosh(f: Callable[..., Any], x: Any) -> Any:
    return (f("exp", x) + f("exp", -x)) / 2


def _normal(f: Callable[..., Any], x: Any) -> Any:
    return (1 + f("erf", x / f("sqrt", 2))) / 2


# Each takes `f`, which applies a primitive function, and one entry.
_OF_ONE_ENTRY: dict[str, Callable[[Callable[..., Any], Any], Any]] = {
    **{name: partial(lambda name, f, x: f(name, x), name) for name in _PRIMITIVE.split()},
    "log2": lambda f, x: f("log", x) / f("log", 2),
    "sign": lambda f, x: f("step", x) - f("step", -x),
    "relu": lambda f, x: f("max", x, 0),
    "softplus": lambda f, x: f("log", 1 + f("exp", x)),
    "silu": lambda f, x: x * f("sigmoid", x),
    "gelu": lambda f, x: x * _normal(f, x),
    "Phi": _normal,
    "phi": lambda f, x: f("exp", -x * x / 2) / f("sqrt", 2 * f("pi")),
    "sinh": lambda f, x: (f("exp", x) - f("exp", -x)) / 2,
    "cosh": _cosh,
    "sech": lambda f, x: 1 / _cosh(f, x),
}


def _entrywise(rule: Callable[..., Any]) -> Function:
    return lambda s, x: each(partial(rule, s.apply), x)


def _by_rows(function: Function) -> Function:
    return lambda s, x: np.concatenate([function(s, row[None]) for row in x])


def _of_vectors(function: Function) -> Function:
    """Of a matrix, such a function is taken row by row."""
    return lambda s, x: function(s, x) if is_vector(x) else _by_rows(function)(s, x)


def _sum(s: Scalars, x: Matrix) -> Matrix:
    return x.sum(keepdims=True)


def _mean(s: Scalars, x: Matrix) -> Matrix:
    return _sum(s, x) / x.size


def _variance(s: Scalars, x: Matrix) -> Matrix:
    centred = x - _mean(s, x)
    return _mean(s, centred * centred)


def _deviation(s: Scalars, x: Matrix) -> Matrix:
    return evaluate(s, "sqrt", _variance(s, x))


def _softmax(s: Scalars, z: Matrix) -> Matrix:
    s.spend(10 * z.size**2)
    return matrix((s.apply("softmax", i, *z.flat) for i in range(z.size)), *z.shape)


def _extreme(which: str) -> Function:
    def extreme(s: Scalars, first: Matrix, *rest: Matrix) -> Matrix:
        pick = partial(s.apply, which)
        return (
            reduce(partial(each, pick), rest, first) if rest else matrix([reduce(pick, first.flat)])
        )

    return extreme


def _diagonal(s: Scalars, first: Matrix, *rest: Matrix) -> Matrix:
    if not is_vector(first):
        return matrix(first.diagonal())
    entries = matrix(entry for part in (first, *rest) for entry in part.flat)
    return eye(s, len(entries)) * entries


def _count(s: Scalars, n: Matrix) -> int:
    count = s.whole(n[0, 0])
    if count is None or count < 1:
        raise ValueError("A size, or a place in a one-hot, must be a whole number from 1 up.")
    s.spend(count)
    return count


def _vector(x: Matrix) -> Matrix:
    if not is_vector(x):
        raise CheckFailed(f"a {shape(x)} is not a vector")
    return x.reshape(-1, 1)


def _inner(s: Scalars, a: Matrix, b: Matrix) -> Matrix:
    a, b = (_vector(x) if is_vector(x) else x for x in (a, b))
    if a.shape != b.shape:
        raise CheckFailed(f"a {shape(a)} and a {shape(b)} have no dot product")
    return _sum(s, a * b)


def _one_hot(s: Scalars, k: Matrix, n: Matrix) -> Matrix:
    return matrix(s.number(int(i + 1 == _count(s, k))) for i in range(_count(s, n)))


def _radius(s: Scalars, a: Matrix) -> Matrix:
    if len(a) != a.shape[1]:
        raise CheckFailed(f"a {shape(a)} has no eigenvalues")
    return matrix([s.apply("radius", *a.flat)])


def _norm(s: Scalars, x: Matrix) -> Matrix:
    return evaluate(s, "sqrt", _sum(s, x * x))


def _two_norm(s: Scalars, a: Matrix) -> Matrix:
    return _norm(s, a) if is_vector(a) else evaluate(s, "sqrt", _radius(s, a.T @ a))


def _leaky(s: Scalars, x: Matrix, slope: Matrix) -> Matrix:
    return each(lambda x, a: s.apply("max", x, 0) + a * s.apply("min", x, 0), x, slope)


def _loss(s: Scalars, first: Matrix, *rest: Matrix) -> Matrix:
    return matrix([s.apply("loss", *(entry for part in (first, *rest) for entry in part.flat))])


_OF_ALL_ENTRIES: dict[str, Function] = {
    "sum": _sum,
    "mean": _mean,
    "var": _variance,
    "std": _deviation,
    "max": _extreme("max"),
    "min": _extreme("min"),
    "norm": _norm,
}
OF_VECTORS: dict[str, Function] = {
    "softmax": _softmax,
    "logsoftmax": lambda s, z: evaluate(s, "log", _softmax(s, z)),
    "logsumexp": lambda s, z: evaluate(s, "log", _sum(s, evaluate(s, "exp", z))),
    "layernorm": lambda s, x: (x - _mean(s, x)) / _deviation(s, x),
}
FUNCTIONS: dict[str, Function] = {
    **{name: _entrywise(rule) for name, rule in _OF_ONE_ENTRY.items()},
    **{name: _of_vectors(function) for name, function in OF_VECTORS.items()},
    **{f"{name} by rows": _by_rows(f) for name, f in (OF_VECTORS | _OF_ALL_ENTRIES).items()},
    **_OF_ALL_ENTRIES,
    "leakyrelu": _leaky,
    "where": lambda s, test, yes, no: each(lambda t, a, b: t * a + (1 - t) * b, test, yes, no),
    "diag": _diagonal,
    "trace": lambda s, a: matrix([a.trace()]),
    "inner": _inner,
    "outer": lambda s, a, b: _vector(a) * _vector(b).T,
    "column": lambda s, x: _vector(x),
    "row": lambda s, x: _vector(x).T,
    "concat": lambda s, first, *rest: np.concatenate([_vector(x) for x in (first, *rest)]),
    "crossentropy": lambda s, y, p: -_inner(s, y, evaluate(s, "log", p)),
    "onehot": _one_hot,
    "eye": lambda s, n: eye(s, _count(s, n)),
    "zeros": lambda s, n: matrix([s.number(0)] * _count(s, n)),
    "ones": lambda s, n: matrix([s.number(1)] * _count(s, n)),
    "pi": lambda s: matrix([s.apply("pi")]),
    "ell": _loss,
    "scored": lambda s, x: x if x.size == 1 else _loss(s, x),
    "rho": _radius,
    "spectral norm": _two_norm,
}
ACTIVATIONS = ("tanh", "sigmoid", "relu", "leakyrelu", "gelu", "softplus", "silu", "abs", "max")


@cache
def _takes(function: str, count: int) -> bool:
    try:
        inspect.signature(FUNCTIONS[function]).bind(None, *[None] * count)
    except TypeError:
        return False
    return True


def evaluate(s: Scalars, function: str, *operands: Matrix) -> Matrix:
    """A function named "any f" is any smooth one, taken entry by entry."""
    if function.startswith("any ") and len(operands) == 1:
        return each(partial(s.apply, "activation", sum(function.encode()) % 97), *operands)
    if function not in FUNCTIONS or not _takes(function, len(operands)):
        raise ValueError(f"{function.removeprefix('any ')} has the wrong number of arguments.")
    return FUNCTIONS[function](s, *operands)
