"""The formula sheet: the first and last line of each key result, linked to its derivation."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module

from unrolled.checks import Equation
from unrolled.checks.notation.syntax import Chain
from unrolled.checks.proofs.chains import Row, statements
from unrolled.reference.ledger import Entry, by_page
from unrolled.reference.markdown import Markdown

_FOR = r"\text{for }"
_BREAK = r"\quad {}"  # where the author broke a long formula


def _sized(tex: str, text: str) -> str:
    r"""A parsed line starts at its first bracket, without the \Big or \left before that."""
    opening = re.search(r"\\(left|[bB]igg?l?)\s*(?=" + re.escape(tex) + ")", text)
    return opening[0] + tex if opening else tex


def ends(chain: Chain, rows: list[Row]) -> str:
    """`a = b ≤ c for t < T` as `a ≤ c for t < T`."""
    text = " ".join(f"{row.left} {row.right}" for row in rows)
    first, *between, last = (line._replace(tex=_sized(line.tex, text)) for line in chain.lines)
    exact = [line for line in between if line.relation != r"\approx"]  # those built upon
    relations = {line.relation for line in [*exact, last]} - {"="}
    if len(relations) > 1:  # no one relation joins the ends
        right = " ".join(f"{line.relation} {line.tex}" for line in [*exact, last])
    else:
        right = f"{min(relations, default='=')} {last.tex}"
    conditions = [row.right.partition(_FOR)[2].strip() for row in rows if _FOR in row.right]
    when = rf" \quad {_FOR} {', '.join(dict.fromkeys(conditions))}" if conditions else ""
    return f"{first.tex} &{right}{when}"


def results(equation: Equation) -> list[str]:
    """One formula for each statement. A definition has no steps to leave out."""
    parts = list(statements(list(equation.rows)))
    if equation.chains:
        return [ends(chain, rows) for chain, rows in zip(equation.chains, parts, strict=True)]
    return [r" \\ ".join(f"{row.left} &{row.right}" for row in rows) for rows in parts]


def _chosen(group: list[Entry], key: Mapping[str, str]) -> Iterator[tuple[Entry, list[str]]]:
    picks = {
        (module, name): [int(n) - 1 for n in numbers]
        for module, names in key.items()
        for name, *numbers in (word.split(":") for word in names.split())
    }
    for entry in group:
        formulas = results(entry.equation)
        if entry.place.module in key:
            if (numbers := picks.get((entry.place.module, entry.place.name))) is not None:
                yield entry, [formulas[n] for n in numbers] or formulas
        elif not entry.place.in_solution and entry.equation.mark.startswith(("proved", "compared")):
            yield entry, formulas


def formula_sheet(shown: list[Entry]) -> Markdown:
    """A module's `KEY` names its key results, as in "cell recursion move_two:1:3".

    Numbers after a name keep only those statements of it. A module with no `KEY` gets all its
    general results.
    """
    modules = {import_module(entry.place.module) for entry in shown}
    key = {module.__name__: module.KEY for module in modules if hasattr(module, "KEY")}
    known = {(entry.place.module, entry.place.name) for entry in shown}
    for module, names in key.items():
        for name in (word.partition(":")[0] for word in names.split()):
            if (module, name) not in known:
                raise ValueError(f"No page shows an equation {name} of {module}.")
    blocks = []
    for title, group in by_page([entry for entry in shown if entry.page.number]).items():
        blocks.append(f"## {title}")
        for entry, formulas in _chosen(group, key):
            kind = {"definition": " (definition)", "unchecked": " (not checked)"}
            tex = r" \\[1ex] ".join(formulas).replace(_BREAK, rf"\\ &{_BREAK}")
            blocks.append(entry.link + kind.get(entry.equation.kind, ""))
            blocks.append(f"$$\n\\begin{{aligned}} {tex} \\end{{aligned}}\n$$")
    return Markdown("\n\n".join(blocks))
