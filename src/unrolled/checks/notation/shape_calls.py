"""The functions that make an array, measure it, or move its entries about."""

import math
from itertools import zip_longest
from string import ascii_letters

from unrolled.checks.algebra import lengths
from unrolled.checks.algebra.shapes import (
    ALL,
    AT,
    SLICE,
    Misfit,
    is_vector,
    said,
)
from unrolled.checks.algebra.tree import Node, make, number
from unrolled.checks.notation import indexing
from unrolled.checks.notation.arithmetic import fit
from unrolled.checks.notation.call import ZERO, Call, function
from unrolled.checks.notation.syntax import NONE, Syntax, numeral


@function("zeros ones")
def _filled(c: Call, first: Syntax, *rest: Syntax) -> Node:
    return make(c.name, data=c.lengths((first, *rest)))


@function("zeroslike oneslike")
def _filled_like(c: Call, x: Syntax) -> Node:
    return make(c.name.removesuffix("like"), data=c.array(x).shape)


@function("eye")
def _eye(c: Call, n: Syntax) -> Node:
    return make("eye", data=c.reader.length(n))


@function("arange range")
def _arange(c: Call, first: Syntax, end: Syntax | None = None) -> Node:
    start, stop = (c.reader.length(it) for it in ((first, end) if end else (numeral(0), first)))
    return make("arange", data=stop - start) + start if start != 0 else make("arange", data=stop)


@function("tril triu")
def _triangle(c: Call, x: Syntax, k: Syntax = ZERO) -> Node:
    array = c.array(x)
    if len(array.shape) < 2:
        raise Misfit(f"{said(array.shape)} has no diagonal")
    rows, columns = (make("arange", data=n) for n in array.shape[-2:])
    kept = make(
        "at least" if c.name == "tril" else "at most",
        rows.reshape(*rows.shape, 1) + c.whole(k),
        columns,
    )
    return make("both", array, kept) if array.op == "ones" else array * kept


@function("diag diagflat")
def _diagonal(c: Call, first: Syntax, *rest: Syntax) -> Node:
    if rest and c.is_code:
        c.refuse(rest[0], "is an argument that the checker does not read for diag")
    parts = [*map(c.array, (first, *rest))]
    if c.name == "diagflat" or (is_vector(parts[0].shape) and not c.syntax.form):
        flat = [fit(it, math.prod(it.shape)) for it in parts]
        parts = [make("concatenate", *flat, data=0) if rest else flat[0]]
    return make("diag", parts[0])


@function(".shape size .size numel len .dtype")
def _shape(c: Call, x: Syntax, axis: Syntax = NONE) -> Node:
    array = c.array(x)
    if c.name in (".size", "numel") or (c.name == "size" and c.syntax.form == "library"):
        return number(math.prod(array.shape[k] for k in c.axes(array, axis)))
    if c.name == "len" or axis != NONE:
        return number(array.shape[c.axis(array, numeral(0) if axis == NONE else axis)])
    return Node("tuple", tuple(map(number, array.shape)))


@function("reshape")
def _reshape(c: Call, x: Syntax, first: Syntax, *rest: Syntax) -> Node:
    array, shape = c.array(x), c.lengths((first, *rest))
    shape = tuple(-1 if isinstance(n, int) and n < 0 and not c.is_torch else n for n in shape)
    if shape.count(-1) == 1:
        left = lengths.quotient(math.prod(array.shape), -math.prod(shape))
        if left is None or not isinstance(left, int | lengths.Polynomial):
            raise Misfit(f"{said(array.shape)} cannot be reshaped to {shape}")
        shape = tuple(left if n == -1 else n for n in shape)
    return make("reshape", array, data=shape)


@function("viewas reshapeas expandas")
def _shaped_like(c: Call, x: Syntax, other: Syntax) -> Node:
    return make(
        "stretch" if c.name == "expandas" else "reshape", c.array(x), data=c.array(other).shape
    )


@function("broadcastto")
def _broadcast(c: Call, x: Syntax, first: Syntax, *rest: Syntax) -> Node:
    array, shape = c.array(x), c.lengths((first, *rest))
    own = [*[1] * len(shape), *array.shape][-len(shape) :]
    return array.stretch(tuple(m if n == -1 else n for n, m in zip(shape, own, strict=True)))


@function("flatten")
def _flatten(c: Call, x: Syntax, start_dim: Syntax = ZERO) -> Node:
    array = c.array(x)
    first = c.axis(array, start_dim) if array.shape else 0
    return array.reshape(*array.shape[:first], math.prod(array.shape[first:]))


@function("squeeze")
def _squeeze(c: Call, x: Syntax, axis: Syntax = NONE) -> Node:
    array = c.array(x)
    axes = c.axes(array, axis)
    return array.reshape(*(n for k, n in enumerate(array.shape) if n != 1 or k not in axes))


@function("expanddims")
def _unsqueeze(c: Call, x: Syntax, axis: Syntax) -> Node:
    array = c.array(x)
    k = c.axis(array, axis, extra=1)
    return array.reshape(*array.shape[:k], 1, *array.shape[k:])


@function("transpose permute swapaxes t .mT")
def _transpose(c: Call, x: Syntax, *order: Syntax, axis: Syntax | None = None) -> Node:
    """PyTorch's transpose swaps two axes, where NumPy's takes the order of them all."""
    array, order = c.array(x), (*order, *filter(None, [axis]))
    if not order and c.name != "swapaxes":
        is_last_two = c.name == ".mT" or not c.is_code
        return make("turn", array) if is_last_two else array.T
    axes = tuple(k for part in order for k in c.axes(array, part))
    is_pair = (
        len(order) == 2
        and c.name == "transpose"
        and (c.syntax.library != "numpy" or len(array.shape) > 2)
    )
    if c.name == "swapaxes" or is_pair:
        if len(axes) != 2:
            c.refuse(c.syntax, "needs the two axes to swap")
        axes = tuple(dict(zip(axes, axes[::-1], strict=True)).get(k, k) for k in array.axes)
    return make("transpose", array, data=axes)


@function("flip")
def _flip(c: Call, x: Syntax, axis: Syntax = NONE) -> Node:
    array = c.array(x)
    axes = c.axes(array, axis)
    key = ((SLICE, n - 1, n, -1) if k in axes else (ALL,) for k, n in enumerate(array.shape))
    return make("take", array, data=tuple(key))


@function("concatenate stack vstack hstack")
def _join(c: Call, first: Syntax, *rest: Syntax, axis: Syntax = ZERO) -> Node:
    if first.kind in ("list", "tuple") and len(rest) == 1:
        axis, rest = rest[0], ()
    parts = c.arrays((first, *rest))
    if c.name == "hstack" or (not c.is_code and all(it.shape[:-1] == (1,) for it in parts)):
        axis = numeral(min(1, len(parts[0].shape) - 1))
    if c.name == "vstack" and len(parts[0].shape) < 2 and c.is_code:
        parts = [it.reshape(1, *(it.shape or [1])) for it in parts]
    k = c.axis(parts[0], axis, extra=c.name == "stack")
    if c.name == "stack":
        parts = [it.reshape(*it.shape[:k], 1, *it.shape[k:]) for it in parts]
    return make("concatenate", *parts, data=k)


@function("split chunk")
def _split(c: Call, x: Syntax, count: Syntax, axis: Syntax = ZERO) -> Node:
    """PyTorch's split takes the length of a piece, where NumPy's takes how many there are."""
    array = c.array(x)
    k, n = c.axis(array, axis), c.reader.length(count)
    pieces = (
        lengths.quotient(array.shape[k], n)
        if c.name == "split" and (c.is_torch or c.syntax.form == "method")
        else n
    )
    if not isinstance(pieces, int) or not 0 < pieces <= 16:
        c.refuse(c.syntax, "must make a known number of equal pieces")
    width = lengths.quotient(array.shape[k], pieces)
    keys = [(*[(ALL,)] * k, (SLICE, width * m, width, 1)) for m in range(pieces)]
    return Node("tuple", tuple(make("take", array, data=key) for key in keys))


@function("repeat repeatinterleave")
def _repeat(c: Call, x: Syntax, times: Syntax, *, axis: Syntax) -> Node:
    array, n = c.array(x), c.reader.length(times)
    k = c.axis(array, axis)
    before, after = array.shape[: k + 1], array.shape[k + 1 :]
    copies = array.reshape(*before, 1, *after).stretch((*before, n, *after))
    return copies.reshape(*before[:-1], before[-1] * n, *after)


@function("tile")
def _tile(c: Call, x: Syntax, times: Syntax) -> Node:
    array, counts = c.array(x), c.lengths((times,))
    pairs = [*zip_longest(counts[::-1], array.shape[::-1], fillvalue=1)][::-1]
    copies = array.reshape(*(m for _, n in pairs for m in (1, n))).stretch(sum(pairs, ()))
    return copies.reshape(*map(math.prod, pairs))


@function("tensordot")
def _tensordot(c: Call, a: Syntax, b: Syntax, axis: Syntax) -> Node:
    x, y = c.array(a), c.array(b)
    if len(axis.args) != 2 or axis.kind not in ("tuple", "list"):
        c.refuse(axis, "must list the axes of each array, as in ([0, 1], [0, 1])")
    mine, theirs = c.axes(x, axis.args[0]), c.axes(y, axis.args[1])
    if [x.shape[k] for k in mine] != [y.shape[k] for k in theirs]:
        raise Misfit(f"{said(x.shape)} and {said(y.shape)} do not match along those axes")
    left = ascii_letters[: len(x.shape)]
    right = "".join(
        left[mine[theirs.index(k)]] if k in theirs else ascii_letters[26 + k] for k in y.axes
    )
    output = "".join(it for it in left + right if (left + right).count(it) == 1)
    return make("einsum", x, y, data=((left, right), output))


@function("pad")
def _pad(c: Call, x: Syntax, widths: Syntax, mode: Syntax | None = None) -> Node:
    array = c.array(x)
    if c.is_torch or (mode and mode.text != "constant"):
        c.refuse(c.syntax, "is read only as np.pad with zeros")
    is_nested = widths.kind in ("tuple", "list") and widths.args[0].kind in ("tuple", "list")
    pairs = [
        (c.lengths((it,)) * 2)[:2]
        for it in (widths.args if is_nested else [widths] * len(array.shape))
    ]
    if len(pairs) != len(array.shape):
        raise Misfit(f"{said(array.shape)} cannot be padded along {len(pairs)} axes")
    key = tuple((SLICE, before, n, 1) for (before, _), n in zip(pairs, array.shape, strict=True))
    shape = tuple(before + n + after for (before, after), n in zip(pairs, array.shape, strict=True))
    return make("scatter", array, data=(key, shape))


@function("addat")
def _add_at(c: Call, x: Syntax, places: Syntax, values: Syntax) -> Node:
    parts = places.args if places.kind == "tuple" else (places,)
    return indexing.put(c.reader, c.array(x), parts, values, "add at")


@function("indexadd")
def _index_add(c: Call, x: Syntax, axis: Syntax, places: Syntax, values: Syntax) -> Node:
    every = [x.new("slice", NONE, NONE, NONE)] * c.axis(c.array(x), axis)
    return indexing.put(c.reader, c.array(x), (*every, places), values, "add at")


@function("gather takealongaxis")
def _gather(c: Call, x: Syntax, a: Syntax, axis: Syntax) -> Node:
    array = c.array(x)
    where, ids = (a, c.array(axis)) if c.name == "gather" else (axis, c.array(a))
    k = c.axis(array, where)
    indexing.use_as_ids(c.reader.facts, ids, array.shape[k], 0)
    if ids.shape[:k] + ids.shape[k + 1 :] != array.shape[:k] + array.shape[k + 1 :]:
        raise Misfit(f"{said(ids.shape)} cannot pick along axis {k} of {said(array.shape)}")
    ranges = [
        make("arange", data=n).reshape(n, *[1] * (len(ids.shape) - m - 1))
        for m, n in enumerate(ids.shape)
    ]
    return make("take", array, *ranges[:k], ids, *ranges[k + 1 :], data=((AT, 0),) * len(ranges))


@function("einsum")
def _einsum(c: Call, pattern: Syntax, first: Syntax, *rest: Syntax) -> Node:
    arrays = [*map(c.array, (first, *rest))]
    left, arrow, output = pattern.text.replace(" ", "").partition("->")
    inputs, spare = left.split(","), [it for it in ascii_letters if it not in pattern.text]
    count = max(
        len(x.shape) - len(it) + 3 if "..." in it else 0
        for it, x in zip(inputs, arrays, strict=False)
    )
    dots = "".join(spare[: max(count, 0)])
    output = (
        output
        if arrow
        else "..." + "".join(sorted(it for it in left if it.isalpha() and left.count(it) == 1))
    )
    inputs = [
        it.replace("...", dots[len(dots) + len(it) - 3 - len(x.shape) :])
        for it, x in zip(inputs, arrays, strict=False)
    ]
    output, used = output.replace("...", dots), "".join(inputs)
    is_sound = all(it in ascii_letters for it in used) and set(dots) <= set(output) <= set(used)
    if (
        pattern.kind != "string"
        or left.count(",") != len(rest)
        or not is_sound
        or len(set(output)) < len(output)
    ):
        c.refuse(pattern, "is not a pattern for these arrays, such as 'bi,ij->bj'")
    for k, letters in enumerate(inputs[:]):  # a letter twice in one array picks its diagonal
        for m, letter in enumerate(letters):
            if letter in letters[:m] and m < len(arrays[k].shape):
                inputs[k] = inputs[k][:m] + spare[-1] + inputs[k][m + 1 :]
                inputs = [*inputs, letter + spare.pop()]
                arrays = [*arrays, make("eye", data=arrays[k].shape[m])]
    return make("einsum", *arrays, data=(tuple(inputs), output))
