"""Find each part's answer in a paper's cells, wherever the student put it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from unrolled.teach.arithmetic import NotRead
from unrolled.teach.names import Names
from unrolled.teach.statements import LONGEST, statements
from unrolled.teach.submissions import Cell

# What notebooks.py writes: a problem's heading, a part's prompt, and its empty answer.
_HEADING = re.compile(r"## (\d+)\. ")
_PROMPT = re.compile(
    r"\*\*\(([a-z])\)\*\* \$[^$]*\$(, for \$[^$]*\$|, as (one number|a list of \d+ \w+( of \d+)?))?"
)
_EMPTY = re.compile(r'q\d+[a-z] *= *(\.\.\.|None|r?"""\s*"""|r?""|) *$', re.MULTILINE)
_SET = re.compile(r"(?m)^q\d+[a-z] *=(?! *\.\.\.).*")
_IN_TEXT = re.compile(r"(?m)^.{0,80}?\b(q\d+[a-z])[*`$ ]{0,9}[=:][*` ]{0,9}")


class Answer(NamedTuple):
    value: Any = None  # numbers, lists of them or a formula; None for a blank
    written: str = ""
    doubt: str = ""  # why it must be set aside


def answers(cells: Sequence[Cell], parts: Sequence[str]) -> dict[str, Answer]:
    """A part's last answer in a code cell counts. Failing that, its last in a text cell.

    A notebook with none of the parts' names is not this homework, and gives no answers at all.
    """
    names = Names()
    in_code: dict[str, tuple[Any, str]] = {}
    in_text: dict[str, tuple[Any, str]] = {}
    # A student's e or pi may be set further down, and then it is not the constant.
    code = "\n".join(cell.text for cell in cells if cell.is_code)
    names.withhold(re.findall(r"(?m)^ *(e|pi) *=", code))
    for is_code, text in cells:
        if is_code:
            _read(text, names, parts, in_code)
        elif _IN_TEXT.search(text := text[:LONGEST]):
            with names.aside():
                text = _IN_TEXT.sub(r"\1 = ", text)
                _read(re.sub(r"(?m)^```\w*|(`|\$|\*\*)+ *$", "", text), names, parts, in_text)
    found = in_text | in_code
    stray = _stray(cells, [part for part in parts if part not in found])
    if not found and not stray and cells and not any(part in code for part in parts):
        return {}
    return {
        part: _answer(names, *found[part]) if part in found else stray.get(part, Answer())
        for part in parts
    }


def _read(cell: str, names: Names, parts: Sequence[str], found: dict[str, tuple[Any, str]]) -> None:
    for statement in statements(cell):
        if _EMPTY.fullmatch(statement.written):
            continue  # a blank copy of a cell takes no answer away
        for part in names.follow(statement).intersection(parts):
            found[part] = names.values[part], statement.written


def _answer(names: Names, value: Any, written: str) -> Answer:
    if value is None or value is ...:
        return Answer()
    try:
        value = names.final(value)
    except (NotRead, RecursionError) as error:
        return Answer(None, written, str(error))
    return Answer(re.sub("#.*", "", value) if isinstance(value, str) else value, written)


def _stray(cells: Sequence[Cell], blank: Sequence[str]) -> dict[str, Answer]:
    """What a student wrote under a blank part's prompt, or about its name, may be its answer."""
    problem = under = ""
    stray = {}
    for is_code, text in cells:
        if not is_code and (heading := _HEADING.match(text)):
            problem, under = heading[1], ""
            continue
        if not is_code and (prompt := _PROMPT.match(text)):
            under, text = f"q{problem}{prompt[1]}", text[prompt.end() :]
        text = text[:LONGEST].replace("such as `q1a`", "")
        if not _SET.sub("", _EMPTY.sub("", text)).strip():
            continue
        for part in blank:
            if part == under or re.search(rf"(?i)\b{part}\b", text):
                stray[part] = Answer(None, text, f"{part} is not set, but this may be its answer.")
    return stray
