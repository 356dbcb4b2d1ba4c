"""Every notebook of the book, run from top to bottom in JupyterLab."""

import re
from pathlib import Path

import jupytext
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from tools.widget_preview import widget_names
from unrolled.notebooks.sources import pages

ROOT = Path(__file__).resolve().parents[2]
NOTEBOOK = "book/index.md"
PATIENCE = 60_000  # milliseconds
CODE = {
    page: [
        cell.source
        for cell in jupytext.read(ROOT / f"{page}.md", fmt="md:myst").cells
        if cell.cell_type == "code"
    ]
    for page in pages(ROOT / "_toc.yml")
}
WIDGET = re.compile(rf"^(Missed|{'|'.join(widget_names())})\(", re.MULTILINE)
LAST_OUTPUT = {"book/library": "widgets.Quiz", "book/ledger": "Back through tanh"}

CLOSE = """async () => {
  const panel = jupyterapp.shell.currentWidget;
  await panel.sessionContext.shutdown();
  panel.dispose();
}"""
OPEN = """async (path) => {
  const panel = await jupyterapp.commands.execute("docmanager:open", { path });
  await panel.sessionContext.ready;
  await panel.sessionContext.session.kernel.info;
}"""


@pytest.fixture
def visit(notebook):
    """Put another page in the place of the open one. Loading JupyterLab anew takes far longer."""

    def visit(name):
        notebook.evaluate(CLOSE)
        notebook.evaluate(OPEN, f"{name}.md")
        expect(notebook.locator(".jp-Notebook")).to_have_count(1)
        return notebook

    return visit


@pytest.mark.parametrize("name", [page for page in CODE if CODE[page]])
def test_it_runs_and_shows_its_maths_numbers_and_widgets(visit, run_all, name):
    tab = visit(name)
    run_all(tab)()

    def eventually_count(selector, count, **filters):
        found = tab.locator(f".jp-Notebook {selector}", **filters)
        expect(found).to_have_count(count, timeout=PATIENCE)

    eventually_count("[data-widget]", sum(len(WIDGET.findall(code)) for code in CODE[name]))
    eventually_count(".jp-MarkdownCell:not(.jp-mod-rendered)", 0)
    eventually_count(".jp-OutputArea span.math:not(:has(mjx-container))", 0)
    eventually_count(":is(.katex-error, mjx-merror)", 0)
    unfilled = re.compile(r"Unknown (Directive|Role)|:::|\{\w+\}`|number\(|NameError")
    eventually_count(".jp-MarkdownCell .myst", 0, has_text=unfilled)
    if name in LAST_OUTPUT:
        output = tab.locator(".jp-OutputArea", has_text=LAST_OUTPUT[name])
        expect(output.first).to_be_attached(timeout=PATIENCE)


@pytest.mark.parametrize(
    ("last", "fault"),
    [
        (new_code_cell("time.sleep(2); 1 / 0"), "cell 4 raised ZeroDivisionError"),
        (new_code_cell("time.sleep(2); print('oh', file=sys.stderr)"), "cell 4 wrote to stderr"),
        (new_markdown_cell("{eval}`time.sleep(2) or absent`"), "cell 4 has an {eval} that raised"),
    ],
    ids=["error", "stderr", "eval"],
)
def test_a_late_fault_in_the_last_cell_is_caught(visit, run_all, lab, last, fault):
    page = jupytext.read(ROOT / "tests/book/sample/42-sample.md")
    meant = new_code_cell("[][0]", metadata={"tags": ["raises-exception"]})
    page.cells = [new_markdown_cell("# Faulty"), new_code_cell("import sys, time"), meant, last]
    jupytext.write(page, lab[2].parent / "repository/book/faulty.md", fmt="md:myst")
    with pytest.raises(AssertionError, match=f"^{re.escape(fault)}"):
        run_all(visit("book/faulty"))()
