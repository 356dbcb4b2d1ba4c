"""Links each term to the glossary where a chapter first uses it, so that it can be previewed."""

import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from unrolled.notebooks.outline import term_anchor
from unrolled.notebooks.sources import chapter_number

# The prose uses these in their everyday sense too, or in two senses, so a link might mislead.
EVERYDAY = re.compile(
    "bag|bit|context|control|cut|distance|folded|key|length|mask|offset|reach|round|the rest|score|"
    "share|shut|source|step|summary|target|test|training|unit|update|value|view|weight|width|"
    "window|sampling|hypothesis|candidate|cell|schedule|layer|delay|flatten|block|bound|step size"
)
NOT_PROSE = (
    nodes.reference,
    nodes.literal,
    nodes.math,
    nodes.raw,
    nodes.literal_block,
    nodes.title,
)


def headwords(glossary: Path) -> dict[str, str]:
    """The anchor of each word that the glossary lists, longest first."""
    heads = re.findall(r"^(.+)\n: ", glossary.read_text(encoding="utf-8"), re.MULTILINE)
    words = {word: term_anchor(head) for head in heads for word in head.split(", ")}
    return dict(sorted(words.items(), key=lambda item: -len(item[0])))


def link_first_uses(app: Sphinx, doctree: nodes.document, page: str) -> None:
    glossary = Path(app.srcdir, page).with_name("glossary.md")
    if not chapter_number(page) or not glossary.is_file():
        return
    anchors = {word.lower(): anchor for word, anchor in headwords(glossary).items()}
    if not anchors:
        return
    choices = "|".join(re.escape(word).replace(r"\ ", r"\s+") for word in anchors)
    pattern = re.compile(
        rf"(?<![\w-])({choices})(?:e?s)?(?![\w-]|\s+of\s+the\s+Union)", re.IGNORECASE
    )
    met: set[str] = set()
    for text in list(doctree.findall(nodes.Text)):
        parent, above = text.parent, _ancestors(text)
        if any(isinstance(node, NOT_PROSE) for node in above):
            continue
        pieces: list[nodes.Node] = []
        end = 0
        for use in pattern.finditer(text):
            word = " ".join(use[1].lower().split())
            first = anchors[word] not in met and not EVERYDAY.fullmatch(word)
            met.add(anchors[word])
            if first and not isinstance(parent, nodes.strong):  # where it is being defined
                address = f"glossary.html#{anchors[word]}"
                term = nodes.reference("", use[0], refuri=address, internal=True, classes=["term"])
                pieces += [nodes.Text(text[end : use.start()]), term]
                end = use.end()
        if pieces:
            at = next(i for i, child in enumerate(parent.children) if child is text)
            parent[at : at + 1] = [*pieces, nodes.Text(text[end:])]


def _ancestors(node: nodes.Node) -> list[nodes.Node]:
    return [node.parent, *_ancestors(node.parent)] if node.parent else []


def connect(app: Sphinx) -> None:
    app.connect("doctree-resolved", link_first_uses)
