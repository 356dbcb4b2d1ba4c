"""JupyterLab can follow a link to a heading or a cell, but not to the book's other anchors."""

import re
from functools import cache
from pathlib import Path

from unrolled.notebooks.outline import ANCHOR, read_page

TO_ANCHOR = re.compile(rf"\]\(([\w-]+\.md)?#({ANCHOR.pattern})\)")
TO_CELL = re.compile(rf'#cell-id=cell-\d+ "({ANCHOR.pattern})"\)')


def link_cells(text: str, here: Path) -> str:
    """Point each such link of the page `here` at the anchor's cell. Its title keeps the anchor."""

    def link(match: re.Match[str]) -> str:
        page, anchor = match[1] or "", match[2]
        path = here.with_name(page or here.name)
        cell = _cells(path, path.stat().st_mtime_ns).get(anchor) if path.is_file() else None
        return match[0] if cell is None else f']({page}#cell-id=cell-{cell + 1} "{anchor}")'

    return TO_ANCHOR.sub(link, text)


def restore_links(text: str) -> str:
    return TO_CELL.sub(r"#\1)", text)


@cache
def _cells(path: Path, version: int) -> dict[str, int]:
    try:
        return dict(reversed(read_page(path).anchors))
    except SyntaxError:  # a reader's edit, half done
        return {}
