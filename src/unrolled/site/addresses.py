"""Gives each equation, figure, table and defined term its anchor, and fails on a link to none."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from html import escape, unescape
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import Any
from urllib.parse import unquote, urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.osutil import relative_uri

from unrolled.notebooks.outline import ANCHOR, read_page, term_anchor
from unrolled.notebooks.sources import chapter_number
from unrolled.site.execution import executed_notebook

logger = logging.getLogger(__name__)
SHOWN = re.compile(
    r'<div class="ur-equation(.*?)<div class="ur-mark">(.*?)</div>'
    r'|<figure class="ur-plate(.*?)</figure>',
    re.DOTALL,
)
NAMES = {"fig": "Figure", "tab": "Table"}
LEDGER = "book/ledger"


class Numbering:
    """Counts each kind through one page. What has no name of its own is known by its number."""

    def __init__(self, page: str, has_ledger: bool) -> None:
        self.page, self.has_ledger = page, has_ledger
        self.chapter = chapter_number(page)
        self.counts: Counter[str] = Counter()
        self.given: dict[str, str] = {}

    def next(self, kind: str, names: list[str]) -> tuple[str, str, bool]:
        """Take a name of this kind. Gives the anchor, the number, and whether it is new."""
        anchor = next((name for name in names if name.startswith(kind)), None)
        if anchor:
            names.remove(anchor)
        if anchor in self.given:
            return anchor, self.given[anchor], False
        self.counts[kind] += 1
        number = f"{self.chapter}.{self.counts[kind]}" if self.chapter else str(self.counts[kind])
        anchor = anchor or f"{kind}-{self.counts[kind]}"
        self.given[anchor] = number
        return anchor, number, True

    def in_output(self, html: str, names: list[str]) -> str:
        def numbered(shown: re.Match[str]) -> str:
            rows, mark, plate = shown.groups()
            if rows is None and not re.search('class="ur-panels"|<table>', plate):
                return shown[0]  # a passage or a listing
            kind = "eq" if rows else "fig" if 'class="ur-panels"' in plate else "tab"
            listed = self.has_ledger and any(name.startswith("eq") for name in names)
            anchor, number, new = self.next(kind, names)
            name = f' id="{anchor}"' if new else ""
            if rows:
                mark = f'<div class="ur-mark">{self.to_row(anchor, mark) if listed else mark}</div>'
                copy = '<button class="copy-latex" tabindex="-1">LaTeX</button>'
                foot = f'<div class="ur-foot">{mark}{copy}{link(anchor, f"({number})")}</div>'
                return f'<div{name} class="ur-equation{rows}{foot}'
            label = f"<figcaption>{link(anchor, f'{NAMES[kind]} {number}')} "
            return f'<figure{name} class="ur-plate{plate.replace("<figcaption>", label)}</figure>'

        return SHOWN.sub(numbered, html)

    def to_row(self, anchor: str, mark: str) -> str:
        ledger = relative_uri(f"{self.page}.html", f"{LEDGER}.html")
        address = f"{ledger}#{row_anchor(self.page, anchor)}"
        return f'<a href="{address}" title="Its row in the ledger" tabindex="-1">{mark}</a>'


def row_anchor(page: str, anchor: str) -> str:
    return f"row-{Path(page).stem}-{anchor}"


def link(anchor: str, words: str) -> str:
    return f'<a class="number" href="#{escape(anchor)}" tabindex="-1">{words}</a>'


def give_numbers(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    if executed_notebook(app, page) is None:
        return
    anchors = read_page(Path(app.env.doc2path(page))).anchors
    numbering = Numbering(page, LEDGER in app.env.found_docs)
    for node in list(doctree.findall(nodes.Element)):
        if node.get("nb_element") == "cell_code":
            names = [name for name, cell in anchors if cell == node["cell_index"]]
            for raw in list(node.findall(nodes.raw)):
                raw[:] = [nodes.Text(numbering.in_output(raw.astext(), names))]
        elif isinstance(node, nodes.table) and numbering.chapter:
            anchor, number, _ = numbering.next("tab", list(node["ids"]))
            node["ids"] = [anchor]
            words = nodes.raw("", link(anchor, f"Table {number}"), format="html")
            node.insert(0, nodes.title("", "", words))


def name_terms(app: Sphinx, doctree: nodes.document) -> None:
    """A term is where a page first sets it in bold, and where the glossary lists it."""
    listed = app.env.docname.endswith("/glossary")
    taken = set()
    for node in doctree.findall(nodes.term if listed else nodes.strong):
        if (anchor := term_anchor(node.astext())) and anchor not in taken:
            taken.add(anchor)
            node["ids"].append(anchor)


def keep_links(app: Sphinx, doctree: nodes.document) -> None:
    """MyST knows only the anchors of headings. `report_dead_links` checks these instead."""
    here = app.env.docname
    for xref in list(doctree.findall(addnodes.pending_xref)):
        elsewhere = xref.get("refdomain") == "doc"
        anchor = xref.get("reftargetid") if elsewhere else xref["reftarget"]
        if xref["reftype"] == "myst" and ANCHOR.fullmatch(anchor or ""):
            page = relative_uri(f"{here}.html", f"{xref['reftarget']}.html") if elsewhere else ""
            address = f"{page}#{anchor}"
            xref.replace_self(
                nodes.reference("", "", *xref.children, refuri=address, internal=True)
            )


def name_rows(app: Sphinx, doctree: nodes.document) -> None:
    """A row of the ledger is named after the equation that it links to."""
    for row in doctree.findall(nodes.row) if app.env.docname == LEDGER else ():
        for reference in row.findall(nodes.reference):
            address = urlsplit(reference.get("refuri", ""))
            if address.fragment.startswith("eq-"):
                row["ids"].append(row_anchor(address.path, address.fragment))


def dead_links(site: Path, pages: list[str]) -> Iterator[tuple[str, str]]:
    """Each link in the text of these pages to an anchor that its page does not have."""
    texts = {}
    for page in pages:
        html = (site / f"{page}.html").read_text(encoding="utf-8")
        texts[f"{page}.html"] = re.sub(r"<script.*?</script>", "", html, flags=re.DOTALL)
    ids = {name: set(re.findall(r'\sid="([^"]+)"', text)) for name, text in texts.items()}
    for name, text in texts.items():
        article = text.partition("<article")[2].partition("</article>")[0]
        for href in re.findall(r'<a (?!class="reference external")[^>]*href="([^"]+)"', article):
            address = urlsplit(unescape(href))
            target = normpath(join(dirname(name), address.path)) if address.path else name
            anchor = unquote(address.fragment)
            if anchor and not address.netloc and target in ids and anchor not in ids[target]:
                yield name.removesuffix(".html"), href


def report_dead_links(app: Sphinx, error: Exception | None) -> None:
    built = [page for page in app.env.found_docs if Path(app.outdir, f"{page}.html").exists()]
    for page, href in dead_links(Path(app.outdir), built) if error is None else ():
        logger.warning("the link to %s leads to no anchor", href, location=page)


def write_previews(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Each page's text as a script, since a page opened from disk can load nothing else."""
    if doctree is not None:
        text = re.sub(r"<script.*?</script>", "", context["body"], flags=re.DOTALL)
        path = Path(app.outdir, "_static", "link-previews", f"{Path(page).name}.js")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"document.currentScript.gives = {json.dumps(text)};\n", encoding="ascii")


def connect(app: Sphinx) -> None:
    for step in (give_numbers, name_terms, keep_links, name_rows):
        app.connect("doctree-read", step)
    app.connect("html-page-context", write_previews, priority=800)
    app.connect("build-finished", report_dead_links)
    app.add_js_file("link-previews.js", loading_method="defer")
    app.add_css_file("addresses.css", priority=900)
