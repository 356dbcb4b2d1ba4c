"""Read the book's sources: where each equation, labelled figure, bold term and claim is."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from unrolled.notebooks.sources import REPOSITORY, chapter_number, pages

_PARSER = MarkdownIt().enable("table").use(front_matter_plugin).use(dollarmath_plugin)
_PARSER.use(anchors_plugin, max_level=3)
ANCHOR = re.compile(r"(?:eq|fig|tab|term|def)-[\w-]+")
_LABEL = re.compile(r"^:label: (.+)|\A\((.+)\)=$", re.MULTILINE)
_UNSEEN = re.compile(r"^:?tags:.*remove-(cell|output)", re.MULTILINE)
_NOT_PYTHON = re.compile(r"\A---\n.*?\n---\n|^[:%!][^\n]*", re.MULTILINE | re.DOTALL)


class Section(NamedTuple):
    heading: str
    link: str  # from another page of the book


class Showing(NamedTuple):
    module: str
    name: str
    section: Section
    in_solution: bool

    @property
    def anchor(self) -> str:
        """`eq-move-two` for `move_two`; `eq-gru-back-reset` for one of `gru_equations`."""
        prefix = self.module.rpartition(".")[2].removesuffix("equations")
        return f"eq-{prefix}{self.name}".replace("_", "-")


class Claim(NamedTuple):
    words: str
    studies: list[str]
    seeds: int  # of a live run
    section: Section


@dataclass
class Page:
    name: str
    sections: list[Section] = field(default_factory=list)
    equations: list[Showing] = field(default_factory=list)
    bold: list[tuple[str, Section]] = field(default_factory=list)
    anchors: list[tuple[str, int]] = field(default_factory=list)  # each with its cell's index
    claims: list[Claim] = field(default_factory=list)

    @property
    def number(self) -> int | None:
        return chapter_number(self.name)

    @property
    def title(self) -> str:
        return (f"{self.number}. " if self.number else "") + self.sections[0].heading


def read_book(root: Path = REPOSITORY) -> list[Page]:
    """Every page, in reading order."""
    if not (root / "_toc.yml").is_file():
        raise FileNotFoundError(
            f"This page is made from the book's sources, which are not in {root}. Install "
            "Unrolled again from a copy of the book's repository."
        )
    return [read_page(root / f"{name}.md") for name in pages(root / "_toc.yml")]


def term_anchor(words: str) -> str:
    """The anchor of a term, by its first name. A sentence in bold has none."""
    name = "-".join(re.findall(r"[a-z0-9]+", words.lower().partition(", ")[0]))
    return f"term-{name}" if name and words[-1] not in '.:?”"' else ""


def read_page(path: Path) -> Page:
    page, in_solution = Page(path.stem), False
    modules: dict[str, str] = {}
    cell, in_prose = -1, False
    for block in SyntaxTreeNode(_PARSER.parse(path.read_text(encoding="utf-8"))).children:
        if block.type == "front_matter":
            continue
        is_code = block.type == "fence" and block.info.startswith("{code-cell}")
        cell, in_prose = cell + (is_code or not in_prose), not is_code
        source = block.children[0].content if block.type == "paragraph" else ""
        label = _LABEL.search(block.content if is_code else source)
        anchors = (label[1] or label[2]).split() if label else []
        if block.type == "heading" and block.tag <= "h3":
            link = f"{path.name}#{block.attrs['id']}" if page.sections else path.name
            page.sections.append(Section(block.children[0].content, link))
        elif block.type != "fence":
            terms = [_words(node) for node in block.walk() if node.type == "strong"]
            page.bold += [(term, page.sections[-1]) for term in terms]
            anchors.extend(map(term_anchor, terms))
        elif block.info.startswith("{solution-"):
            in_solution = block.info.startswith("{solution-start}")
        elif is_code:
            code = ast.parse(_NOT_PYTHON.sub("", block.content), str(path))
            modules |= dict(_imported(code))
            page.claims += _claims(code, page.sections[-1])
            for module, name in () if _UNSEEN.search(block.content) else _shown(code, modules):
                page.equations.append(Showing(module, name, page.sections[-1], in_solution))
                anchors.append(page.equations[-1].anchor)
        page.anchors += [(anchor, cell) for anchor in anchors if ANCHOR.fullmatch(anchor)]
    return page


def _words(node: SyntaxTreeNode) -> str:
    return "".join(" " if part.type == "softbreak" else part.content for part in _leaves(node))


def _leaves(node: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    return (part for part in node.walk() if not part.children and part.token)


def _imported(code: ast.Module) -> Iterator[tuple[str, str]]:
    """The name and module in each `from unrolled.chapters.bptt import equations as name`."""
    for node in ast.walk(code):
        if isinstance(node, ast.ImportFrom):
            for alias in (alias for alias in node.names if alias.name.endswith("equations")):
                yield alias.asname or alias.name, f"{node.module}.{alias.name}"


def _claims(code: ast.Module, section: Section) -> Iterator[Claim]:
    for node in code.body:
        match node:
            case ast.Expr(ast.Call(ast.Name("claim"), [words, _], keywords)):
                given = {it.arg: ast.literal_eval(it.value) for it in keywords}
                studies = given.get("study", "").split()
                yield Claim(ast.literal_eval(words), studies, given.get("seeds", 0), section)


def _shown(code: ast.Module, modules: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each `eq.name` that is a statement, or an argument of `beside` or `display` in one."""
    waiting = [node.value for node in code.body if isinstance(node, ast.Expr)]
    while waiting:
        match waiting.pop(0):
            case ast.Attribute(value=ast.Name(id=alias), attr=name) if alias in modules:
                yield modules[alias], name
            case ast.Call(func=ast.Name(id="beside" | "display"), args=arguments):
                waiting[:0] = arguments
