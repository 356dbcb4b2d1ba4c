"""The parts of the grammar that hold other formulas: brackets, sums, matrices, cases and ranges."""

from typing import TYPE_CHECKING

from unrolled.checks.notation.syntax import NONE, RELATIONS, Syntax, name, numeral
from unrolled.checks.notation.tokens import is_letter, letters

if TYPE_CHECKING:
    from unrolled.checks.notation.parser import Parser

_REPEATS = {"sum": "sum", "Sigma": "sum", "prod": "product", "Pi": "product", "max": "max"}


def members(p: "Parser", start: int) -> Syntax:
    """One formula, or a tuple of them."""
    first = p.expression()
    if p.skip(r"\over"):
        return p.node("divide", start, first, p.expression(), text="/")
    found = [first]
    while p.skip(",") and p.peek():
        found.append(p.expression())
    return p.node("tuple", start, *found) if p.text(p.at - 1) == "," or found[1:] else first


def bracketed(p: "Parser") -> Syntax:
    """What the brackets here hold."""
    start, end = p.at, p.after(p.at)
    outer, p.bars = p.bars, []
    node = p.stretch(start + 1, end - 1)
    p.at, p.bars = end, outer
    return node


def _between(p: "Parser", closer: str) -> Syntax:
    outer, p.bars = p.bars, [closer]
    node = p.sum()
    p.bars = outer
    p.take(closer)
    return node


def group(p: "Parser") -> Syntax | None:
    start, token = p.at, p.peek()
    if starts_repeat(p):
        return _repeat(p)
    if token in ("(", "{"):
        inside = bracketed(p)
        is_bare = inside.kind == "tuple" or (token == "{" and inside.kind in ("name", "derivative"))
        return inside if is_bare else p.node("group", start, inside)
    if token in ("[", r"\begin{bmatrix}"):
        return _matrix(p, *((",", ";") if token == "[" else ("&", r"\\")))
    if p.skip(r"\begin{cases}"):
        return _cases(p, start)
    if p.skip(r"\frac"):
        if len(p.peek()) == 2 and p.peek().isdigit():  # \frac12
            return p.node("divide", start, *map(numeral, p.take()), text="/")
        return p.node("divide", start, p.script(), p.script(), text="/")
    if p.skip("|"):
        return p.node("call", start, _between(p, "|"), text="bars")
    if p.skip(r"\|"):
        return _norm(p, _between(p, r"\|"), start)
    if p.skip(r"\langle"):
        return p.node("call", start, _between(p, ","), _between(p, r"\rangle"), text="inner")
    if p.skip(r"\underbrace"):
        inside = p.script()
        p.at = p.after(p.at + 1) if p.peek() in ("_", "^") else p.at
        return inside
    return None


def _norm(p: "Parser", inside: Syntax, start: int) -> Syntax:
    power = None
    if p.peek() == "^" and p.text(p.after(p.at + 1)) == "_":  # ‖x‖^2_2
        p.take()
        power = p.script()
    kind = "F"
    if p.skip("_"):
        kind, end = p.spelled(p.at, p.after(p.at)), p.after(p.at)
        if kind not in ("1", "2", "F"):
            p.refuse("is not the norm 1, 2 or F", p.at, end)
        p.at = end
    norm = p.node("call", start, inside, text=f"norm {kind}")
    return p.node("power", start, norm, power, text="^") if power else norm


def _matrix(p: "Parser", between_entries: str, between_rows: str) -> Syntax:
    start, end, rows = p.at, p.after(p.at), list[Syntax]()
    outer, p.bars = p.bars, []
    with p.within(start + 1, end - 1):
        while not rows or (p.skip(between_rows) and p.peek()):
            entries = [p.expression()]
            while p.skip(between_entries) and p.peek():
                entries.append(p.expression())
            rows.append(p.node("list", start, *entries))
    p.at, p.bars = end, outer
    if rows[1:]:
        return p.node("rows", start, *rows)
    return p.node("list" if entries[1:] or p.library else "group", start, *entries)


def _cases(p: "Parser", start: int) -> Syntax:
    parts: list[Syntax] = []
    while not parts or (p.skip(r"\\") and p.peek() != r"\end{cases}"):
        parts.append(p.sum())
        while p.skip(",", "&", "for", ":"):
            pass
        tests = [] if p.skip("otherwise") else p.conditions()
        parts.append(p.product_of(tests, "&" * (len(tests) - 1), start) if tests else numeral(1))
        p.skip(",", ".", ";")
    p.take(r"\end{cases}")
    return p.node("cases", start, *parts)


def picks(p: "Parser") -> bool:
    """Whether the brackets here pick entries, as in E[w_t], and are no factor, as in W[h, x]."""
    inside = range(p.at + 1, p.after(p.at) - 1)
    if p.library or p.page or not p.glued(p.at):
        return bool(p.library) and (p.glued(p.at) or p.text(p.at - 1) in (")", "]"))
    starts = [
        k for k in inside if is_letter(p.texts[k]) and p.run(k - 1) <= k and p.text(k - 1) != "_"
    ]
    keys = [next(iter(p.matcher.matches(k)), None) for k in starts]
    used = [it.key for it in keys if it and it.key not in p.known.sizes and it.key not in p.bound]
    signs = {p.texts[k] for k in p.outside(inside.start, inside.stop)}
    if signs & {";", *RELATIONS} or (used and signs & {"+", "-", "*", "/"}):
        return False
    return len(used) < 2 and all(key in p.known.inputs for key in used)


def keys(p: "Parser") -> list[Syntax]:
    """What Python's brackets hold: places, slices, None and the dots."""
    start, end, found = p.at, p.after(p.at), list[Syntax]()
    outer, p.in_index, p.bars = (p.in_index, p.bars), True, []
    with p.within(start + 1, end - 1):
        while not found or (p.skip(",") and p.peek()):
            first, parts = p.at, list[Syntax]()
            while not parts or (len(parts) < 3 and p.skip(":")):
                if p.skip(r"\dots"):
                    parts.append(p.node("word", first, text="..."))
                else:
                    is_left_out = p.peek() == ":" or (bool(parts) and p.peek() in (",", ""))
                    parts.append(NONE if is_left_out else p.expression())
            found.append(p.node("slice", first, *[*parts, NONE][:3]) if parts[1:] else parts[0])
    p.at, (p.in_index, p.bars) = end, outer
    return found


def starts_repeat(p: "Parser") -> bool:
    token, end = p.peek(), p.run(p.at)
    word = p.spelled(p.at, end)
    if token in (r"\sum", r"\prod") or token in (r"\Sigma", r"\Pi"):
        return not p.known.has(letters(token))
    return (
        (token == r"\max" or word in _REPEATS)
        and p.text(max(end, p.at + 1)) == "_"
        and not p.known.may_start(word + p.text(end + 1))
    )


def _repeat(p: "Parser") -> Syntax:
    """Over an index's whole range, under a condition, from a to b, or over no named index."""
    start = p.at
    p.at = p.at + 1 if p.peek().startswith("\\") else p.run(p.at)
    kind, outer = _REPEATS[p.spelled(start, p.at)], (p.bound, p.in_index)
    p.in_index, indices, first, tests = True, [""], NONE, list[Syntax]()
    last = p.script() if p.skip("^") else NONE
    if p.skip("_"):
        braced = p.peek() in ("{", "(")
        end = p.after(p.at) if braced or p.page else max(p.at + 1, _run_of_indices(p))
        with p.within(p.at + braced, min(end - braced, p.stop)):
            indices, first, last, tests = _limits(p, last)
        p.at = end
    last = p.script() if p.skip("^") else last
    p.bound, p.in_index = outer[0] | set(indices), outer[1]
    node = p.term()
    p.bound = outer[0]
    for index in reversed(indices):
        node, tests = p.node("repeat", start, node, first, last, *tests, text=f"{kind} {index}"), []
    return node


def _run_of_indices(p: "Parser") -> int:
    """Σ_ij has two indices, but Σ_tx_t has one."""
    end = p.run(p.at)
    return end if end - p.at <= 4 and (p.text(end) == "(" or not p.glued(end)) else p.at + 1


def _limits(p: "Parser", last: Syntax) -> tuple[list[str], Syntax, Syntax, list[Syntax]]:
    start, indices = p.at, list[str]()
    while not indices or p.skip(",") or is_letter(p.peek()):
        if not is_letter(p.peek()):
            p.refuse("stands where an index should be")
        indices.append(letters(p.take()))
    p.bound = p.bound | set(indices)
    if p.skip(r"\in"):
        return indices, *ends_of_range(p), []
    if p.skip("="):
        first = p.sum()
        if p.skip(r"\dots", ":"):
            last = p.sum()
        return indices, first, last, p.conditions() if p.skip(",") else []
    if p.peek() in RELATIONS:
        p.at = start
    return indices, NONE, last, p.conditions()


def ends_of_range(p: "Parser") -> tuple[Syntax, Syntax]:
    """The least and the greatest of `1, 2, …, T`, of `T, …, 1` or of `range(T)`."""
    start = p.at
    if p.spelled(start, p.run(start)) == "range":
        p.at = p.run(start)
        inside = bracketed(p)
        ends = [*inside.args] if inside.kind == "tuple" else [NONE, inside]
        if len(ends) != 2:
            p.refuse("has a step, which the checker does not read", start, p.at)
        return ends[0], p.node("add", start, ends[1], numeral(-1))
    closer, ends = {"(": ")", "[": "]", "{": "}"}.get(p.peek()), []
    p.at += bool(closer)
    while not ends or p.peek() in (",", r"\dots"):
        is_last = r"\dots" in p.texts[p.at : p.at + 2]
        while p.skip(",", r"\dots"):
            pass
        ends.append(p.sum())
        if is_last:
            break
    if closer:
        p.take(closer)
    if len(ends) < 2:
        p.refuse("is not a range such as 1..T", start, p.at)
    is_downward = ends[-1].kind == "number" and ends[0].kind != "number"
    return (ends[-1], ends[0]) if is_downward else (ends[0], ends[-1])


def generator(p: "Parser", start: int, end: int) -> Syntax | None:
    """The inside of sum(… for t in range(1, T + 1)), if that is what these tokens are."""
    word = next((k for k in p.outside(start, end) if p.texts[k : k + 3 : 2] == ["for", r"\in"]), 0)
    if not word:
        return None
    index, outer = letters(p.text(word + 1)), p.bound
    with p.within(word + 3, end):
        first, last = ends_of_range(p)
    p.bound = outer | {index}
    term = p.node("group", start, p.stretch(start, word))
    p.bound = outer
    # range(T) runs over every step or entry, wherever the forward pass starts counting.
    is_whole = first is NONE and last.args[0].kind == "name"
    limits = (NONE, NONE) if is_whole else (numeral(0) if first is NONE else first, last)
    return p.node("repeat", start, term, *limits, text=f"sum {index}")


def elided(p: "Parser", before: Syntax) -> Syntax:
    """The rest of x_1 + x_2 + … + x_V, as a sum from 3 to V."""
    start = p.at - 1
    p.take("+")
    last = p.term()
    places = ([i for it in term if it.kind == "name" for i in it.args] for term in (before, last))
    for first, end in zip(*places, strict=False):
        if first.kind == "number" and end.text in p.known.sizes:
            used = {it.text for it in last}
            spare = next(it for it in "kijqrsuv" if it not in used and not p.known.has(it))
            moved = {
                it: it.having(*(i.swap({end: name(spare)}) for i in it.args))
                for it in last
                if it.kind == "name" and it.args
            }
            after = p.node("add", start, first, numeral(1))
            return p.node("repeat", start, last.swap(moved), after, end, text=f"sum {spare}")
    p.refuse("stands for terms that cannot be told. Write them as a sum with Σ", start)
