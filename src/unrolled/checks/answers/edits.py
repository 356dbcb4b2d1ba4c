"""The slips that can be undone in one place of a formula. Each edit is only a guess."""

import itertools
import operator
from collections.abc import Callable, Iterator
from typing import NamedTuple

from unrolled.checks import slips
from unrolled.checks.notation.syntax import NONE, Syntax, numeral

ONE = numeral(1)
_REDUCTIONS = ("sum", "mean", "max", "min", "var", "std", "softmax", "logsumexp", "norm", "cumsum")


class Edit(NamedTuple):
    """A slip, and what takes the place of `old` once it is undone. `words` has a {} a part."""

    kind: str
    words: str
    old: Syntax
    new: Syntax
    parts: tuple[Syntax, ...] = ()
    everywhere: bool = False  # whether all that is written like `old` changes with it
    is_seen: bool = False  # whether the slip was shown in another way, and needs no trying


Edits = Iterator[Edit]


def operands(node: Syntax) -> tuple[Syntax, ...]:
    """The parts that are values: no indices, axes or shapes, and not the halves of a derivative."""
    if node.kind in ("name", "derivative", "keyword", "slope", "string"):
        return ()
    if node.kind == "call" and node.text not in ("einsum", "addat"):
        return tuple(
            it
            for k, it in enumerate(node.args)
            if it.kind != "keyword"
            and (k == 0 or node.text not in (*_REDUCTIONS, "reshape", "transpose", "permute"))
        )
    return node.args[
        : {"repeat": 1, "entry": 1, "index": 1, "power": 1, "either": 1, "put": 2}.get(node.kind)
    ]


def values(node: Syntax) -> list[Syntax]:
    found = {id(node): node}
    for part in operands(node):
        found |= {id(it): it for it in values(part)}
    return [*found.values()]


def applied(tree: Syntax, edit: Edit) -> Syntax:
    if tree is edit.old or (edit.everywhere and tree == edit.old):
        return edit.new
    args = [applied(arg, edit) for arg in tree.args]
    return tree if all(map(operator.is_, args, tree.args)) else tree.having(*args)


def turned(node: Syntax) -> Syntax:
    if node.bare.kind == "transpose":
        return node.bare.args[0]
    return node.new("transpose", node)  # in code too, this turns the last two axes of a stack


def scaled(node: Syntax, by: Syntax) -> Syntax:
    return node.new("product", by, node, text="⊙")


def divided(node: Syntax, by: Syntax) -> Syntax:
    return node.new("divide", node, by, text="/")


def plus(index: Syntax, by: int) -> Syntax:
    return index.new("add", index, numeral(by))


def factors_of(node: Syntax) -> tuple[Syntax, ...]:
    is_call = (
        node.kind == "call"
        and node.text in ("dot", "matmul", "outer", "multiply")
        and len(node.args) == 2
    )
    return node.args if node.kind == "product" or is_call else ()


def without(node: Syntax, first: int, end: int) -> Syntax:
    """A product with some of its factors taken out."""
    rest = node.args[:first] + node.args[end:]
    signs = (
        node.text[: max(first - 1, 0)] + node.text[end - (first > 0) :]
        if node.kind == "product"
        else ""
    )
    return node.new("product", *rest, text=signs[: len(rest) - 1]) if rest[1:] else rest[0]


def runs(node: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    """Each factor, or run of factors, and the product of the rest."""
    count = len(factors_of(node))
    for a, b in itertools.combinations(range(count + 1), 2):
        if b - a < count:
            yield (
                node.new("product", *node.args[a:b], text=node.text[a : b - 1])
                if b > a + 1
                else node.args[a],
                without(node, a, b),
            )


def signs(node: Syntax) -> Edits:
    words = "One term of your answer has the wrong sign."
    terms = node.args if node.kind == "add" else node.args[::2] if node.kind == "cases" else ()
    terms += (
        node.args[:1] if node.kind == "call" and len(node.args) == 1 and node.text != "tanh" else ()
    )
    for term in (*terms, *[node] * (node.kind in ("add", "negate"))):
        yield Edit(
            "sign", words, term, term.args[0] if term.kind == "negate" else term.new("negate", term)
        )
    if node.kind == "put" and node.text in ("add", "subtract"):
        yield Edit("sign", words, node.args[1], node.new("negate", node.args[1]))


def transposes(node: Syntax) -> Edits:
    if node.kind == "transpose" or (
        node.kind == "call" and node.text in ("transpose", "t", "swapaxes", ".mT")
    ):
        yield Edit(
            "transpose", "Your answer has a transpose that does not belong.", node, node.args[0]
        )
    for part in node.args if node.kind == "add" else factors_of(node):
        words = (
            "One term of your answer is transposed."
            if node.kind == "add"
            else "Your answer lacks a transpose."
        )
        if part.bare.kind != "transpose" or node.kind == "add":
            yield Edit(
                "transpose",
                words,
                node,
                node.having(*(turned(it) if it is part else it for it in node.args)),
            )
    if node.kind == "call" and node.text == "outer":
        yield Edit("transpose", "An outer product is transposed.", node, turned(node))
    for (k, a), (m, b) in itertools.combinations(enumerate(factors_of(node)), 2):
        if "transpose" in (a.kind, b.kind):
            yield Edit(
                "transpose",
                "Your answer transposes the wrong factor.",
                node,
                node.put(k, turned(a)).put(m, turned(b)),
            )


def kinds_of_product(node: Syntax) -> Edits:
    if not (factors := factors_of(node)):
        return
    signs = node.text if node.kind == "product" else "⊙" if node.text == "multiply" else "@"
    for k, sign in enumerate(signs):
        is_entrywise = sign == "⊙" or (sign == "*" and bool(node.library))
        other = ("@" if node.library else " ") if is_entrywise else "⊙"
        new = node.new("product", *factors, text=signs[:k] + other + signs[k + 1 :])
        words = (
            "Your answer multiplies entry by entry where a matrix product belongs."
            if is_entrywise
            else (
                "Your answer has a matrix product where the entries should be multiplied one by "
                "one."
            )
        )
        yield Edit("shape", words, node, new)
        if factors[k].kind == "transpose" and not is_entrywise:
            yield Edit(
                "shape",
                (
                    "Your answer is a dot product, which adds the entries up. Multiply them one "
                    "by one."
                ),
                node,
                new.put(k, turned(factors[k])),
            )
    if len(factors) == 2 and node.text != "outer":
        bare = (it.args[0] if it.kind == "transpose" else it for it in factors)
        yield Edit(
            "shape",
            (
                "Your answer needs an outer product: every entry of one times every entry of the "
                "other."
            ),
            node,
            node.new("call", *bare, text="outer"),
        )


def orders(node: Syntax) -> Edits:
    words, factors = "Your answer has two factors in the wrong order.", factors_of(node)
    for k, m in itertools.permutations(range(len(factors)), 2):
        rest = [*factors[:k], *factors[k + 1 :]]
        yield Edit("order", words, node, node.having(*rest[:m], factors[k], *rest[m:]))
        if m > k + 1:
            yield Edit("order", words, node, node.put(k, factors[m]).put(m, factors[k]))
    for k, m in (
        itertools.combinations(range(len(node.args)), 2)
        if node.kind in ("rows", "list", "tuple")
        else ()
    ):
        yield Edit(
            "order",
            "Two blocks are in the wrong order.",
            node,
            node.put(k, node.args[m]).put(m, node.args[k]),
        )
    if node.kind == "call" and node.text == "where" and len(node.args) == 3:
        yield Edit(
            "slope",
            "Your answer keeps the wrong side of its condition.",
            node,
            node.having(node.args[0], node.args[2], node.args[1]),
        )
    if node.kind == "compare" and (
        other := {">": "<", "<": ">", r"\le": ">", r"\ge": "<", "==": r"\neq", r"\neq": "=="}.get(
            node.text
        )
    ):
        yield Edit(
            "slope",
            "Your answer keeps the wrong side of its condition.",
            node,
            node.new("compare", *node.args, text=other),
        )


def axes(node: Syntax) -> Edits:
    """A reduction along the wrong axis, one that drops its axis, and an einsum's wrong letter."""
    if node.kind == "call" and node.text in (
        *_REDUCTIONS,
        "rowsum",
        "colsum",
        "rowmean",
        "colmean",
    ):
        own = [
            it
            for it in node.args[1:]
            if it.kind == "keyword" and not it.text.startswith(("axis", "dim", "keepdim"))
        ]
        keeps = [it for it in node.args if it.text.startswith("keepdim")]
        keep = node.new("keyword", node.new("word", text="True"), text="keepdims")
        base = Syntax(
            "call",
            node.args[:1],
            node.text.removeprefix("row").removeprefix("col"),
            node.library,
            form="library",
        )
        if node.text != "softmax":
            yield Edit(
                "shape",
                (
                    "Your answer drops the axis that it reduces, so the result is spread along "
                    "the wrong one. Keep it."
                ),
                node,
                node.having(*(it for it in node.args if it not in keeps), *[keep] * (not keeps)),
            )
        pairs = [node.new("tuple", *map(numeral, it)) for it in ((0, 1), (0, 2, 3), (1, 2))]
        for axis, kept in itertools.product(
            [*map(numeral, (0, 1, -1, -2)), *pairs, NONE], (keeps, [keep])
        ):
            words = "Your answer goes along the wrong axis."
            yield Edit(
                "sum" if axis.kind == "tuple" else "index",
                words,
                node,
                base.having(*base.args, node.new("keyword", axis, text="axis"), *kept, *own),
            )
    if node.kind == "call" and node.text == "einsum":
        pattern = node.args[0]
        for k, (old, new) in itertools.product(
            range(len(pattern.text)),
            itertools.permutations(sorted(set(filter(str.isalpha, pattern.text))), 2),
        ):
            start, text = max(pattern.text.rfind(it, 0, k) for it in ",>") + 1, pattern.text
            if text[k] == old:
                swapped = text[:start] + text[start:k].replace(new, old) + new + text[k + 1 :]
                yield Edit(
                    "index",
                    "Your answer has a wrong letter in its einsum.",
                    pattern,
                    pattern.new("string", text=swapped),
                )


def repeats(node: Syntax) -> Edits:
    if node.kind == "put" and node.text in ("", "add") and node.args[2].bare.kind != "compare":
        yield Edit(*slips.LOST_REPEAT, node, node.new("put", *node.args, text="add at"))
    if node.kind == "put" and not node.text:
        yield Edit(
            "route",
            "Your answer sets these entries, where it should add to them.",
            node,
            node.new("put", *node.args, text="add"),
        )


def may_be_a_slope(node: Syntax) -> bool:
    """A slope is made of one quantity, and of no gradient."""
    parts = values(node)
    names = {part.text for part in parts if part.kind == "name"}
    return (
        len(names) == 1 and all(part.kind != "derivative" for part in parts)
    ) or node.bare.kind in ("compare", "slope")


def misplaced(tree: Syntax) -> Edits:
    """A factor that goes entry by entry, applied on the wrong side of a matrix or of a sum."""
    for node in values(tree):
        for factor, rest in runs(node) if node.kind == "product" and set(node.text) - {"@"} else ():
            removed = applied(tree, Edit("", "", node, rest))
            for place in (
                values(removed)
                if factor.bare.kind != "transpose"
                and (may_be_a_slope(factor) or factor.kind == "name")
                else ()
            ):
                if {it for it in place if it.kind == "name"} == {
                    it for it in factor if it.kind == "name"
                }:
                    continue  # h (1 − h) for 1 − h² is the wrong slope, and no factor out of place
                moved = applied(removed, Edit("", "", place, scaled(place, factor)))
                if place.bare.kind == "add" or any(
                    it.kind == "add" and place in it.args for it in values(removed)
                ):
                    kind = (
                        "factor"
                        if factor.bare.kind == "divide"
                        else "slope"
                        if may_be_a_slope(factor)
                        else "order"
                    )
                    yield Edit(
                        kind, "The factor {} multiplies the wrong terms.", tree, moved, (factor,)
                    )
                elif place.kind != "number":
                    yield Edit(
                        "order",
                        (
                            "Your answer has its factors in the wrong order: {} is applied at "
                            "the wrong point."
                        ),
                        tree,
                        moved,
                        (factor,),
                    )


def slopes(tree: Syntax, words: str, slope: Syntax) -> Edits:
    """An activation's slope that is lost, that is wrong, or that comes twice."""
    parts = values(tree)
    for node in (it for it in parts if it.kind not in ("number", "group")):
        yield Edit(*slips.missing_slope(words), node, scaled(node, slope))
        for k in range(len(node.args) + 1) if node.kind == "product" and not node.library else ():
            diagonal = node.new("call", slope, text="diag")
            yield Edit(
                *slips.missing_slope(words),
                node,
                node.new(
                    "product",
                    *node.args[:k],
                    diagonal,
                    *node.args[k:],
                    text=node.text[:k] + " " + node.text[k:],
                ),
            )
    wrong = f"Your answer has {{}} where {words.replace('{', '{{').replace('}', '}}')} belongs."
    for node in parts:
        if node is not tree and node.kind != "group" and may_be_a_slope(node):
            yield Edit("slope", wrong, node, slope, (node,))
        for factor, rest in runs(node):
            if factor.kind == "product" and may_be_a_slope(factor):
                yield Edit("slope", wrong, node, scaled(rest, slope), (factor,))
    for node in (it for it in parts if it.kind == "product"):
        yield Edit("slope", f"Your answer has {words} once too often.", node, divided(node, slope))


def extra_factors(node: Syntax) -> Edits:
    for factor, rest in runs(node):
        is_slope = may_be_a_slope(factor) and (
            factor.bare.kind in ("compare", "slope") or any(it.text == "1" for it in values(factor))
        )
        yield Edit(
            "slope" if is_slope else "factor",
            "Your answer has a factor that does not belong: {}.",
            node,
            rest,
            (factor,),
        )
    if node.kind == "divide":
        yield Edit(
            "factor",
            "Your answer divides by {}, which does not belong.",
            node,
            node.args[0],
            node.args[1:],
        )
        yield Edit(
            "factor",
            "Your answer divides by {}, where it should multiply.",
            node,
            scaled(*node.args),
            node.args[1:],
        )
    for by in (-1, 1) if node.kind == "power" else ():
        counts_steps = any(part.kind == "name" for part in node.args[1])
        yield Edit(
            "index" if counts_steps else "factor",
            "An exponent of your answer is one out.",
            node,
            node.put(1, plus(node.args[1], by)),
        )
    if node.kind == "call" and node.text == "sqrt":
        yield Edit(
            "factor", "Your answer has a square root that does not belong.", node, node.args[0]
        )
    for k, term in enumerate(node.args if node.kind == "add" else ()):
        rest = node.having(*node.args[:k], *node.args[k + 1 :])
        yield Edit("route", "Your answer has a term that does not belong: {}.", node, rest, (term,))


def names(tree: Syntax, quantities: list[Syntax], alike: Callable[[Syntax, Syntax], bool]) -> Edits:
    """One quantity for another, at the same steps."""
    for old in (it for it in values(tree) if it.kind in ("name", "derivative")):
        steps = (old if old.kind == "name" else old.args[1].bare).args
        others = [
            it.having(*steps) if it.kind == "name" else it.put(1, it.args[1].having(*steps))
            for it in quantities
        ]
        for new in dict.fromkeys([*quantities, *others]):
            if new != old and alike(old, new):
                yield from both_ways(
                    "name", "Your answer has {} where {} belongs.", old, new, tree, old, new
                )


def lost_factors(tree: Syntax, quantities: list[Syntax], entrywise: bool) -> Edits:
    places = [
        it for it in values(tree) if it is tree or it.kind not in ("group", "number", "transpose")
    ]
    for node, new in itertools.product(places, quantities):
        pairs = [pair for it in (new, turned(new)) for pair in ((it, node), (node, it))]
        others = [node.new("product", *pair, text="@" if node.library else " ") for pair in pairs]
        for way in [scaled(node, new)] if entrywise else [divided(node, new), *others]:
            yield Edit(
                "factor", "Your answer lacks one factor of a product: {}.", node, way, (new,)
            )


def lost_parts(node: Syntax) -> Edits:
    """The other way round: a part of the right formula, with something lost from it."""
    for factor, rest in runs(node):
        if factor.bare.kind != "number":
            yield Edit("factor", "Your answer lacks one factor of a product.", node, rest)
    for k in range(len(node.args)) if node.kind == "add" and ONE not in node.args else ():
        words = "Your answer loses one term of a sum: each use, or route, adds its own."
        yield Edit("route", words, node, node.having(*node.args[:k], *node.args[k + 1 :]))


def both_ways(
    kind: str, words: str, old: Syntax, new: Syntax, tree: Syntax, *parts: Syntax
) -> Edits:
    """With every `old` changed, and then with this one alone."""
    same = [it for it in tree if it == old]
    if same[0] is old:
        yield Edit(kind, words, old, new, parts, everywhere=True)
    if len({id(it) for it in same}) > 1:
        yield Edit(kind, words, old, new, parts)
