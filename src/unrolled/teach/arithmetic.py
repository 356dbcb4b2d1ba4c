"""Work out a student's expression on small numbers and arrays, by the functions listed here alone.

simpleeval walks the expression. This file gives it all that it may touch, and its limits.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from simpleeval import EvalWithCompoundTypes

MOST_ENTRIES = 1000  # in one value
WORK_FOR_ONE, WORK_FOR_ALL = 50_000, 500_000  # entries handled, in a statement and in a paper
Function = Callable[..., Any]


class NotRead(Exception):
    """Why a value is not known, in a sentence for the teacher."""


def _maker(make: Function) -> Function:
    """A function that is given the size of its result."""

    def limited(*sizes: Any, **options: Any) -> Any:
        numbers = [n for size in sizes for n in np.ravel(size).tolist()]
        if math.prod(abs(operator.index(n)) or 1 for n in numbers) > MOST_ENTRIES:
            raise NotRead(f"It makes more than {MOST_ENTRIES:,} numbers.")
        return make(*sizes, **options)

    return limited


def _round(x: Any, decimals: int = 0) -> Any:
    return np.round(x, min(max(decimals, -20), 20))


def _named(module: Any, names: str) -> dict[str, Any]:
    return {name: getattr(module, name) for name in names.split()}


_METHODS = _named(np, "sum mean prod max min var std dot cumsum argmax clip squeeze ravel") | {
    "round": _round,
    "reshape": lambda x, *shape: x.reshape(*shape),
    "transpose": lambda x, *axes: x.transpose(*axes),
    "flatten": lambda x: x.flatten(),
    "tolist": lambda x: x.tolist(),
    "item": lambda x: x.item(),
    "copy": lambda x: x.copy(),
}
_ELEMENTARY = _named(np, "pi e exp expm1 log log2 log10 log1p sqrt sin cos tan sinh cosh tanh")
_ELEMENTARY |= _named(np, "asin acos atan atanh floor ceil hypot fabs") | {"pow": np.float_power}
_NUMPY = SimpleNamespace(
    **_METHODS | _ELEMENTARY | _named(np, "transpose reshape copy"),
    **_named(np, "array asarray float32 float64 newaxis abs absolute sign square exp2 arctanh"),
    **_named(np, "add subtract multiply divide maximum minimum where matmul outer inner trace"),
    **_named(np, "concatenate stack vstack hstack zeros_like ones_like cumprod logaddexp"),
    **{name: _maker(make) for name, make in _named(np, "zeros ones eye identity arange").items()},
    power=np.float_power,
    around=_round,
    diag=lambda x: np.diag(x),
    linalg=SimpleNamespace(norm=np.linalg.norm),
)
_MATH = SimpleNamespace(**_ELEMENTARY | {"log": math.log, "prod": np.prod, "fsum": math.fsum})
LIBRARIES = {
    "numpy": _NUMPY,
    "math": _MATH,
    "fractions": SimpleNamespace(Fraction=lambda top, bottom=1: top / bottom),
}
# What a name means until the student sets it. A forgotten import is forgiven.
GIVEN = LIBRARIES | _ELEMENTARY | {"np": _NUMPY, "ln": np.log, "round": _round}
GIVEN |= {"abs": abs, "sum": sum, "max": max, "min": min, "len": len, "int": int, "float": float}
GIVEN |= {"list": list, "range": _maker(lambda *ends: [*range(*ends)])}
GIVEN |= {"zip": lambda *rows: [*zip(*rows, strict=False)]}

_OPERATORS: dict[type, Function] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.MatMult: operator.matmul,
    ast.Pow: np.float_power,  # a power of whole numbers could have any number of digits
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_LEFT_TO_SIMPLEEVAL = _named(
    ast, "Constant Name List Tuple Slice UnaryOp BinOp Compare IfExp ListComp GeneratorExp"
).values()


def parts_of(value: Any) -> Iterator[Any]:
    """A value, and all that its lists hold. A list that holds itself has no end."""
    waiting = [value]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, list | tuple):
            waiting += part


def _entries(part: Any) -> int:
    return math.prod(n or 1 for n in part.shape) if isinstance(part, np.ndarray) else 1


class Arithmetic:
    """`look_up` gives a name's value, and `vet` sees each list and array before it is used."""

    def __init__(self, look_up: Callable[[str], Any], vet: Callable[[Any], None]) -> None:
        self._vet = vet
        self._left_for_all = self._left = WORK_FOR_ALL
        operators = {kind: partial(self.operate, kind) for kind in _OPERATORS}
        self._walker = EvalWithCompoundTypes(operators, {}, lambda node: look_up(node.id))
        nodes = {kind: self._walker.nodes[kind] for kind in _LEFT_TO_SIMPLEEVAL}
        nodes |= {ast.Attribute: self._attribute, ast.Call: self._call, ast.Subscript: self._entry}
        self._walker.nodes = {kind: partial(self._limited, work) for kind, work in nodes.items()}

    def begin_statement(self) -> None:
        self._left = min(WORK_FOR_ONE, self._left_for_all)

    def measure(self, value: Any) -> None:
        """Hold a finished value to the limits, however much work the paper has used up."""
        self._left = WORK_FOR_ONE
        self._size(value)

    def value(self, node: ast.expr) -> Any:
        return self._walker.eval("", node)

    def index(self, node: ast.expr) -> Any:
        key = self.value(node)
        self._combine(*(key if isinstance(key, tuple) else [key]))
        return key

    def operate(self, kind: type, *operands: Any) -> Any:
        is_list = [isinstance(x, list | tuple) for x in operands]
        repeats = kind is ast.Mult and any(is_list) and any(isinstance(x, int) for x in operands)
        if repeats or (kind is ast.Add and all(is_list)):
            raise NotRead("Python would join lists here, which may not be what was meant.")
        self._require_numbers(operands)
        pairs = zip(operands, is_list, strict=True)
        result = _OPERATORS[kind](*(np.array(x) if listed else x for x, listed in pairs))
        self._size(result)
        return result

    def _limited(self, work: Function, node: ast.expr) -> Any:
        self._size(value := work(node))
        return value

    def _spend(self, work: int) -> None:
        self._left_for_all -= min(work, WORK_FOR_ONE)
        self._left -= work
        if self._left < 0:
            raise NotRead("It takes too much work to read.")

    def _size(self, value: Any) -> int:
        size = 0
        for part in parts_of(value):
            size += _entries(part)
            self._spend(_entries(part))
            self._vet(part)
            if size > MOST_ENTRIES:
                raise NotRead(f"It makes more than {MOST_ENTRIES:,} numbers.")
            if isinstance(part, int) and part.bit_length() > 63:
                raise NotRead("A number in it is too large.")
        return size

    def _combine(self, *values: Any) -> None:
        """Pay in advance for the most that broadcasting these, or any product of them, can make."""
        self._spend(math.prod(map(self._size, values)) // 100)

    def _require_numbers(self, values: Any) -> None:
        for part in parts_of([*values]):
            is_array = isinstance(part, np.ndarray | np.generic) and part.dtype.kind in "biuf"
            if not (is_array or isinstance(part, int | float | list | tuple)):
                raise NotRead("It does arithmetic on something that is not a number.")
        self._combine(*values)

    def _entry(self, node: ast.Subscript) -> Any:
        return self.value(node.value)[self.index(node.slice)]

    def _attribute(self, node: ast.Attribute) -> Any:
        owner = self.value(node.value)
        if isinstance(owner, SimpleNamespace):
            if node.attr in vars(owner):
                return vars(owner)[node.attr]
        elif isinstance(owner, np.ndarray | np.generic) and node.attr in ("T", "shape"):
            return getattr(owner, node.attr)
        elif node.attr in _METHODS:
            return partial(self._apply, _METHODS[node.attr], owner)
        raise NotRead(f"Only running it would tell what .{node.attr} gives.")

    def _call(self, node: ast.Call) -> Any:
        options = {keyword.arg or "**": self.value(keyword.value) for keyword in node.keywords}
        return self._apply(self.value(node.func), *map(self.value, node.args), **options)

    def _apply(self, function: Function, /, *arguments: Any, **options: Any) -> Any:
        for name, value in options.items():
            is_dtype = name == "dtype" and value in (float, int, np.float32, np.float64)
            if not (is_dtype or name in ("axis", "keepdims", "decimals")):
                raise NotRead(f"Only running it would tell what {name}= does.")
        self._require_numbers(arguments)
        return function(*arguments, **options)
