"""`make page PAGE=07-bptt`: build one page by itself, check it in Chromium, take screenshots.

Each page has its own folder under `_build/pages`, so several previews can run at once.
"""

import io
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import yaml
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tools import chromium, inspection
from unrolled.paper import ready
from unrolled.site.build import build

WIDTHS = {"wide": 1280, "phone": 375}
SLICE = 1600  # pixels
LINK_WARNING = re.compile(
    r"\[(myst\.xref_missing|ref\.(ref|doc|eq|numref|term))\]"
    # What is left of a link to an absent page, or to one of the two stand-ins.
    r"|the link to (#[\w-]+\.md\b|(index|bibliography)\.html#)"
)


def make_book(folder: Path, repository: Path, chapters: dict[str, str]) -> None:
    """Write a small book with the real settings and references, from page names and their text."""
    texts = {"index": "# Unrolled\n", "bibliography": "# References\n\n```{bibliography}\n```\n"}
    texts |= chapters
    listed = [{"file": f"book/{name}"} for name in sorted(texts) if name != "index"]
    toc = {"format": "jb-book", "root": "book/index", "parts": [{"chapters": listed}]}
    files = {f"book/{name}.md": text for name, text in texts.items()}
    files["_toc.yml"] = yaml.safe_dump(toc)
    for name in ("_config.yml", "book/references.bib"):
        files[name] = (repository / name).read_text(encoding="utf-8")
    (folder / "book").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        path = folder / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:  # keep the cache warm
            path.write_text(text, encoding="utf-8")


def photograph(page: Page, stem: Path) -> None:
    whole = Image.open(io.BytesIO(page.screenshot(full_page=True, timeout=120_000)))
    for number, top in enumerate(range(0, whole.height, SLICE), start=1):
        part = whole.crop((0, top, whole.width, min(top + SLICE, whole.height)))
        part.save(f"{stem}-{number:02}.png", compress_level=1)


def look(html: Path, shots: Path) -> list[str]:
    """Photograph a page at each width in each theme, and return its faults."""
    problems = []
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for size, width in WIDTHS.items():
            for theme in ("light", "dark"):
                page = browser.new_page(viewport={"width": width, "height": 900})
                page.emulate_media(color_scheme="dark" if theme == "dark" else "light")
                errors = chromium.watch(page)
                page.goto(html.as_uri(), timeout=120_000)
                ready.settle(page)
                ready.unfold(page)
                photograph(page, shots / f"{size}-{theme}")
                problems += [f"{size}: {fault}" for fault in inspection.faults(page)] + errors
                page.close()
    return list(dict.fromkeys(problems))


def main(name: str) -> None:
    repository = Path.cwd()
    source = Path(name if name.endswith(".md") else f"book/{name}.md")
    if not source.is_file():
        sys.exit(f"There is no {source}. Name a page of book/, as in: make page PAGE=07-bptt")
    folder = repository / "_build" / "pages" / source.stem
    make_book(folder, repository, {source.stem: source.read_text(encoding="utf-8")})

    problems = []
    for warning in build(folder):
        warning = warning.replace(str(folder / "book"), str(source.parent))
        if LINK_WARNING.search(warning):
            print("Not checked, as it may lead to another page:", warning.replace("WARNING: ", ""))
        else:
            problems.append(warning)

    html = folder / "_build" / "html" / "book" / f"{source.stem}.html"
    if html.exists():
        shots = folder / "screenshots"
        shutil.rmtree(shots, ignore_errors=True)
        shots.mkdir()
        problems += look(html, shots)
        print(f"Page: {html} ({html.stat().st_size / 1e6:.2f} MB)\nScreenshots, in {shots}:")
        views = Counter(path.stem.rpartition("-")[0] for path in sorted(shots.iterdir()))
        for view, count in views.items():
            print(f"  {view}-01.png to {view}-{count:02}.png")
    if problems:
        sys.exit("\n".join(["", *problems]))
    print("No warning, console error or overflow.")


if __name__ == "__main__":
    main(sys.argv[1])
