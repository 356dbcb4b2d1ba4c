"""Cuts a finished page into the entries that a search can find.

An entry is a section, an exercise or a term of the glossary. It holds passages, each a list of a
field's name and then its parts. A part is text, or a formula as `[LaTeX, MathML]`.
An equation, figure or table comes after a passage such as `["number", "Figure 7.2", "#fig-cut"]`.
"""

import re
from typing import Any

from bs4 import BeautifulSoup, NavigableString, SoupStrainer, Tag

Entry = dict[str, Any]
Part = str | list[str]

HEADINGS = {"h1", "h2", "h3", "h4"}
PASSAGES = {"p", "dt", "tr", "pre", "figcaption", "caption"}
SPACED = {"div", "td", "th", "br"}
UNREAD = {"script", "style", "svg", "template", "button", "summary", "nav"}
UNREAD_CLASSES = {"headerlink", "ur-foot", "widget", "toctree-wrapper", "chapter-number", "label"}
LATEX = re.compile(r"\\[a-zA-Z]{2}|[_^]\{")  # as in the examples of what a checker accepts
LONGEST_FORMULA = 900  # characters of MathML that an excerpt will show


def classes(tag: Tag) -> set[str]:
    return set(tag.get_attribute_list("class"))


def unread(tag: Tag) -> bool:
    return tag.name in UNREAD or tag.has_attr("hidden") or bool(classes(tag) & UNREAD_CLASSES)


def formula(tag: Tag) -> list[str]:
    """Set for a line of text. One that would not fit in a line has no MathML."""
    mathml = tag.decode_contents().replace(' displaystyle="true"', "")
    fits = len(mathml) <= LONGEST_FORMULA and "<mtable" not in mathml
    return [str(tag["data-tex"]), mathml if fits else ""]


def parts(tag: Tag) -> list[Part]:
    found: list[Part] = [""]

    def write(text: str) -> None:
        found[-1] = re.sub(r"\s+", " ", f"{found[-1]}{text}")

    def read(parent: Tag) -> None:
        for child in parent.children:
            if type(child) is NavigableString:
                write(child)
            elif not isinstance(child, Tag) or unread(child):
                continue
            elif child.has_attr("data-tex"):
                found.extend([formula(child), ""])
            elif child.name == "code" and LATEX.search(child.get_text()):
                found.extend([[child.get_text(), ""], ""])
            elif "ur-reason" in classes(child):
                write(" (")
                read(child)
                write(") ")
            else:
                read(child)
                write(" " if child.name in SPACED else "")

    read(tag)
    found[0] = str(found[0]).lstrip()
    found[-1] = str(found[-1]).rstrip()
    return [part for part in found if part]


class Page:
    """`entries` in reading order, the entry that holds each id, and `links` to definitions."""

    def __init__(self, html: str) -> None:
        self.entries: list[Entry] = []
        self.holder: dict[str, int] = {}
        self.links: list[tuple[str, list[Part], list[Part]]] = []  # address, term, definition
        article = BeautifulSoup(html, "html.parser", parse_only=SoupStrainer("article"))
        number = article.select_one("h1 .chapter-number")
        self.number = number.get_text() if number else ""
        self.read(article, answer=False)

    def start(self, kind: str, anchor: object, title: Tag) -> None:
        self.entries.append({"kind": kind, "id": anchor, "passages": [["heading", *parts(title)]]})
        self.holder[str(anchor)] = len(self.entries) - 1

    def add(self, field: str, content: list[Part]) -> None:
        if self.entries and content:
            self.entries[-1]["passages"].append([field, *content])

    def read(self, parent: Tag, answer: bool) -> None:
        for tag in parent.find_all(recursive=False):
            if unread(tag):
                continue
            if tag.name == "dd":
                self.define(tag.find_previous_sibling("dt"), tag, tag)
            elif tag.name == "tr" and len(cells := tag.find_all("td")) > 2:
                self.define(cells[0], cells[1], cells[-1])
            if tag.name in HEADINGS and (anchor := tag.get("id") or parent.get("id")):
                self.start("opening" if tag.name == "h1" else "section", anchor, tag)
            elif tag.name == "dt" and tag.has_attr("id"):
                self.start("term", tag["id"], tag)
            elif "admonition-title" in classes(tag) and "exercise" in classes(parent):
                self.start("exercise", parent["id"], tag)
            elif tag.name in PASSAGES or tag.has_attr("data-title"):
                self.passage(tag, answer)
            else:
                self.hold([tag])
                folded = "solution" in classes(tag) or classes(tag) >= {"dropdown", "tip"}
                self.read(tag, answer or folded)

    def hold(self, tags: list[Tag]) -> None:
        self.holder |= {str(it["id"]): len(self.entries) - 1 for it in tags if it.has_attr("id")}

    def passage(self, tag: Tag, answer: bool) -> None:
        self.hold([tag, *tag.find_all(id=True)])
        content = parts(tag)
        if link := tag.select_one("a.number"):
            name = re.sub(r"\((.*)\)", r"Equation \1", link.get_text())
            self.add("number", [name, str(link["href"])])
        if answer:
            self.add("answer", content)
        elif tag.name == "pre":
            self.add("code", content)
        elif title := tag.get("data-title"):
            self.add("label", [str(title)])
            self.add("text", [f"{title}: ", *content])
        else:
            self.add("text", content)
            if "admonition-title" in classes(tag):
                self.add("label", content)
            for bold in tag.find_all(["strong", "dfn"]):
                self.add("term", parts(bold))

    def define(self, term: Tag | None, meaning: Tag, source: Tag) -> None:
        """The glossary and the notation end each item with a link to where it is taught."""
        if term and (links := source.select("a.internal")):
            self.links.append((str(links[-1]["href"]), parts(term), parts(meaning)))
