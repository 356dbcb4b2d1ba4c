"""`unrolled notebooks`: the whole book as `.ipynb` files in a reader's folder."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import nbformat

from unrolled._files import write_whole
from unrolled.notebooks.sources import REPOSITORY, pages
from unrolled.notebooks.standalone import standalone


class Outcome(NamedTuple):
    written: list[str]
    same: list[str]  # kept; they may have been run
    different: list[str]  # kept; edited, or from another version of the book


def _create(path: Path, text: str) -> bool:
    """Write a file, unless something already has its name."""
    if os.path.lexists(path):
        return False
    write_whole(path, text.encode("utf-8"))
    return True


def _has_cells_of(path: Path, notebook: nbformat.NotebookNode) -> bool:
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    except (OSError, ValueError, KeyError, TypeError):  # not a notebook any more
        return False
    return cells == [cell.source for cell in notebook.cells]


def export(folder: Path) -> Outcome:
    """Write the notebooks that are missing. No file that is there is ever changed."""
    folder.mkdir(parents=True, exist_ok=True)
    outcome = Outcome([], [], [])
    for page in pages(REPOSITORY / "_toc.yml"):
        notebook = standalone(REPOSITORY / f"{page}.md")
        path = folder / f"{Path(page).name}.ipynb"
        if _create(path, nbformat.writes(notebook) + "\n"):
            outcome.written.append(path.name)
        else:
            (outcome.same if _has_cells_of(path, notebook) else outcome.different).append(path.name)
    # A citation with no address of its own links to this.
    references = REPOSITORY / "book" / "references.bib"
    _create(folder / references.name, references.read_text(encoding="utf-8"))
    return outcome
