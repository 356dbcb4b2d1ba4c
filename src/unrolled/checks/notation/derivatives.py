"""The part of the grammar that reads derivatives, from ∂L/∂W to dW."""

from typing import TYPE_CHECKING

from unrolled.checks.notation import groups, words
from unrolled.checks.notation.spellings import LOSSES
from unrolled.checks.notation.syntax import Syntax
from unrolled.checks.notation.tokens import is_letter

if TYPE_CHECKING:
    from unrolled.checks.notation.parser import Parser

_DIFFERENTIALS = (r"\partial", "d", r"\mathrm{d}", r"\delta")


def derivative(p: "Parser") -> Syntax | None:
    r"""∂L/∂x, with d for ∂, as a fraction, or as \nabla_x L. None if there is none here."""
    start, token = p.at, p.peek()
    if token in (r"\nabla", r"\partial") and p.peek(1) == "_":
        p.at += 2
        by = groups.bracketed(p) if p.peek() == "{" else _quantity(p)
        return p.node(
            "derivative", start, p.node("loss", start) if p.stands_apart() else _top(p), by
        )
    if p.skip(r"\nabla"):
        of = _quantity(p)
        parameters = p.known.functions.get(of.text, ((), None))[0]
        if len(parameters) == 1:  # ∇J(θ)
            return p.node("derivative", start, of, p.node("name", start, text=parameters[0]))
        return p.node("derivative", start, p.node("loss", start), of)
    if p.skip(r"\pdv"):
        middle = p.after(p.at)
        top, p.at = _top_of(p, p.at + 1, middle - 1), middle
        return p.node("derivative", start, top, p.script())
    if parts := _fraction(p) or _slashed(p):
        (first, middle), p.at, end = parts
        above = _top_of(p, first, middle) if first < middle else None
        if end:
            bottom, p.at = p.stretch(p.at, end - 1), end
        else:
            bottom = _quantity(p)
        return p.node("derivative", start, above or p.term(), bottom)
    if token == r"\partial":
        words = "is a second derivative. Write it as ∂/∂x ∂f/∂x" if p.peek(1) == "^" else ""
        p.refuse(words or "needs both halves of a derivative, as in ∂L/∂x", start, start + 2)
    return None


_Parts = tuple[tuple[int, int], int, int]  # the top, where the bottom starts, and its brace's end


def _fraction(p: "Parser") -> _Parts | None:
    k = p.at + (p.peek() == r"\frac")
    if p.text(k) != "{" or p.text(k + 1) not in _DIFFERENTIALS:
        return None
    end = p.after(k)
    if k > p.at:
        middle, bottom, end = end - 1, end + 1, p.after(end)
    else:
        middle = next((m for m in p.outside(k + 1, end) if p.texts[m] == r"\over"), end)
        bottom = middle + 1
    return ((k + 2, middle), bottom + 1, end) if _is_pair(p, k + 1, middle, bottom) else None


def _slashed(p: "Parser") -> _Parts | None:
    """dL/dx, and code's dL_dx and dLdx."""
    start = p.at
    if p.peek() not in _DIFFERENTIALS:
        return None
    for k in p.outside(start + 1, min(p.stop, start + 60)):
        text = p.texts[k]
        if text == "/":
            return ((start + 1, k), k + 2, 0) if _is_pair(p, start, k, k + 1) else None
        bottom = k + (text == "_")
        if p.text(bottom) == "d" and _is_loss(p, start + 1, k) and _is_pair(p, start, k, bottom):
            word = p.spelled(start, p.run(start, underscores=True))
            return None if p.known.has(word) else ((start + 1, k), bottom + 1, 0)
        is_part = is_letter(text) or text.isdigit() or text in "_^{(['~" or text in words.ACCENTS
        if not (is_part and (p.glued(k) or k == start + 1 or p.texts[k - 1] in words.ACCENTS)):
            return None
    return None


def _is_loss(p: "Parser", start: int, end: int) -> bool:
    return start < end and p.spelled(start, end) in LOSSES and "_" not in p.texts[start:end]


def _is_pair(p: "Parser", top: int, middle: int, bottom: int) -> bool:
    """Whether differentials stand at `top` and `bottom`. A d may be a size, or start a name."""
    if p.text(bottom) not in _DIFFERENTIALS or p.text(top + 1) in ("_", "^"):
        return False
    if r"\partial" in (p.texts[top], p.texts[bottom]) or _is_loss(p, top + 1, middle):
        return p.text(bottom + 1) not in ("", "_", "^", "}")
    ends = [it.end for it in p.matcher.matches(bottom + 1) if p.known.is_quantity(it.key)]
    given = p.known.inputs | p.known.sizes.keys()
    others = [it.end + (it.key in given) for it in p.matcher.matches(bottom) if it.end > bottom + 1]
    is_name, is_own = bool(ends), max(others, default=0) > max(ends, default=0)
    is_factor = p.known.is_quantity(p.spelled(top, top + 1)) and not p.glued(top + 1)
    above = top + 1 == middle or p.text(top + 1) == "(" or bool(words.function_at(p, top + 1)[0])
    above = above or any(
        it.end >= middle or p.text(it.end) == "(" for it in p.matcher.matches(top + 1)
    )
    return bool(above) and is_name and not is_own and not is_factor


def _top_of(p: "Parser", start: int, end: int) -> Syntax:
    """What is differentiated. A loss may go by a name that the forward pass does not use."""
    if _is_loss(p, start, end) and not p.known.is_quantity(p.spelled(start, end)):
        return p.node("loss", start)
    return p.stretch(start, end)


def _top(p: "Parser") -> Syntax:
    start, end = p.at, max(p.run(p.at), p.at + 1)
    if p.text(end) in ("_", "^") or not _is_loss(p, start, end):
        return _quantity(p)
    top, p.at = _top_of(p, start, end), end
    words.skip_arguments(p)
    return top


def _quantity(p: "Parser") -> Syntax:
    """A name or a group, with its entries and with no power."""
    start, node = p.at, p.atom()
    while True:
        if p.skip("_"):
            node = p.node("entry", start, node, *p.subscript())
        elif p.peek() == "[" and groups.picks(p):
            node = p.node("index", start, node, *groups.keys(p))
        else:
            return node
