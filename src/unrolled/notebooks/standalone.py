"""What a chapter needs to read well as a notebook, where Sphinx is not there to help."""

import re
from functools import lru_cache
from pathlib import Path

import jupytext
from nbformat import NotebookNode, from_dict
from pybtex.database import BibliographyData, Entry, parse_string
from pybtex.richtext import Text

from unrolled.notebooks.cell_links import link_cells
from unrolled.notebooks.sources import relink

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
FOLDED = {"hide-input", "remove-input", "hide-cell", "remove-cell"}
GATE = re.compile(r"\{solution-(start|end)\}")
CITATION = re.compile(r"\{(cite(?::\w+)?)\}`([^`\"]+)`")
LINKED_CITATION = re.compile(r"\[[^\[\]]*\]\(<[^<>]*> \"(cite(?::\w+)?) ([^`\"]+)\"\)")


def fold_code(notebook: NotebookNode) -> None:
    """Collapse the code that the site folds or leaves out, and the code inside solutions."""
    in_solution = False
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            for gate in GATE.findall(cell.source):
                in_solution = gate == "start"
        elif "answer" in (tags := cell.metadata.get("tags", [])):
            continue  # left out of the site, but here the reader is to type in it
        elif in_solution or FOLDED.intersection(tags):
            cell.metadata["jupyter"] = {"source_hidden": True}


def authors(entry: Entry) -> str:
    people = entry.persons.get("author", [])
    names = [str(Text.from_latex(" ".join(p.prelast_names + p.last_names))) for p in people]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)


@lru_cache(maxsize=1)
def _bibliography(text: str) -> BibliographyData:
    return parse_string(text, "bibtex")


def link_citations(text: str, references: Path) -> str:
    """Write each {cite} role as a link, as JupyterLab has no bibliography to look it up in.

    The link's title holds the role, so that `restore_citations` can undo this exactly.
    """
    entries = _bibliography(references.read_text(encoding="utf-8")).entries

    def link(match: re.Match[str]) -> str:
        role, keys = match.groups()
        cited = [entries.get(key.strip()) for key in keys.split(",")]
        if not all(cited):
            return match[0]
        parts = [(authors(entry), entry.fields.get("year", "")) for entry in cited]
        if role.startswith("cite:t"):
            words = "; ".join(f"{who} ({when})" for who, when in parts)
        else:
            words = "(" + "; ".join(f"{who}, {when}" for who, when in parts) + ")"
        doi = cited[0].fields.get("doi")
        address = f"https://doi.org/{doi}" if doi else cited[0].fields.get("url", references.name)
        address = address.replace("<", "%3C").replace(">", "%3E")
        return f'[{words}](<{address}> "{role} {keys}")'

    return CITATION.sub(link, text)


def restore_citations(text: str) -> str:
    return LINKED_CITATION.sub(r"{\1}`\2`", text)


def adapt(notebook: NotebookNode, path: Path, to_cells: bool = True) -> None:
    """Prepare the chapter that was read from `path`, in place."""
    fold_code(notebook)
    references = path.with_name("references.bib")
    for number, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{number}"  # for links to find, and so that two builds give the same file
        if cell.cell_type == "markdown" and to_cells:
            cell.source = link_cells(cell.source, path)
        if cell.cell_type == "markdown" and "{cite" in cell.source and references.exists():
            cell.source = link_citations(cell.source, references)


def standalone(source: Path, site_url: str = "") -> NotebookNode:
    """A page as an `.ipynb`, whose links lead to the site at `site_url` or to sibling notebooks.

    It has no outputs. Jupyter strips the styles and the SVG from the outputs of a notebook that
    came from elsewhere, so the equations and figures would look broken until it had been run.
    """
    notebook = jupytext.reads(source.read_text(encoding="utf-8"), fmt="md:myst")
    notebook.metadata = from_dict({"kernelspec": KERNEL})
    adapt(notebook, source, to_cells=not site_url)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, site_url)
    return notebook
