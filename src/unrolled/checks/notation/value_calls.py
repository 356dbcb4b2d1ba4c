"""The functions that work values out: of entries, along axes, and the losses."""

from functools import partial, reduce
from typing import Any

from unrolled.checks.algebra import compounds, lengths
from unrolled.checks.algebra.shapes import (
    is_number,
    is_vector,
    squeezed,
)
from unrolled.checks.algebra.tree import Node, make, number
from unrolled.checks.notation import arithmetic, indexing
from unrolled.checks.notation.arithmetic import body_of, fit
from unrolled.checks.notation.call import ZERO, Call, function, require_float
from unrolled.checks.notation.context import (
    CHARITY,
    Role,
    Way,
)
from unrolled.checks.notation.syntax import NONE, Syntax, numeral

_OF_ENTRIES = """exp log log2 log10 log1p expm1 sqrt rsqrt square reciprocal tanh artanh sigmoid
    sin cos sinh cosh sech erf abs sign relu elu gelu silu softplus logsigmoid Phi phi stop negate
    inverse det trace radius"""


@function(_OF_ENTRIES)
def _of_entries(c: Call, x: Syntax) -> Node:
    return make(c.name, c.array(x))


@function("step")
def _step(c: Call, x: Syntax, at_zero: Syntax = ZERO) -> Node:
    array = c.array(x)
    return (
        make("step", array)
        if at_zero == numeral(0)
        else make("step", array) + make("equal", array, 0) * c.array(at_zero)
    )


@function("any")
def _any(c: Call, x: Syntax) -> Node:
    name = c.name.partition(" ")[2] or c.refuse(
        c.syntax, "is not a function that the checker knows"
    )
    return make("any", c.array(x), data=name)


@function("pi e inf")
def _constant(c: Call) -> Node:
    return (
        make("pi")
        if c.name == "pi"
        else make("exp", 1)
        if c.name == "e"
        else number(10**29, r"\infty")
    )


@function("copy array .data .values")
def _unchanged(c: Call, x: Syntax) -> Node:
    if x.kind == "string" and x.text in ("inf", "-inf"):  # float("-inf")
        return number(10**29, r"\infty") * (1 if x.text == "inf" else -1)
    return make("stop", c.array(x)) if c.name == ".data" else c.array(x)


@function("astype to type int64")
def _astype(c: Call, x: Syntax, dtype: Syntax | None = None) -> Node:
    array, dtype = c.array(x), dtype or c.syntax
    if not (arithmetic.is_test(array) and dtype.text in ("int", "int64", "bool")):
        require_float(c.reader, dtype)
    return array + 0 if arithmetic.is_test(array) and dtype.text != "bool" else array


@function("add subtract multiply divide power maximum minimum")
def _of_two(c: Call, a: Syntax, b: Syntax) -> list[Way]:
    return c.each(c.name, c.array(a), c.array(b))


@function("matmul dot inner outer")
def _product(c: Call, a: Syntax, b: Syntax) -> Node:
    x, y = c.array(a), c.array(b)
    if c.name == "inner" and c.syntax.form and len(x.shape + y.shape) != 2:
        c.refuse(c.syntax, "is read only for two vectors")
    return make(c.name, x, y)


@function("logicalnot")
def _not(c: Call, x: Syntax) -> Node:
    test = c.array(x)
    return (
        make("not", test)
        if arithmetic.is_test(test) or test.op == "name"
        else c.refuse(x, "is not a condition")
    )


@function("where")
def _where(c: Call, test: Syntax, yes: Syntax, no: Syntax) -> Node:
    if c.syntax.form == "method":
        test, yes = yes, test
    return make("where", *map(c.array, (test, yes, no)))


@function("maskedfill")
def _masked_fill(c: Call, x: Syntax, mask: Syntax, value: Syntax) -> Node:
    return make("where", *map(c.array, (mask, value, x)))


@function("leakyrelu")
def _leaky(c: Call, x: Syntax, negative_slope: Syntax | None = None) -> Node:
    if negative_slope is None and not c.is_torch:
        c.refuse(c.syntax, "needs its slope below 0, as in leaky_relu(x, 0.01)")
    return make("leakyrelu", c.array(x), c.array(negative_slope or numeral("0.01")))


@function("clip")
def _clip(c: Call, x: Syntax, min: Syntax = NONE, max: Syntax = NONE) -> Node:
    ends = [(op, c.array(end)) for op, end in (("maximum", min), ("minimum", max)) if end != NONE]
    array = c.array(x)
    return (
        make("clip", array, ends[0][1], ends[1][1])
        if ends[1:]
        else reduce(lambda a, it: make(it[0], a, it[1]), ends, array)
    )


@function("sum mean logsumexp")
def _total(c: Call, x: Syntax, axis: Syntax = NONE, keepdims: Syntax | None = None) -> list[Way]:
    if (
        axis != NONE
        and c.is_code
        and not c.syntax.form
        and c.name == "sum"
        and c.syntax.args[1].kind != "keyword"
    ):
        c.refuse(axis, "could be an axis, or where Python's sum starts. Write axis=")
    array = c.array(x)
    ways: list[Way] = [(0, partial(make, c.name, array, data=c.along(array, axis, keepdims)))]
    if c.name == "sum" and axis == NONE and not c.syntax.form and not is_vector(array.shape):
        ways += [
            (CHARITY, partial(array.sum, (k,), not c.is_code))
            for k in array.axes[: 1 if c.is_code else 2]
        ]
    return ways


@function("rowsum rowmean colsum colmean")
def _by_rows(c: Call, x: Syntax) -> Node:
    array = c.array(x)
    return make(
        c.name[3:], array, data=(c.axes(array, numeral(-1 if c.name[0] == "r" else 0)), True)
    )


@function("max min")
def _extreme(
    c: Call, x: Syntax, axis: Syntax = NONE, keepdims: Syntax | None = None
) -> Node | list[Way]:
    """A bare max(a, b) compares two. np.max(a, 1) and a.max(1) take an axis."""
    others = [it for it in c.syntax.args[1:] if it.kind != "keyword"]
    is_axis = c.syntax.form and all(
        it.kind in ("number", "negate", "tuple", "word") for it in others
    )
    if x.kind == "list" or (others and not is_axis):
        first, *rest = map(c.array, x.args if x.kind == "list" else c.syntax.args)
        op = f"{c.name}imum"
        return (
            c.each(op, first, rest[0]) if len(rest) == 1 else reduce(partial(make, op), rest, first)
        )
    array = c.array(x)
    return make(c.name, array, data=c.along(array, axis, keepdims))


@function("var std")
def _spread(
    c: Call,
    x: Syntax,
    axis: Syntax = NONE,
    *,
    keepdims: Syntax | None = None,
    ddof: Syntax | None = None,
    unbiased: Syntax | None = None,
) -> Node:
    """PyTorch divides by n − 1, where NumPy divides by n."""
    array, is_torch = c.array(x), c.is_torch and bool(c.syntax.form)
    if ddof and unbiased:
        c.refuse(c.syntax, "says twice what to divide by")
    lost = c.whole(ddof) if ddof else int(c.flag(unbiased, is_torch))
    return make(c.name, array, data=(*c.along(array, axis, keepdims), lost))


@function("norm")
def _norm(
    c: Call, x: Syntax, ord: Syntax = NONE, axis: Syntax = NONE, keepdims: Syntax | None = None
) -> Node:
    array, kind = c.array(x), c.name[5:] or {"None": "F", "fro": "F"}.get(ord.text, ord.text)
    along = c.along(array, axis, keepdims)
    is_matrix = len(along[0]) > 1 and not is_vector(array.shape)
    if kind not in ("1", "2", "F") or (is_matrix and kind != "F" and c.syntax.form):
        c.refuse(ord, "is not a norm that the checker reads here. Write it out as a sum")
    if kind == "1":
        return make("abs", array).sum(*along)
    return (
        make("spectral norm", array)
        if is_matrix and kind == "2"
        else make("norm", array, data=along)
    )


@function("bars")
def _bars(c: Call, x: Syntax) -> list[Way]:
    array = c.array(x)
    ways = [partial(make, "abs", array), partial(make, "norm", array, data=(array.axes, False))]
    ways = (
        ways[:1]
        if is_number(array.shape)
        else ways[::-1]
        if "length" in c.reader.facts.habits
        else ways
    )
    return [*zip((0, CHARITY), ways, strict=False)]


@function("softmax logsoftmax layernorm")
def _normalised(c: Call, x: Syntax, axis: Syntax = NONE) -> list[Way]:
    """Along a vector, or else along the last axis."""
    array = c.array(x)
    if c.name == "layernorm" and c.syntax.form:
        c.refuse(
            c.syntax, "has options that the checker does not read. Write its mean and variance out"
        )
    if axis != NONE or is_vector(array.shape):
        axes = c.axes(array, axis)
        return [
            (
                0,
                partial(
                    make,
                    c.name,
                    array,
                    data=tuple(k for k in axes if axis != NONE or array.shape[k] != 1) or axes,
                ),
            )
        ]
    ways = zip((0, CHARITY), (array.axes[-1:], (0,)), strict=True)
    return [(cost, partial(make, c.name, array, data=axes)) for cost, axes in ways]


@function("cumsum")
def _cumsum(c: Call, x: Syntax, axis: Syntax = NONE) -> Node:
    array = compounds.flat(c.array(x)) if axis == NONE else c.array(x)
    return make("cumsum", array, data=c.axis(array, axis))  # type: ignore[arg-type]


@function("loss")
def _any_loss(c: Call, first: Syntax, *rest: Syntax) -> Node:
    return make("loss", *map(c.array, (first, *rest)))


@function("scored")
def _scored(c: Call, last: Syntax, *unused: Syntax) -> Node:
    """The loss of a forward pass that ends in `last`, and may have a gradient given from above."""
    x = c.array(last)
    given = [it for it in map(c.array, unused) if squeezed(it.shape) == squeezed(x.shape)]
    if len(given) == 1 and c.name == "scored":
        return make("inner", make("stop", given[0]), x)
    if is_number(x.shape) or c.name == "scored total":
        return x.sum() if x.shape else x
    return make("loss", x, *(number(lengths.symbol(index)) for index in x.free))


def _reduced(c: Call, losses: Node, reduction: Syntax | None) -> Node:
    how = reduction.text if reduction else "mean" if c.syntax.form else "sum"
    if how not in ("mean", "sum", "none"):
        c.refuse(reduction or c.syntax, "is not mean, sum or none")
    return (
        losses
        if how == "none" or not losses.shape
        else make(how, losses, data=(losses.axes, False))
    )


@function("crossentropy nllloss")
def _cross_entropy(c: Call, a: Syntax, b: Syntax, *, reduction: Syntax | None = None) -> Node:
    """PyTorch's takes logits and then the target. CE(y, p) takes its two in either order."""
    scores, target = c.array(a), c.array(b)
    if not c.syntax.form and _kind(scores) in ("one-hot", "distribution", "ids"):
        scores, target = target, scores
    axis = min(1, len(scores.shape) - 1) if c.syntax.form else _class_axis(scores)
    is_label = len(target.shape) == len(scores.shape) - 1
    if not (is_label or c.syntax.form or _kind(target) in ("one-hot", "distribution", "binary")):
        c.refuse(c.syntax, "needs to know its target. Say so among the shapes, as in y: one-hot K")
    is_chance = not c.syntax.form and body_of(scores).op in (
        "softmax",
        "input",
        "divide",
        "sigmoid",
    )
    if c.name == "crossentropy":
        scores = make("log", scores) if is_chance else make("logsoftmax", scores, data=(axis,))
    if is_label:
        target = _hot(c, target, scores.shape[axis])
        target = make(
            "transpose", target, data=(*target.axes[:axis], target.axes[-1], *target.axes[axis:-1])
        )
    target = fit(target, *scores.shape) if is_vector(scores.shape) else target
    return _reduced(c, -(target * scores).sum((axis,)), reduction)


def _kind(node: Node) -> str:
    return body_of(node).data.kind if body_of(node).op == "input" else ""


def _class_axis(scores: Node) -> int:
    body = body_of(scores)
    usual = max(scores.axes, key=lambda k: (scores.shape[k] != 1, k), default=0)
    return body.data[0] if body.op == "softmax" and body.shape == scores.shape else usual


@function("mseloss")
def _squared_error(c: Call, a: Syntax, b: Syntax, *, reduction: Syntax | None = None) -> Node:
    return _reduced(c, (c.array(a) - c.array(b)) ** 2, reduction)


@function("binarycrossentropy binarycrossentropywithlogits")
def _log_loss(c: Call, a: Syntax, b: Syntax, *, reduction: Syntax | None = None) -> Node:
    p, y = make("sigmoid", c.array(a)) if c.name.endswith("logits") else c.array(a), c.array(b)
    return _reduced(c, -(y * make("log", p) + (1 - y) * make("log", 1 - p)), reduction)


@function("linear")
def _linear(c: Call, x: Syntax, weight: Syntax, bias: Syntax = NONE) -> Node:
    product = c.array(x) @ c.array(weight).T
    return product if bias == NONE else product + c.array(bias)


@function("embedding")
def _embedding(c: Call, ids: Syntax, table: Syntax) -> Node:
    return indexing.take(c.reader, c.array(table), [ids], True)


def _hot(c: Call, k: Node, classes: Any) -> Node:
    usual = 0 if c.is_code else c.reader.facts.origin
    indexing.use_as_ids(c.reader.facts, k, classes, usual)
    origin = indexing.origin_of(c.reader, k)
    return make(
        "onehot",
        fit(k) if is_number(k.shape) and not c.is_code else k,
        data=(classes, usual if origin is None else origin),
    )


@function("bincount")
def _counts(c: Call, ids: Syntax, *, minlength: Syntax) -> Node:
    return _hot(c, compounds.flat(c.array(ids)), c.reader.length(minlength)).sum((0,))  # type: ignore[arg-type]


@function("onehot")
def _one_hot(c: Call, k: Syntax, num_classes: Syntax | None = None) -> list[Way]:
    place = c.reader.node(k, Role.COUNT)
    known = [it.data.classes for it in [body_of(place)] if it.op == "input" and it.data.classes]
    choices = [c.reader.length(num_classes)] if num_classes else known or c.reader.facts.lengths
    if choices[1:] and _kind(place) == "" and body_of(place).op == "input":
        c.refuse(c.syntax, "needs the number of classes, as in onehot(y, K)")
    return [(0, partial(_hot, c, place, n)) for n in choices]
