"""Every equation and measured claim of the book: where it is, and what it rests on."""

import re
from collections import Counter
from functools import cache
from importlib import import_module
from typing import NamedTuple

from unrolled.checks import Equation
from unrolled.experiments import load
from unrolled.notebooks.outline import Page, Showing, read_book
from unrolled.reference.markdown import Markdown, literal, table


class Entry(NamedTuple):
    page: Page
    place: Showing
    equation: Equation

    @property
    def link(self) -> str:
        return f"[{self.equation.title}]({self.page.name}.md#{self.place.anchor})"

    @property
    def number(self) -> str:
        """As the site prints it. An equation that a page shows again keeps its first number."""
        anchors = list(dict.fromkeys(it.anchor for it in self.page.equations))
        count = anchors.index(self.place.anchor) + 1
        return f"({self.page.number}.{count})" if self.page.number else f"({count})"


def entries(book: list[Page] | None = None) -> list[Entry]:
    """In reading order. An equation that a page shows twice is listed at its first showing."""
    found: dict[tuple[str, str], Entry] = {}
    for page in read_book() if book is None else book:
        for place in page.equations:
            equation = getattr(import_module(place.module), place.name)
            if isinstance(equation, Equation):
                found.setdefault((page.name, place.anchor), Entry(page, place, equation))
    return list(found.values())


def by_page(shown: list[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in shown:
        groups.setdefault(entry.page.title, []).append(entry)
    return groups


def method_and_sizes(equation: Equation) -> tuple[str, str]:
    """Cut a mark such as "proved symbolically at d = 2, H = 3" in two."""
    if equation.kind == "unchecked":
        return "not checked", ""
    sizes = re.search(r" at ((?:size |\S+ = ).*?)(?=, not proved$|$)", equation.mark)
    return (equation.mark.replace(sizes[0], ""), sizes[1]) if sizes else (equation.mark, "")


def counts(shown: list[Entry]) -> Markdown:
    tally = Counter(method_and_sizes(entry.equation)[0] for entry in shown)
    tally.setdefault("not checked", 0)
    return Markdown(table(["Mark", "Equations"], [*tally.most_common(), ("all", len(shown))]))


def not_proved(shown: list[Entry]) -> Markdown:
    """The derived equations that were not checked, and those that were only tried at points."""
    lines = []
    for words, phrase in [
        ("Not checked at all", "not checked"),
        ("Inequalities, tried at random points", "not proved"),
        ("Identities, compared exactly at random points", "compared exactly"),
    ]:
        chosen = [entry for entry in shown if phrase in method_and_sizes(entry.equation)[0]]
        lines += [f"{words}:" if chosen else f"{words}: none.", ""]
        for entry in chosen:
            why = entry.equation.mark.partition("not checked: ")[2]
            lines.append(f"- {entry.number} {entry.link}" + (f": {literal(why)}" if why else ""))
        lines.append("")
    return Markdown("\n".join(lines))


def ledger(shown: list[Entry]) -> Markdown:
    blocks = []
    for title, group in by_page(shown).items():
        rows = []
        for entry in group:
            method, sizes = method_and_sizes(entry.equation)
            unbroken = sizes.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
            rows.append((entry.number, entry.link, method, literal(unbroken)))
        blocks += [f"### {title}", table(["No.", "Equation", "Mark", "Sizes"], rows)]
    return Markdown("\n\n".join(blocks))


def claims(book: list[Page] | None = None) -> Markdown:
    seeds = cache(lambda study: len(load(study).seeds))
    blocks = []
    for page in read_book() if book is None else book:
        rows = [
            (
                f"[{it.words}]({it.section.link})",
                ", ".join(f"`{study}`" for study in it.studies) or "run in the page",
                ", ".join(dict.fromkeys(str(seeds(study)) for study in it.studies)) or it.seeds,
            )
            for it in page.claims
        ]
        if rows:
            blocks += [f"### {page.title}", table(["Claim", "Study", "Seeds"], rows)]
    return Markdown("\n\n".join(blocks))
