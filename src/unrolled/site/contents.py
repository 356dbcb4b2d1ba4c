"""Which pages Sphinx builds, and how it numbers them."""

import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from unrolled.notebooks.sources import chapter_number, pages


def skip_drafts(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    """Leave out files that the table of contents does not name.

    Jupyter Book's `only_build_toc_files` does this by changing the configuration, so that every
    new file would run the whole book again.
    """
    drafts = env.found_docs - set(pages(Path(app.srcdir, "_toc.yml")))
    removed |= drafts & env.all_docs.keys()
    for names in (env.found_docs, added, changed):
        names -= drafts
    return []


def number_title(app: Sphinx, doctree: nodes.document) -> None:
    """A chapter's number is the one in its file name, whichever other chapters exist."""
    number = chapter_number(app.env.docname)
    title = doctree.next_node(nodes.title)
    if number and title and not re.match(rf"{number}\b", title.astext()):
        title.insert(0, nodes.inline("", f"{number}. ", classes=["chapter-number"]))


def number_exercises(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Count exercises, figures and tables within each chapter: 7.1, 7.2, ..."""
    for page, kinds in env.toc_fignumbers.items():
        number = chapter_number(page)
        for labels in kinds.values():
            for count, label in enumerate(labels, start=1):
                labels[label] = (number, count) if number else (count,)
    return []


def connect(app: Sphinx) -> None:
    app.connect("env-get-outdated", skip_drafts, priority=100)
    app.connect("doctree-read", number_title, priority=100)
    app.connect("env-get-updated", number_exercises, priority=900)
