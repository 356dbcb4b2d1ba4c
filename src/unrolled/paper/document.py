"""The whole book as one page of HTML: title, contents, chapters and solutions."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from unrolled.paper.chapter import Chapter, page_of

HERE = Path(__file__).parent
STYLES = [HERE.parent / "widgets" / "practice.css", HERE / "paper.css"]
ROUTINE = {"Summary", "Check yourself", "More practice", "What to read next"}  # bookmarks alone
FRONT = """<div class="title-page"><p>Unrolled</p>
<p>Recurrent networks, from embedding lookup through backpropagation through time to LSTMs and
attention</p>
<p>This is the printed form of an interactive book. Each widget is shown as it opens, and the code
that the site folds away is left out. On the site you can move the widgets, and have your own
answers checked. The book is under the MIT licence.</p></div>"""


class Entry(NamedTuple):
    """A line of the contents, and a bookmark."""

    depth: int  # 0 for a part, 1 for a page and 2 for a section
    title: str
    anchor: str


def entries(parts: Mapping[str, Sequence[Chapter]]) -> Iterator[Entry]:
    for caption, chapters in parts.items():
        yield Entry(0, caption, chapters[0].name)
        for chapter in chapters:
            yield Entry(1, chapter.title, chapter.name)
            for heading in chapter.select("section > h2") if chapter.number else ():
                assert heading.parent is not None
                yield Entry(2, heading.text, str(heading.parent["id"]))
    solved = [chapter for part in parts.values() for chapter in part if chapter.solutions]
    yield Entry(0, "Solutions", "solutions")
    yield from (Entry(1, chapter.title, f"solutions-{chapter.name}") for chapter in solved)


def _contents(listed: Sequence[Entry]) -> str:
    back = next(k for k, entry in enumerate(listed) if entry.anchor == "solutions")
    lines = "".join(
        f'<p class="depth-{depth}"><a href="#{anchor}">{escape(title)}</a>{page_of(anchor)}</p>'
        for depth, title, anchor in listed[: back + 1]
        if title not in ROUTINE
    )
    # Chromium keeps the place of an anchor only if something links to it.
    unlisted = "".join(f'<a href="#{entry.anchor}"></a>' for entry in listed)
    return f'<div class="contents"><h1>Contents</h1><div>{lines}</div>{unlisted}</div>'


def _give_numbers(chapters: Sequence[Chapter]) -> None:
    """Paper has nothing to hover over, so a link to an equation or a figure gives its number."""
    roots = [root for chapter in chapters for root in (chapter.article, *chapter.solutions)]
    numbers = {
        link["href"]: link.text.strip("()")
        for root in roots
        for link in root.select("a.number")
        if "." in link.text
    }
    for link in (link for root in roots for link in root.select("a[href]:not(.number)")):
        if link["href"] in numbers and not str(link.next_sibling).startswith("’s"):
            link["data-number"] = numbers[link["href"]].replace(" ", "\N{NO-BREAK SPACE}")


def document(front_page: Path, parts: Mapping[str, Sequence[Chapter]]) -> str:
    """It takes the stylesheets of the site's `front_page`, and none of its scripts."""
    chapters = [chapter for part in parts.values() for chapter in part]
    _give_numbers(chapters)
    back = "".join(
        f'<h2 id="solutions-{it.name}">{escape(it.title)}</h2>{"".join(map(str, it.solutions))}'
        for it in chapters
        if it.solutions
    )
    leaves = [(it.name, it.title, str(it.article)) for it in chapters]
    leaves.append(("solutions", "Solutions", f"<h1>Solutions</h1>{back}"))
    heads = "".join(
        f"@page leaf{k} {{ @top-center {{ content: {json.dumps(title, ensure_ascii=False)} }} }}"
        for k, (_, title, _) in enumerate(leaves)
    )
    body = "".join(
        f'<div id="{name}" style="page: leaf{k}">{html}</div>'
        for k, (name, _, html) in enumerate(leaves)
    )
    sheets = re.findall(r'<link[^>]*rel="stylesheet"[^>]*>', front_page.read_text(encoding="utf-8"))
    links = "".join(sheets).replace("../", f"{front_page.parents[1].as_uri()}/")
    own = "".join(path.read_text(encoding="utf-8") for path in STYLES)
    return (
        '<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">'
        f"<title>Unrolled</title>{links}"
        f'<style>{own}{heads}</style><body><article class="bd-article">'
        f"{FRONT}{_contents(list(entries(parts)))}{body}</article>"
    )
