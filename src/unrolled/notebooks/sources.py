"""Where the book's pages are, and their order. An install needs no Sphinx to read them."""

import re
from pathlib import Path

import yaml

_PACKAGE = Path(__file__).resolve().parents[1]
# The folder with `_toc.yml` and `book/`: the copy that a wheel carries, or else the checkout.
REPOSITORY = _PACKAGE / "_sources" if (_PACKAGE / "_sources").is_dir() else _PACKAGE.parents[1]
_PAGE_LINK = re.compile(r"(?<=\]\()([\w-]+)\.md(?=[#)])")


def pages(toc: Path) -> list[str]:
    """The pages of a table of contents in reading order, as names like "book/07-bptt"."""
    table = yaml.safe_load(toc.read_text(encoding="utf-8"))
    chapters = [chapter for part in table["parts"] for chapter in part["chapters"]]
    return [table["root"], *(chapter["file"] for chapter in chapters)]


def chapter_number(page: str) -> int | None:
    """7 for "book/07-bptt"; None for front and back matter."""
    match = re.match(r"(\d+)-", Path(page).name)
    return int(match[1]) if match else None


def holds_sources(folder: Path) -> bool:
    """Whether the book is here as `.md` files, as it is in `book/`."""
    names = "index.md", "bibliography.md", "references.bib"
    return all((folder / name).is_file() for name in names)


def relink(text: str, site_url: str = "") -> str:
    """Point the links between pages at a published site, or else at sibling notebooks."""
    start, end = (f"{site_url.rstrip('/')}/book/", ".html") if site_url else ("", ".ipynb")
    return _PAGE_LINK.sub(lambda link: start + link[1] + end, text)
