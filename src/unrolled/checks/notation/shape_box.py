"""Cut the box of shapes into its entries, each a few names and what is said of them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from unrolled.checks.algebra.lengths import symbol
from unrolled.checks.notation.declarations import (
    DOTS,
    RANGE,
    Declarations,
    Declared,
    describes,
    pieces,
    unreadable,
)
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.tokens import letters

_LINE = re.compile(r"(?:(?!(?<![.\s])\.\s+[^\s.])[^\n;\\#%]|\\[^\\\n])+|[#%].*")
_REWRITES = {
    r"\$|&|`|\\left|\\right|\\text(?:rm)?(?=\{[^{}]* )|\.shape\b|\.size\(\)|(?<=[\w)}])\.\s*$": "",
    r"\\q?quad|\\[,;! ]": " ",
    r"^\s*(?:[-*•.] +)+": "",
    r"\s(?:--+|[–—]|->|→)\s": ": ",
    r"\b0s? and 1s?\b|\bzeros and ones\b": "binary",
    r"\b0 *(?:<=|≤|\\leq?) *[\w\[\]]+ *< *(\w+)": r"values in [0..\1-1]",
    r"\bin (?:\[0, *|range\()(\w+)\)": r"in [0..\1-1]",
    rf"(?<=\d)\s*{DOTS}": "..",
    r"\b(\w)_\{?1\}?\.\.\1_\{?T\}?": r"\1_t",
    r"\b(\w)_\{?1\}?\.\.\1_\{?\w\}?": r"\1_i",
    r"\s\((\w *= *\d+\.\.\w+)\)": r", \1",
    r"\b(?:length|size) (\w) *= *(\d+)": r"\1, \1 = \2",
    r"^(?:all )?(?:scalars|constants): (.*?)(?= for |$)": r"\1: scalar",
    r"^[A-Za-z]+(?: [a-z]+)+: (?=.*(?:[:∈]|\\in))": "",  # a heading
    r" and |\s(?:for(?: each| all)?|where|with)\s(?=\w\s*(?:=|∈|\\in|in)\s)": ", ",
    # Words before a name, as in "upstream gradient dout: (N, M)".
    r"(?i:(?:^|(?<=, ))(?:(?:the|upstream|incoming|given|gradients?|inputs?|parameters?|shapes?"
    r"|weights?|bias|target)(?: +|: +(?=\w{3,}(?:, *\w+)* *:)))+)"
    r"(?!is |are |in |[(\[:=∈]|\\in)(?=\S.*(?:[:=∈]|\\in))": "",
}
_SIGN = r":=?|(?<![<>])==?|∈|\\in(?![a-z])|\s(?:is|are|in|has|have)\s|\s(?=[(\[>])"
_ENTRY = re.compile(rf"(.+?)\s*({_SIGN})\s*(.+)")
_PROSE = re.compile(r"(?<![\\\w{])[a-zA-Z]{2,}\s+[\w(]|^[A-Za-z]+ [a-z]{2,}")
_VALUE = re.compile(r"[-−]?(?:\d*\.\d+(?:e-?\d+)?|\d+e-?\d+)|0")
_GRADIENT = re.compile(
    r"((?:\\frac|\\partial|\\nabla|[∂∇d]).*?[/}_].*?)\s*(?::|∈|\\in(?![a-z]))(.+)"
)


@dataclass
class _Entry:
    names: list[str]
    sign: str
    said: str
    span: tuple[int, int]


def from_text(text: str) -> Declarations:
    """One a line, or parted by commas. Names may share one, as in "b, y: m"."""
    source, found, entries = Source("shapes", text), Declarations(), list[_Entry]()
    source.require_short()
    for line in _LINE.finditer(text):
        if len(line[0]) > 500:
            raise source.refusal(*line.span(), "this is too long. Put each shape on its own line.")
        if line[0][0] not in "#%":
            entries += _entries(line, source, found.remarks)
    if sum(len(entry.names) for entry in entries) > 200:
        raise source.refusal(0, len(text), "there may be at most 200 names.")
    for entry in entries:
        for name in entry.names:
            if entry.said == "given" and "0" in name:  # a first state is shaped like the later ones
                entry.said = next((e.said for e in entries if e.names[0][0] == name[0]), "")
            try:
                _declare(found, name, entry, source)
            except ValueError:
                if not (entry.sign.isalpha() and len(name) > 3 and name.isalpha()):
                    raise source.refusal(*entry.span, unreadable(name, entry.said)) from None
                found.remarks.append(f"{name} {entry.sign} {entry.said}")
    # BT is B times T, if both are sizes.
    for key, tex in found.names.items():
        is_product = key.isalpha() and len(key) == len(set(key)) > 1 and "_" not in tex
        if is_product and set(key) <= found.names.keys():
            found.relations.setdefault(key, math.prod(map(symbol, key)))
    return found


def _entries(line: re.Match[str], source: Source, remarks: list[str]) -> Iterator[_Entry]:
    """A part that is neither a name nor an entry says more of the entry before, or is a remark."""
    body, names, last = line[0].strip(), list[str](), None
    for pattern, replacement in _REWRITES.items():
        body = re.sub(pattern, replacement, body)
    for _, part in pieces(body, ","):
        entry, (first, _, rest) = _ENTRY.fullmatch(part), part.partition(" ")
        is_named = entry and not _PROSE.search(entry[1]) and entry[1] not in ("with", "values")
        if (
            entry
            and is_named
            and (entry[2].strip() in ":=∈" or not last or not describes(entry[1]))
        ):
            yield (last := _Entry([*names, entry[1]], entry[2].strip(), entry[3], line.span()))
        elif (
            rest
            and describes(rest)
            and (not first.isalpha() or len(first.strip("a")) == 1 or not last)
        ):
            yield (last := _Entry([*names, first], "", rest, line.span()))  # y scalar
        elif last and not names and len(part) > 2 and describes(part):
            last.said += f" {part}"
        elif _PROSE.search(part) and not names:
            remarks.append(part)
        else:
            names.append(part.rstrip(":=∈ "))
            continue
        names = []
    if last and re.fullmatch(r"\w+", last.said) and all(it.isalnum() for it in names):
        last.said, names = ", ".join([last.said, *names]), []  # x: B, T, C
    if last and len(names) == 1 and re.fullmatch("[a-z-]{5,}", names[0]):
        remarks.append(names.pop())
    if names:
        words = f"“{names[0][:40]}” needs a name and then its shape, as in W: m×n."
        raise source.refusal(*line.span(), words)


def _declare(found: Declarations, name: str, entry: _Entry, source: Source) -> None:
    said, key, is_set = entry.said, letters(name), "=" in entry.sign
    short = re.sub(r"(?<=\S)\s+\(.*\)$|(?<=\d) is .*", "", said)
    is_listed = "{" in short.replace("_{", "") and name not in "tij"
    if len(key) == 1 and RANGE.fullmatch(short) and not is_listed:
        found.add_range(name, short)
    elif _VALUE.fullmatch(short):
        found.inputs.append(Declared(name, source, entry.span, value=short.replace("−", "-")))
    elif is_set and short.isdecimal() and key.isalnum():
        found.sizes[found.size(name)] = int(short)
    elif is_set and (gradient := _GRADIENT.fullmatch(said)):  # g = dL/dy: n
        found.add(name, gradient[2], source, entry.span)
        found.inputs[-1] = found.inputs[-1]._replace(stands_for=gradient[1])
    elif is_set and key in found.names:
        found.relations[key] = found.length(short)
    else:
        found.add(name, "1" if said == "R" and entry.sign not in ":=" else said, source, entry.span)
