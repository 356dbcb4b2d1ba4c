"""The part of the grammar that reads words: names, functions, and gradients such as dW."""

import re
from typing import TYPE_CHECKING

from unrolled.checks.notation import groups, spellings
from unrolled.checks.notation.calls import FUNCTIONS
from unrolled.checks.notation.names import Match
from unrolled.checks.notation.source import nearest
from unrolled.checks.notation.spellings import ACCENTS
from unrolled.checks.notation.syntax import RELATIONS, Syntax, name, numeral
from unrolled.checks.notation.tokens import REMARK, is_letter, letters
from unrolled.checks.notation.writing import unicode
from unrolled.checks.verdict import Undefined

if TYPE_CHECKING:
    from unrolled.checks.notation.parser import Parser

_SLOPE = re.compile(r"d(\w+)|(\w+?)(?:prime|derivative|deriv|grad)")
_LABEL = re.compile("(?![i-n]+$)[a-z]{3,}")  # as in h_new
_CONSTANTS = {"pi": "pi", "inf": "inf", "infty": "inf", "e": "e"}


def _function_named(word: str) -> str:
    word = word if word in FUNCTIONS else "layernorm" if word == "LN" else word.lower()
    function = spellings.FUNCTIONS.get(word, word)
    return function if function in FUNCTIONS and word not in _CONSTANTS else ""


def function_at(p: "Parser", k: int) -> tuple[str, bool, int]:
    """The function that is spelled from token k, whether it is its slope, and where it ends."""
    token = p.text(k)
    ends = [k + 1] if len(token) > 1 else []
    for end in dict.fromkeys([p.run(k, underscores=True), p.run(k), *ends]):
        word = p.spelled(k, end)
        is_called = p.text(end) in ("(", "'") or len(token) > 1
        stands_alone = len(word) > 2 and end == p.run(k) and not p.library and word.islower()
        if (function := _function_named(word)) and (is_called or stands_alone or word == "ln"):
            return function, False, end
        if (
            (slope := _SLOPE.fullmatch(word))
            and p.text(end) == "("
            and _function_named(slope[1] or slope[2])
        ):
            return _function_named(slope[1] or slope[2]), True, end
    return "", False, k


def _prefix_of_gradient(p: "Parser", k: int) -> int:
    """Where the name starts in dW, grad_W, W with a bar, or δ_W. Otherwise 0."""
    token = p.text(k)
    if token == r"\bar" or (token == r"\delta" and not p.known.has("delta")):
        return (
            k
            + 1
            + (p.text(k + 1) in ("_", "^"))
            + (p.text(k + 1) in ("_", "^") and p.text(k + 2) == "{")
        )
    for prefix in spellings.GRADIENTS:
        end = k + 1 if letters(token) == prefix else k + len(prefix)
        if (
            p.spelled(k, end) == prefix
            and "_" not in p.texts[k:end]
            and (p.glued(end) or len(token) > 1)
        ):
            return end + (p.text(end) == "_")
    return 0


def _ways(p: "Parser", k: int) -> list[tuple[Match, bool]]:
    """Each known name that starts at token k, and whether it stands for its gradient."""
    ways = [(match, False) for match in p.matcher.matches(k)]
    for match, _ in ways[:]:
        if p.text(match.end) == "_" and p.spelled(match.end, p.run(match.end + 1)) in (
            "grad",
            "bar",
        ):
            ways.append((match._replace(end=p.run(match.end + 1)), True))
    if first := _prefix_of_gradient(p, k):
        for match in p.matcher.matches(first):
            is_braced = p.text(first - 1) == "{"
            if p.known.is_quantity(match.key) and (not is_braced or p.text(match.end) == "}"):
                ways.append((match._replace(end=match.end + is_braced), True))
    return sorted(ways, key=lambda way: (-way[0].end, -len(way[0].key) - way[1] * 0.5))


def _word_goes_on(p: "Parser", k: int) -> bool:
    """Whether token k is in the middle of a run of letters."""
    return p.run(k - 1) > k or (p.text(k) == "_" and p.text(k - 1).isalnum())


def _can_finish(p: "Parser", k: int, depth: int = 0) -> bool:
    """Letters side by side are a product only if each is known, and never in code."""
    if not _word_goes_on(p, k) or len(p.text(k)) > 1 or len(p.text(k - 1)) > 1:
        return p.text(k) != "_" or p.page
    if p.library or depth > 8 or p.text(k) == "_" or (p.text(k).isdigit() and not p.page):
        return False
    is_index = p.is_index(p.text(k), strictly=True) and p.in_index
    ends = [match.end for match, _ in _ways(p, k)[:3]] + [k + 1] * is_index
    is_power = p.texts[k : k + 2] == ["e", "^"]
    return (
        is_power or bool(function_at(p, k)[0]) or any(_can_finish(p, it, depth + 1) for it in ends)
    )


def word(p: "Parser") -> Syntax:
    start = p.at
    library = _library(p)
    function, is_slope, end = function_at(p, p.at)
    if library:
        return _from_library(p, library, start)
    ways = [way for way in _ways(p, start) if _can_finish(p, way[0].end)]
    is_called = p.text(end) == "(" and p.glued(end) and end > start + 1
    if ways and (
        ways[0][0].end > end
        or (ways[0][0].end == end and (not is_called or ways[0][0].key in p.known.functions))
    ):
        return _named(p, *ways[0])
    if function and not (function == "phi" and _is_any_function(p, "phi")):
        p.at = end
        return call(p, function, start, is_slope)
    return _undefined(p) or _refuse_word(p)


def _named(p: "Parser", match: Match, is_gradient: bool) -> Syntax:
    start, key, known = p.at, match.key, p.known
    indices = p.indices_of([*filter(None, [match.step]), *match.indices])
    p.at = match.end
    if indices and key in known.stepped and p.texts[p.at : p.at + 2] in (["-", "1"], ["+", "1"]):
        t, sign = p.text(p.at - 1), p.peek()
        if p.glued(p.at) and p.glued(p.at + 1) and t.isalpha() and "{" not in p.source.text:
            words = f"could have the step _{{{t}{sign}1}}, or be _{t} {sign} 1. Write one of those"
            p.refuse(words, start, p.at + 2)
    if key in known.functions and not indices and p.peek(p.peek() == "'") == "(":
        return _own_function(p, key, start)
    if key in known.stepped and key not in known.plain and not indices and p.peek() == "(":
        if p.glued(p.at) and p.are_indices(p.at + 1, p.after(p.at) - 1):  # h(t - 1)
            indices = p.subscript()
    elif key in spellings.LOSSES and not p.page:
        skip_arguments(p)
    is_turned = bool(match.later) and p.spelled(*match.later or (0, 0)) in ("T", "top")
    if is_turned and len(indices) == 2 and key not in known.stepped:  # W^T_{ij}
        return p.node("name", start, *indices[::-1], text=key)
    node = p.node("name", start, *indices, text=key)
    if is_gradient:
        if key in known.stepped and not indices and p.peek() == "[" and groups.picks(p):  # dh[t]
            node = p.node("index", start, node, *groups.keys(p))
        top, end = p.spelled(p.at, p.run(p.at)), p.run(p.at)
        if (
            p.texts[start : start + 5] == [*"grad_"]
            and p.known.is_quantity(top)
            and (not p.text(end) or top in spellings.LOSSES or top in p.known.outputs)
        ):
            p.at = end  # grad_w L
            skip_arguments(p)
            return p.node("derivative", start, p.node("name", start, text=top), node)
        node = p.node("derivative", start, p.node("loss", start), node, text=f"d{key}")
    if match.later and not is_turned:
        with p.within(*match.later):
            p.skip("^")
            return p.raised(node, start)
    return p.node("transpose", start, node) if is_turned else node


def skip_arguments(p: "Parser") -> None:
    """The (w, b) of L(w, b), which only says what L depends on."""
    if p.peek() == "(" and p.glued(p.at):
        inside = p.texts[p.at + 1 : p.after(p.at) - 1]
        if all(is_letter(it) or it.isdigit() or it in ",;_{}^" or it in ACCENTS for it in inside):
            p.at = p.after(p.at)


def _own_function(p: "Parser", key: str, start: int) -> Syntax:
    """With its own parameters, f(x) is the quantity f. With anything else it is worked out anew."""
    is_slope, (parameters, body) = p.skip("'"), p.known.functions[key]
    arguments = _arguments(p)
    given = tuple(it.text for it in arguments if it.kind == "name" and not it.args)
    if key in p.known.outputs and given == parameters:
        node = p.node("name", start, text=key)
        if not is_slope:
            return node
        if body is None or arguments[0] not in body:
            return p.node("derivative", start, node, arguments[0])
    if body is None or len(arguments) != len(parameters):
        p.refuse(f"does not fit the definition of {key}({', '.join(parameters)})", start, p.at)
    node = p.node("call", start, *arguments, text=f"own {key}")
    return p.node("slope", start, node) if is_slope else node


def _library(p: "Parser") -> str:
    """Skip a prefix such as np. or torch.nn.functional., and give its library."""
    end = p.run(p.at)
    prefix = p.spelled(p.at, end)
    if p.text(end) != "." or prefix not in spellings.LIBRARIES or p.known.is_quantity(prefix):
        return ""
    p.at = end + 1
    while p.text(end := p.run(p.at)) == "." and p.spelled(p.at, end) in spellings.SUBLIBRARIES:
        if p.spelled(p.at, end) == "add":  # np.add.at is one function
            break
        p.at = end + 1
    return spellings.LIBRARIES[prefix]


def _from_library(p: "Parser", library: str, start: int) -> Syntax:
    end = p.run(p.at, underscores=True)
    end = p.run(end + 1) if p.spelled(p.at, end + 1) == "add." else end
    word = p.spelled(p.at, end).replace(".", "")
    if (
        word in _CONSTANTS
        or word == "newaxis"
        or (word in spellings.PYTHON_WORDS and p.text(end) != "(")
    ):
        p.at = end
        kind, text = (
            ("call", word) if word in _CONSTANTS else ("word", word.replace("newaxis", "None"))
        )
        return p.node(kind, start, text=text)
    if not (function := _function_named(word)) or p.text(end) != "(":
        _refuse_function(p, start, end, word)
    p.at = end
    return Syntax(
        "call", tuple(_arguments(p)), function, library, *p.offsets(start, p.at), form="library"
    )


def _refuse_function(p: "Parser", start: int, end: int, word: str) -> None:
    known = {it: it for it in (*FUNCTIONS, *p.known.functions) if " " not in it}
    more = (
        nearest(word.lower(), known) or " Write it out, or define it, as in s(u) = u / (1 + u^2)."
    )
    p.refuse("is not a function that the checker knows", start, end, more)


def _is_any_function(p: "Parser", key: str) -> bool:
    return key in p.known.activations or (p.defining and key in spellings.ACTIVATIONS)


def _undefined(p: "Parser") -> Syntax | None:
    """A word that has a meaning of its own, unless the forward pass gives it another."""
    start, end = p.at, p.at + 1 if len(p.peek()) > 1 else max(p.run(p.at), p.at + 1)
    key, first = p.spelled(start, end), letters(p.peek())
    if key in spellings.PYTHON_WORDS and is_letter(p.peek()) and p.text(end) != "(":
        p.at = end
        return p.node("word", start, text=key)
    if first == "e" and p.peek(1) == "^":
        p.at += 2
        exponent = p.node("negate", start, p.factor()) if p.skip("-") else p.script()
        return p.node("call", start, exponent, text="exp")
    if (
        (end == start + 1 or p.in_index)
        and is_letter(p.peek())
        and p.text(start + 1) not in ("_", "'")
    ) and (
        p.is_index(first, strictly=not p.in_index and not p.page)
        or first in subscript_letters(p) - p.known.plain.keys()
    ):
        p.at += 1
        return p.node("name", start, text=first)
    if key in _CONSTANTS and (key != "e" or p.text(end) == "**"):
        p.at = end
        return p.node("call", start, text=_CONSTANTS[key])
    stop = end
    while p.text(stop) in ("_", "^", "'"):
        stop = stop + 1 if p.text(stop) == "'" else p.after(stop + 1)
    if p.text(stop) == "(" and _is_any_function(p, key):
        p.known.activations.add(key)
        label, p.at = p.spelled(end, stop), stop
        tex = "\\" * (len(key) > 1) + key + (label.strip("'") and f"_{{{label.strip(chr(39))}}}")
        node = p.node("call", start, *_arguments(p), text=f"any {tex}")
        return p.node("slope", start, node) if "'" in label else node
    if p.text(stop) == "(" and key in spellings.LOSSES:
        p.at = end
        return call(p, "loss", start)
    return None


def subscript_letters(p: "Parser", start: int = 0) -> set[str]:
    """The letters that this statement has in a subscript, and so may have elsewhere."""
    starts = [k + (text == "_") for k, text in enumerate(p.texts) if text in "_[" and k >= start]
    ends = {k: max(p.after(k), p.run(k)) for k in starts if k < len(p.texts)}
    ends = {k: end for k, end in ends.items() if not _LABEL.fullmatch("".join(p.texts[k:end]))}
    return {letters(p.texts[m]) for k, end in ends.items() for m in range(k, end)}


def _refuse_word(p: "Parser") -> Syntax:
    start, known = p.at, p.known
    if not (is_letter(p.peek()) or p.peek() in ACCENTS):
        p.refuse(
            "is a remark in the middle of a formula"
            if p.peek() == REMARK
            else "is not notation that the checker knows here"
        )
    while _word_goes_on(p, start) and start and p.texts[start - 2 : start] != ["/", "d"]:
        start -= 1
    end = p.run(start + (p.peek() in ACCENTS), underscores=True)
    while p.text(end) == "_" or p.texts[end : end + 3] in (["^", "{", "["], ["^", "{", "("]):
        end = min(p.after(end + 1), p.stop)
    word = p.spelled(start, end)
    if p.texts[start : start + 3] == ["d", "^", "2"]:
        p.refuse("starts a second derivative. Write it as ∂/∂x ∂f/∂x", start, start + 3)
    if p.text(end + (p.text(end) == "'")) == "(" and p.glued(end) and len(word) > 2:
        _refuse_function(p, start, end, word)
    shown = {
        key: unicode(tex.replace("#", "t")) for key, tex in (known.stepped | known.plain).items()
    }
    gradients = {f"d{key}": f"d{text}" for key, text in shown.items() if word.startswith("d")}
    more = (
        nearest(word, gradients | shown | known.sizes)
        if len(word) > 1 or word.swapcase() in shown
        else ""
    )
    if p.defining:
        typed = p.source.quoted(*p.offsets(start, end))[1:-1]
        p.refuse(
            "has no shape and no definition",
            start,
            end,
            f"{more} If it is an input, add it to the shapes, as in {typed}: n.",
            Undefined,
        )
    p.refuse("is not a name in the forward pass or in an earlier line", start, end, more)


def call(p: "Parser", function: str, start: int, is_slope: bool = False) -> Syntax:
    """A function of mathematics, which may have a prime or a power, and may lack parentheses."""
    steps = p.subscript() if function == "loss" and p.skip("_") else []
    if function == "log" and p.skip("_"):
        base, p.at = p.spelled(p.at, p.after(p.at)), p.after(p.at)
        function = {"2": "log2", "10": "log10", "e": "log"}.get(base) or p.refuse(
            "has a base other than 2, e or 10", start, p.at
        )
    if p.peek() == "^" and p.spelled(p.at, p.after(p.at + 1)) == "'":
        is_slope, p.at = True, p.after(p.at + 1)
    is_slope = p.skip("'") or is_slope
    power = p.script() if p.skip("^") else None
    if power and power.bare.kind == "negate":
        p.refuse("could be an inverse function or a reciprocal. Write it out", start, p.at)
    if p.peek() == "(":
        arguments = _arguments(p, function)
    else:
        is_alone = p.peek() in ("{", "[") or function == "sqrt"
        arguments = [p.script() if p.peek() == "{" else p.factor()]
        if not (is_alone or p.stands_apart() or function_at(p, p.at)[0]):
            p.refuse("needs parentheses round its argument", start, p.at)
    if function == "sum" and arguments[:1] and arguments[0].form == "generator":
        return p.node("group", start, arguments[0].args[0])
    node = p.node("call", start, *steps, *arguments, text=function)
    node = p.node("slope", start, node) if is_slope else node
    return p.node("power", start, node, power, text="^" if p.page else "**") if power else node


def _arguments(p: "Parser", function: str = "") -> list[Syntax]:
    start, end, found = p.at, p.after(p.at), list[Syntax]()
    outer, p.bars, p.in_index = (p.bars, p.in_index), [], p.in_index and not p.library
    if function == "sum" and (total := groups.generator(p, start + 1, end - 1)):
        found = [Syntax("group", (total,), form="generator")]
    else:
        with p.within(start + 1, end - 1):
            while p.peek():
                first, last = p.at, p.run(p.at, underscores=True)
                key = "".join(letters(it) or it for it in p.texts[first:last])
                if p.text(last) == "=" and len(key) > 1 and not p.known.has(key):
                    p.at = last + 1
                    found.append(p.node("keyword", first, p.expression(), text=key))
                else:
                    found.append(p.expression())
                if not (p.skip(",") or (not p.library and p.skip(";"))):
                    break
    p.at, (p.bars, p.in_index) = end, outer
    return found


def method(p: "Parser", node: Syntax, start: int) -> Syntax:
    """What Python writes after a value: .T, .shape, .sum(axis=0) and the like."""
    first, end = p.at + 1, p.run(p.at + 1, underscores=True)
    if end == first:
        p.refuse("is not notation that the checker knows here")
    word, p.at = p.spelled(first, end), end
    if word == "grad":
        return p.node("derivative", start, p.node("loss", start), node, text=f"d{node.text}")
    if word == "T":
        return p.node("transpose", start, node, text=".T")
    is_in_place = p.skip("_")
    if p.peek() != "(" and word in ("shape", "size", "mT", "data", "values", "dtype"):
        return p.node("call", start, node, text=f".{word}")
    if not (function := _function_named(word)) or p.peek() != "(":
        _refuse_function(p, first, end, word)
    return Syntax(
        "call",
        (node, *_arguments(p)),
        function,
        p.library or "python",
        *p.offsets(start, p.at),
        form="in place" if is_in_place else "method",
    )


def indicator(p: "Parser") -> Syntax | None:
    """1[a > 0] in its many forms, the identity, a vector of ones, and Kronecker's δ."""
    start, token = p.at, p.peek()
    end = p.run(start) if token == "d" else start + 1
    word, is_lowered = p.spelled(start, end), p.text(end) == "_"
    first = end + is_lowered
    stop = min(p.after(first), p.stop)
    inside = p.texts[first:stop]
    is_identity = (
        token == "I"
        and not (p.in_index or p.is_index("I", strictly=True))
        and p.run(start) == end
        and not any(p.known.is_quantity(it.key) for it in p.matcher.matches(start))
    )
    if (
        (token in (r"\mathbb{1}", "1") or is_identity)
        and inside[1:]
        and set(inside) & set(RELATIONS)
    ):
        p.at = first
        return groups.bracketed(p)
    if token == r"\mathbb{1}" or (is_identity and "I" not in p.known.sizes):
        size = p.spelled(first, stop) if is_lowered else ""
        is_sized = size in p.known.sizes or size.isdigit()
        p.at = stop if is_sized else end
        sizes = [numeral(size) if size.isdigit() else name(size)] * is_sized
        return p.node("identity" if token == "I" else "ones", start, *sizes)
    if word == "delta" and is_lowered:
        stop = stop if inside[1:] else p.run(first)
        pair = [letters(it) for it in p.texts[first:stop] if it not in ("{", "}", ",")]
        is_pair = len(pair) == 2 and all(
            it.isalpha() and (p.is_index(it) or it in p.known.inputs) for it in pair
        )
        if is_pair and not p.known.has("delta" + "".join(pair)):
            entry = word_or_none(p) if p.known.is_quantity("delta") else None
            p.at = stop
            test = p.node(
                "compare", start, *(p.node("name", start, text=it) for it in pair), text="="
            )
            return p.node("either", start, entry, test, text="01") if entry else test
    return None


def word_or_none(p: "Parser") -> Syntax | None:
    return next((_named(p, *way) for way in _ways(p, p.at)), None)
