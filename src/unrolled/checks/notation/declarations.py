"""Read shapes as a reader writes them: "W: m×n, x ∈ R^n, X: (B, T, d), y: one-hot K, T = 3"."""

import ast
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from unrolled.checks.algebra import lengths
from unrolled.checks.algebra.lengths import Shape, symbol
from unrolled.checks.algebra.tree import MOST_AXES
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.tokens import letters
from unrolled.checks.verdict import Unreadable

Written = str | int | Sequence[str | int]
LARGEST = 6  # an axis that is given as a larger number is named by it, and checked at a smaller one
_KINDS = {
    "one-hot": r"one[- _]?hot(?: encoded)?|\b1-of-\w",
    "definite": r"(?:symmetric,? )?positive[- ](?:semi-?)?definite|\b(?:SPD|PSD)\b",
    "symmetric": r"(?<!not )(?<!assumed )(?<!necessarily )(?<![-\w])symmetric",
    "distribution": r"distributions?|probabilities|probability vector|sums? to (?:1|one)",
    "positive": r"positive|probability|>\s*0",
    "binary": r"binary|bool(?:ean)?|\bmask\b|\\?\{\s*0\s*,\s*1\s*\\?\}|\b0/1\b|\b0 or 1\b",
    "signs": r"±\s*1|\+?1 or [-−]1|[-−]1 or \+?1|\\pm\s*1|\+/-\s*1|"
    r"\\?\{\s*[-−+]?1\s*,\s*[-−+]1\s*\\?\}|\\?\{\s*[-−]1\s*,\s*1\s*\\?\}",
    "ids": r"\b(?:integers?|ints?|int\d\d|long|ids?|index|indices|labels?)\b|^class\b",
    "ones": r"\ball ones\b",
}
DOTS = r"(?:,\s*\d+\s*)?,?\s*(?:\.{2,}|[…⋯]|\\[lc]?dots|\bto\b)\s*,?\s*"  # 1, 2, …, T
RANGE = re.compile(rf"\\?[{{\[(]?\s*(-?\d+)\s*{DOTS}([\w{{}}^ +-]+?)\s*\\?[}}\])]?\s*$")
_FILLER = r"""\b(?:an?(?=\s+(?!x\s|by\s)[\w(\\])|of|with|in|the|each|all|values?|entries
    |size|shape|length|dimension|dimensional|dim|vectors?|matrix|matrices|tensors?|arrays?
    |columns?|real|float\d*|constants?|scalars?|numbers?|fixed|given|token|word|is|small
    |torch\.Size)\b(?![_^])"""
_A_NUMBER = r"scalar|number|constant|real|float|rate|^\W*$|^\S*[Rℝ]\W*$"
_OVER_CLASSES = ("one-hot", "distribution")
_ASIDE = r"(?<=[\w)\]}])\s+\(([^()]*[a-z]{2}[^()]*)\)"
_REALS = re.compile(r"(?:\\math\w+\s*\{?[RZN]\}?|\\R|[ℝℤℕ]|\bR(?=\s*\^))\s*\^?")
_NAME = r"\\?[A-Za-z][A-Za-z0-9]*(?:_\{[^{}]*\}|_\w+|\^\{?[\[(]\w+[\])]\}?|')*"


class Declared(NamedTuple):
    """An input, or a constant if it has a `value`. `is_bare`: written as n, and not as (n,)."""

    name: str
    source: Source
    span: tuple[int, int]
    shape: Shape = ()
    kind: str = ""
    is_bare: bool = False
    classes: Any = None
    origin: int = 0
    value: str = ""
    stands_for: str = ""  # a derivative, as for the g of "g = dL/dy: n"


@dataclass
class Declarations:
    inputs: list[Declared] = field(default_factory=list)
    sizes: dict[str, Any] = field(default_factory=dict)  # those that were given values
    ranges: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # each size's LaTeX, by its key
    relations: dict[str, Any] = field(default_factory=dict)  # such as d_k = d/h
    remarks: list[str] = field(default_factory=list)  # words that were not understood

    def size(self, written: str) -> str:
        key = letters(written)
        self.names.setdefault(key, re.sub(r"_(\w{2,})", r"_{\1}", written))
        return key

    def length(self, text: str) -> Any:
        """Such as 4H, H + d or d/h. It raises ValueError for anything else."""
        found: list[Any] = []

        def held(match: re.Match[str]) -> str:
            found.append(symbol(self.size(match[0])))
            return f"({'_' * len(found)})"

        code = re.sub(r"\\cdot|[·⋅]", "*", text).replace("−", "-").replace("//", "/")
        code = re.sub(
            r"(?<=[\d)])\s*(?=\()",
            "*",
            re.sub(_NAME, held, code).replace("{", "(").replace("}", ")"),
        )
        try:
            length = (
                _worked_out(ast.parse(code.strip(), mode="eval").body, found)
                if len(text) < 60 and not re.search(r"[A-Za-z})]\s+[A-Za-z]", text)
                else None
            )
        except (SyntaxError, TypeError, IndexError):
            length = None
        if not isinstance(length, int | lengths.Polynomial):
            raise ValueError
        return length

    def add(self, name: str, written: str, source: Source, span: tuple[int, int]) -> None:
        """One input. Words such as "one-hot" say what values it takes."""
        text, kind = unicodedata.normalize("NFKC", _REALS.sub("", written)), ""
        for word, pattern in _KINDS.items():
            kind = kind or (word if re.search(pattern, text) else "")
            text = re.sub(rf"(?:{pattern})\s*\^?", " ", text)
        kind = kind or "ids" * bool(re.search(r"[ℤℕ]|\{[ZN]\}\^", written))
        classes, origin = None, 0
        if values := RANGE.search(text):
            origin = int(values[1])
            classes = self.length(values[2]) - origin + 1
            text, kind = text[: values.start()], kind or "ids"
        is_row = bool(re.search(r"(?<!per )\brow\b", text))
        self.remarks += re.findall(_ASIDE, text)
        text = re.sub(rf"{_ASIDE}|\brows?\b|-dim\w*", " ", text)
        text = re.sub(r"(?<![\w×*,(])\(\s*,?\s*\)", "", re.sub(_FILLER, " ", text, flags=re.X))
        text = self._without_remarks(text.strip(" ,:∈"), written)
        if not text and not (kind or re.search(_A_NUMBER, written)):
            raise ValueError
        shape = tuple(map(self.length, _axes(text)))
        is_sound = len(shape) <= MAX_AXES and all(n > 0 for n in shape if isinstance(n, int))
        if not is_sound or "×" in text[:1] + text[-1:] or (kind in _OVER_CLASSES and not shape):
            raise ValueError
        shape = tuple(
            symbol(self._numbered(n)) if isinstance(n, int) and n > LARGEST else n for n in shape
        )
        is_tuple = bool(re.fullmatch(r"[(\[].*,\s*[)\]]|\[.*\]", text))
        if shape == (1,) and not is_tuple:
            shape = ()
        elif is_row and len(shape) == 1:
            shape = (1, *shape)
        self.inputs.append(Declared(name, source, span, shape, kind, not is_tuple, classes, origin))

    def _without_remarks(self, text: str, written: str) -> str:
        """The shape in "attention weights (N, T), treated as given": it has no word at its ends."""
        words = [word for _, word in pieces(text, " ")]
        is_word = [
            bool(re.fullmatch(r"[A-Z]?[a-z][a-zA-Z'-]+", word)) and word not in (*self.names, "by")
            for word in words
        ]
        for k in (
            k for k, word in enumerate(words) if word in ("x", "×", "\\times", "by", "+", "*")
        ):
            for near in (k - 1, k + 1):
                is_word[near : near + 1] = [False] * len(is_word[near : near + 1])
        is_size = len(words) == 1 and (
            text == written or re.search("vector|size|length|dim", written)
        )
        if is_size or not any(is_word) or (len(words) == 1 and len(text) < 4):
            return text
        first = is_word.index(False) if not all(is_word) else len(words)
        end = [*is_word, True].index(True, first)
        self.remarks += filter(None, map(" ".join, (words[:first], words[end:])))
        return " ".join(words[first:end])

    def _numbered(self, n: int) -> str:
        self.sizes[str(n)] = n
        return self.size(str(n))

    def add_range(self, letter: str, written: str) -> None:
        found = RANGE.fullmatch(written.strip())
        first, _, last = written.partition("..")
        ends = (
            (int(found[1]), self.length(found[2]))
            if found
            else (self.length(first), self.length(last))
        )
        self.ranges[letters(letter)] = ends


MAX_AXES = MOST_AXES // 2  # so that a Jacobian's fit too


def describes(text: str) -> bool:
    """Whether it has a word for a kind of input, or starts with one that goes with a shape."""
    return bool(re.match(_FILLER, text, re.X)) or any(re.search(it, text) for it in _KINDS.values())


def _worked_out(node: ast.expr, found: list[Any]) -> Any:
    match node:
        case ast.Constant(int(n)):
            return n
        case ast.Name(held):
            return found[len(held) - 1]
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as op, right):
            a, b = _worked_out(left, found), _worked_out(right, found)
            return (
                {ast.Add: a + b, ast.Sub: a - b, ast.Mult: a * b}.get(type(op))
                if not isinstance(op, ast.Div)
                else lengths.quotient(a, b)
            )
    raise TypeError


def _axes(text: str) -> list[str]:
    """Parted by commas, × or x. Where there is none of those, H*d has two axes but 4*H has one."""
    text = re.sub(r"\\times|\bby\b|(?<=\S)\s+x\s+(?=\S)", "×", text)
    while (
        text[:1] in ("(", "[", "{")
        and [*pieces(text, "×,+-*/")] == [(0, text)]
        and text[-1] in ")]}"
    ):
        text = text[1:-1].strip()
    if re.fullmatch(r"(\d*[A-Za-z]\d?|\d+)(x(\d*[A-Za-z]\d?|\d+))+", text):
        text = re.sub(r"(?<=.)x(?=.)", "×", text) if "xx" not in text else "×".join(text[::2])
    is_starred = not re.search("[×,]", text) and not re.fullmatch(r"\d\s*\*\s*[A-Za-z(].*", text)
    return [piece for _, piece in pieces(text, "*" if is_starred else "×,")]


def pieces(text: str, signs: str) -> Iterator[tuple[int, str]]:
    """The stretches between those of these signs that are outside all brackets."""
    depth = start = 0
    for k, character in enumerate(text + signs[0]):
        depth += (character in "([{") - (character in ")]}")
        if (character in signs and depth <= 0) or k == len(text):
            if text[start:k].strip():
                yield start, text[start:k].strip()
            start = k + 1


def unreadable(name: str, written: object) -> str:
    if written in _OVER_CLASSES:
        return f"the shape of {name} lacks its number of classes, as in {name}: {written} K."
    return (
        f"the shape of {name} is “{str(written)[:40]}”. Write it as H, as H×d, as (B, T, d), or "
        f"as 1 for a number, with any word such as one-hot, integers or positive before it."
    )


def from_arguments(
    inputs: Mapping[str, Written], sizes: Mapping[str, Any], indices: Mapping[str, str]
) -> Declarations:
    """Those of `Forward`."""
    found = Declarations()
    for name, n in sizes.items():
        values = list(n) if isinstance(n, Sequence) else [n]
        if not values or not all(isinstance(v, int) and v >= 0 for v in values):
            raise Unreadable(f"The size {name} must be a whole number, not {n!r}.")
        found.sizes[found.size(name)] = n
    for letter, span in indices.items():
        try:
            found.add_range(letter, span)
        except ValueError:
            raise Unreadable(f"The range of {letter} is “{span}”. Write it as 1..T.") from None
    for name, shape in inputs.items():
        text = (
            shape
            if isinstance(shape, str)
            else str(shape)
            if isinstance(shape, int)
            else ", ".join(map(str, shape))
        )
        try:
            found.add(name, text, Source("shapes", name), (0, len(name)))
            if found.remarks:
                raise ValueError
        except ValueError:
            raise Unreadable("T" + unreadable(name, text)[1:]) from None
    return found
