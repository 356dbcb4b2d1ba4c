"""Split a cell into statements, as its writer meant them. A typing mistake costs one statement."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

LONGEST = 20_000  # characters in one statement
_STRING = r'''"""(?:\\.|[^\\])*?(?:"""|\Z)|\'\'\'(?:\\.|[^\\])*?(?:\'\'\'|\Z)'''
_SHORT_STRING = r""""(?:\\.|[^\\"\n])*"?|'(?:\\.|[^\\'\n])*'?"""
_TEXT = re.compile(rf"#[^\n]*|([rR]?)({_STRING}|{_SHORT_STRING})", re.DOTALL)
_HELD = re.compile("\0(\\d+)\0")  # stands for a string while the code round it is mended
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SIGNS = str.maketrans(
    {"^": "**", "π": "pi", "÷": "/", "⁄": "/", "≈": "=", "，": ",", "（": "(", "）": ")"}
    | dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∗", "*")
    | dict.fromkeys("\u00a0\u2009\u202f", " ")
    | dict.fromkeys("\u200b\ufeff", "")
)
_GOES_ON = re.compile(r"(else|elif|except|finally)\b|[)\]}]")
_OPENS_BLOCK = re.compile(r"(def|class|for|while|if|try|with|match|async)\b|@")
_SETS_ANSWER = re.compile(r"q\d+[a-z] *=(?!=)")
_WORKING = re.compile(r"(\w+ *=)[^\n;]*[^=<>!]=(?!=)(?=[^=\n]*$)")  # q1a = 3 × 2 = 6


class Statement(NamedTuple):
    written: str
    tree: ast.stmt | None  # None if it is not Python, even when mended


def statements(cell: str) -> Iterator[Statement]:
    strings: list[str] = []

    def hold(found: re.Match[str]) -> str:
        if found[2] is None:
            return ""  # a comment
        is_latex = re.search(r"\\[a-mo-zA-Z]|\\nabla", found[2]) and "\\\\" not in found[2]
        strings.append((found[1] or ("r" if is_latex else "")) + found[2])
        return f"\0{len(strings) - 1}\0"

    def restored(code: str) -> str:
        return _HELD.sub(lambda held: strings[int(held[1])], code)

    for piece in _pieces(_TEXT.sub(hold, cell.replace("\0", "").replace("\r\n", "\n"))):
        written = restored(piece)
        if len(written) > LONGEST:
            yield Statement(written, None)
            continue
        code = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda it: f"**({it[0].translate(_RAISED)})", piece)
        code = re.sub(r"√ *([\w.]+)", r"√(\1)", code).replace("√", "sqrt").translate(_SIGNS)
        trees = _parsed(restored(code)) or _parsed(restored(_WORKING.sub(r"\1", code, 1)))
        yield from [Statement(written, tree) for tree in trees] or [Statement(written, None)]


def _pieces(code: str) -> Iterator[str]:
    """Each line, with those that continue it or are in its block."""
    lines: list[str] = []
    depth = 0
    for line in filter(str.strip, code.split("\n")):
        if lines:
            in_block = _OPENS_BLOCK.match(lines[0].lstrip()) and _indent(line) > _indent(lines[0])
            left_open = depth > 0 and not _SETS_ANSWER.match(line.lstrip())
            follows = lines[-1].endswith("\\") or lines[-1].lstrip().startswith("@")
            if not (in_block or left_open or follows or _GOES_ON.match(line.lstrip())):
                yield textwrap.dedent("\n".join(lines)).strip()
                lines, depth = [], 0
        lines.append(line.rstrip())
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    if lines:
        yield textwrap.dedent("\n".join(lines)).strip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _parsed(code: str) -> list[ast.stmt]:
    try:
        return ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
