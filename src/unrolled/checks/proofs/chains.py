"""Cut a derivation, written one step a line, into rows to show and chains to check."""

import itertools
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from unrolled.checks.notation.names import Vocabulary
from unrolled.checks.notation.parser import Parser
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.syntax import RELATIONS, Chain
from unrolled.checks.notation.tokens import tokens

_CONDITION = re.compile(r"\\q?quad\s*\\text\{for \}")
_SYMBOL = re.compile(r"\\[a-zA-Z]+|\\.|.")


class Row(NamedTuple):
    """One line of the page. `left` is empty where the line carries on from the one above."""

    left: str
    right: str
    reason: str


def rows_of(text: str) -> list[Row]:
    r"""A line holds maths, then % and its reason.

    A line at the margin starts an equation. An indented one starts a new row if it begins with a
    relation or with \\ (a break in a long formula). Otherwise it joins the row above, unless that
    is whole and this is an equation of its own.
    """
    rows: list[Row] = []
    for line in textwrap.dedent(text).strip().splitlines():
        tex, _, reason = (part.strip() for part in line.partition("%"))
        if not rows or (tex and not line[0].isspace()):
            rows.append(Row(*_split(tex), reason))
        elif tex.startswith(r"\\"):
            rows.append(Row("", rf"\quad {{}}{tex[2:]}", reason))
        elif tex and not _split(tex)[0] and rows[-1].right:
            rows.append(Row("", tex, reason))
        elif all(_split(tex)) and _is_whole(rows[-1].right) and tex[0] not in "+-":
            rows.append(Row(*_split(tex), reason))
        else:
            left, right, before = rows.pop()
            left, right = (left, f"{right} {tex}") if right else _split(f"{left} {tex}")
            rows.append(Row(left, right.strip(), f"{before} {reason}".strip()))
    if not rows or not rows[0].left or not all(row.right for row in rows):
        raise ValueError(f"“{text.strip()}” is not an equation: each needs two sides.")
    return rows


def _is_whole(right: str) -> bool:
    """Whether a right side can end here: its brackets are closed, and no sign waits for more."""
    closed = sum(map(right.count, "{[(")) == sum(map(right.count, "}])"))
    return closed and not re.search(r"(^|[-+=]|\\[oc]dot|\\times|\\,)$", right)


def _split(tex: str) -> tuple[str, str]:
    """Cut before the first relation that is outside all brackets."""
    depth = 0
    for symbol in _SYMBOL.finditer(_CONDITION.split(tex)[0]):
        depth += (symbol[0] in "{[(") - (symbol[0] in "}])")
        if depth == 0 and symbol[0] in RELATIONS:
            return tex[: symbol.start()].strip(), tex[symbol.start() :]
    return tex, ""


def statements(rows: list[Row]) -> Iterator[list[Row]]:
    """Group each row that has a left side with the rows that carry it on."""
    starts = [at for at, row in enumerate(rows) if row.left]
    for start, end in itertools.pairwise([*starts, len(rows)]):
        yield rows[start:end]


def page_parser(tex: str, known: Vocabulary) -> Parser:
    """For one statement that a page will show, and so must mean what its LaTeX shows."""
    source = Source("page", tex)
    kept = [token for token in tokens(source) if token.text not in ("\n", r"\quad", "%")]
    return Parser(source, kept, known, page=True)


def chain_of(statement: list[Row], known: Vocabulary) -> Chain:
    parts = [_CONDITION.split(f"{row.left} {row.right}") for row in statement]
    parser, conditions = page_parser(" ".join(tex for tex, *_ in parts), known), []
    for other in (page_parser(tex, known) for _, *found in parts for tex in found):
        conditions += other.conditions()
        other.take("")
    return Chain(tuple(parser.lines()), tuple(conditions), parser.source.text)
