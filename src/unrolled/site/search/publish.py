"""Switches off Sphinx's search, and writes ours to a site's `_static/search`."""

import json
import posixpath
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.config import Config
from sphinx.util import logging

from unrolled.notebooks.sources import chapter_number, pages
from unrolled.site.python import tools
from unrolled.site.python.cache import cached
from unrolled.site.search import sections

logger = logging.getLogger(__name__)
HERE = Path(__file__).parent
OTHER_WORDS = "book/other-words.toml"
POINTERS = "glossary", "notation"  # the pages that say where each thing is taught
SPHINX_FILES = "searchtools.js", "language_data.js", "sphinx_highlight.js", "searchindex.js"
SPHINX_SCRIPT = re.compile(rf"<script[^>]*({'|'.join(SPHINX_FILES)})[^>]*></script>")


def read(page: Path, store: Path) -> dict[str, Any]:
    """What `sections.Page` finds. A page is parsed again only when it has changed."""
    html = page.read_text(encoding="utf-8")

    def parse(folder: Path) -> None:
        (folder / "page.json").write_text(json.dumps(vars(sections.Page(html))), encoding="utf-8")

    folder = cached(store, page.stem, [html, Path(sections.__file__).read_bytes()], parse)
    return json.loads((folder / "page.json").read_bytes())


def add_other_words(found: dict[str, Any], path: Path) -> None:
    listed = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    for name, described in listed.items():
        if (page := found.get(f"book/{name}.html")) is None:
            continue  # a teacher may leave chapters out
        for anchor, words in described.items():
            if anchor in page["holder"]:
                entry = page["entries"][page["holder"][anchor]]
                entry["passages"].append(["other", " ".join(words.split())])
            else:
                logger.warning("%s names #%s, which %s.md lacks", OTHER_WORDS, anchor, name)


def index(root: Path, site: Path, store: Path) -> dict[str, Any]:
    """Every entry in reading order. Each formula is kept once, and passages give its number."""
    addresses = [f"{name}.html" for name in pages(root / "_toc.yml")]
    found = {it: read(site / it, store) for it in addresses if (site / it).is_file()}
    add_other_words(found, root / OTHER_WORDS)
    for address, page in found.items():
        for link, term, definition in page["links"] if Path(address).stem in POINTERS else ():
            path, anchor = urldefrag(link)
            target = found.get(posixpath.normpath(posixpath.join(address, "..", path)))
            if target and unquote(anchor) in target["holder"]:
                taught = target["entries"][target["holder"][unquote(anchor)]]
                taught["passages"] += [["glossary", *term], ["definition", *definition]]

    formulas: dict[tuple[str, ...], int] = {}

    def pack(part: sections.Part) -> str | int:
        return part if isinstance(part, str) else formulas.setdefault(tuple(part), len(formulas))

    entries = [
        {
            "url": f"{address}#{entry['id']}",
            "page": [page["number"], *map(pack, page["entries"][0]["passages"][0][1:])],
            "kind": entry["kind"] if chapter_number(address) else "reference",
            "passages": [list(map(pack, passage)) for passage in entry["passages"]],
        }
        for address, page in found.items()
        for entry in page["entries"]
        if len(entry["passages"]) > 1
    ]
    return {"entries": entries, "formulas": list(formulas)}


def publish(root: Path, site: Path, store: Path) -> None:
    def bundle(folder: Path) -> None:
        script = tools.bundle(str(HERE / "main.js"), "iife")
        (folder / "main.js").write_text(script, encoding="utf-8")

    target = site / "_static" / "search"
    target.mkdir(parents=True, exist_ok=True)
    with tools.lock():
        sources = [path.read_bytes() for path in sorted(HERE.glob("*.js"))]
        folder = cached(tools.home(), "search", [*sources, str(tools.node_modules())], bundle)
        shutil.copy(folder / "main.js", target)
    text = json.dumps(index(root, site, store), separators=(",", ":"))
    (target / "index.js").write_text(f"document.currentScript.gives = {text};\n", encoding="ascii")


def finish(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    site = Path(app.outdir)
    for name in SPHINX_FILES:
        (site / name).unlink(missing_ok=True)
        (site / "_static" / name).unlink(missing_ok=True)
    publish(Path(app.srcdir), site, Path(app.doctreedir, "search"))


def add_page(app: Sphinx, config: Config) -> None:
    config.templates_path = [*config.templates_path, str(HERE / "templates")]
    config.html_additional_pages = {**config.html_additional_pages, "search": "results.html"}


def switch_off(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False


def drop_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> str:
    """Sphinx lists one of its search scripts for every page, and the theme writes in the rest."""
    scripts = context["script_files"]
    scripts[:] = [it for it in scripts if not str(it.filename).endswith(SPHINX_FILES)]
    context.update(wrapped=template, without_search=lambda head: SPHINX_SCRIPT.sub("", head))
    return "wrapper.html"


def connect(app: Sphinx) -> None:
    app.connect("config-inited", add_page)
    app.connect("builder-inited", switch_off)
    app.connect("html-page-context", drop_scripts)
    app.connect("build-finished", finish)
    app.add_js_file("search.js", loading_method="defer")
    app.add_css_file("search.css", priority=900)
