"""The ledger and the formula sheet run again when a page shows other equations or claims."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from unrolled.notebooks.outline import read_book

MADE_FROM_PAGES = ("book/formula-sheet", "book/ledger")


def outdated(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    made = [page for page in MADE_FROM_PAGES if page in env.found_docs]
    try:
        book = read_book(Path(app.srcdir)) if made else []
    except SyntaxError:
        return []  # that page's own run will fail, and name the cell
    outline = repr(
        [(it.title, it.equations, it.claims) for it in book if it.equations or it.claims]
    )
    before, vars(env)["unrolled_outline"] = vars(env).get("unrolled_outline"), outline
    return made if outline != before else []


def connect(app: Sphinx) -> None:
    app.connect("env-get-outdated", outdated)
