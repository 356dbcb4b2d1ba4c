"""Markdown as the output of a cell."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from unrolled.notebooks.cell_links import link_cells
from unrolled.notebooks.sources import REPOSITORY, holds_sources, relink


@dataclass(frozen=True, repr=False)
class Markdown:
    """The site reads this as MyST if the page's header sets `render_markdown_format: myst`."""

    text: str

    def _repr_markdown_(self) -> str:
        if "UNROLLED_FILE_LOG" in os.environ:  # the site is being built
            return self.text
        text = link_cells(self.text, REPOSITORY / "book" / "index.md")
        # A kernel runs in its page's folder, where the other pages are `.md` files or notebooks.
        return text if holds_sources(Path.cwd()) else relink(text)

    def __repr__(self) -> str:
        return self.text


def literal(text: str) -> str:
    """Keep plain text from being read as Markdown, except for what it has in backticks."""
    return re.sub(r"(`[^`]+`)|[\\*_{}\[\]<>$|#&~@`]", lambda m: m[1] or f"\\{m[0]}", text)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
