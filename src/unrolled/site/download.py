"""The site's downloads: each page's `.ipynb`, the source, and the files of `make pdf`."""

from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from hatchling.builders.sdist import SdistBuilder
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri

from unrolled.notebooks.standalone import standalone

PDF, FIGURES, SOURCE = "unrolled.pdf", "unrolled-figures.zip", "unrolled.tar.gz"


def how_to_run(pip_url: str | None) -> str:
    # The bare name is not given, since a package index may hold something else under it.
    where = "" if pip_url else f", beside the `{SOURCE}` that the book's front page offers"
    package = f"unrolled[lab] @ {pip_url}" if pip_url else f"./{SOURCE}[lab]"
    return (
        f"*A page of Unrolled. It needs Python 3.11 or later, and this install{where}:*\n\n"
        f'```sh\npip install "{package}"\n```\n\n'
        "*Then start `jupyter lab`, open this file and choose Run ▸ Run All Cells. "
        "For the whole book, run `unrolled lab`.*"
    )


def as_notebook(source: Path, site_url: str, pip_url: str | None = None) -> nbformat.NotebookNode:
    notebook = standalone(source, site_url)
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(how_to_run(pip_url), id="how-to-run"))
    return notebook


def offer_notebook(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if doctree is None:  # the search page and the index
        return
    path = Path(app.outdir, "_sources", f"{page}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    source = Path(app.env.doc2path(page))
    nbformat.write(as_notebook(source, app.config.html_baseurl, context["pip_url"]), path)
    context["ipynb_source"] = f"{page}.ipynb"  # the theme's download menu reads this


def pack_source(app: Sphinx) -> None:
    """A site may name no repository, so it carries a copy that pip can install."""
    if Path(app.srcdir, "pyproject.toml").is_file():  # a preview of one page has none
        (archive,) = SdistBuilder(str(app.srcdir)).build(directory=str(app.outdir))
        Path(archive).replace(Path(app.outdir, SOURCE))


def offer_files(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Where a page names one of these files, and the site has it, the name is a link."""
    for literal in list(doctree.findall(nodes.literal)):
        name = literal.astext()
        if name in (PDF, FIGURES, SOURCE) and Path(app.outdir, name).exists():
            address = relative_uri(f"{page}.html", name)
            literal.replace_self(nodes.reference("", "", literal.deepcopy(), refuri=address))


def connect(app: Sphinx) -> None:
    app.connect("builder-inited", pack_source)
    app.connect("doctree-resolved", offer_files)
    app.connect("html-page-context", offer_notebook)
