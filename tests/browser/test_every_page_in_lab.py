"""Every notebook of the book, run from top to bottom in JupyterLab.

The build has run each chapter already, so `make test` leaves the chapters to `make notebooks`.
"""

import re
from pathlib import Path

import jupytext
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from tools.widget_preview import widget_names
from unrolled.notebooks.sources import chapter_number, pages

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
RUNNABLE = [
    pytest.param(page, marks=[pytest.mark.notebooks] if chapter_number(page) else [])
    for page in CODE
    if CODE[page]
]
WIDGET = re.compile(rf"^(Missed|{'|'.join(widget_names())})\(", re.MULTILINE)
LAST_OUTPUT = {"book/library": "widgets.Quiz", "book/ledger": "Back through tanh"}

CLOSE = """async () => {
  for (const panel of [...jupyterapp.shell.widgets("main")].filter((it) => it.sessionContext)) {
    await panel.sessionContext.ready;
    await panel.sessionContext.shutdown();
    panel.dispose();
  }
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


@pytest.fixture
def run_cells(visit, run_all, lab):
    """Run a page that is made of these cells."""

    def run_cells(*cells):
        page = jupytext.read(ROOT / "tests/book/sample/42-sample.md")
        page.cells = [new_markdown_cell("# Made up"), *cells]
        jupytext.write(page, lab[2].parent / "repository/book/made-up.md", fmt="md:myst")
        run_all(visit("book/made-up"))()

    return run_cells


@pytest.mark.parametrize("name", RUNNABLE)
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


def test_every_widget_draws(run_cells, notebook):
    calls = [new_code_cell(f"widgets.{name}()") for name in widget_names()]
    run_cells(new_code_cell("from unrolled import widgets"), *calls)
    for name in widget_names():
        expect(notebook.locator(f".jp-Notebook [data-widget={name}] > *").first).to_be_attached()


def test_the_formulas_are_typeset_and_lead_to_their_chapters(visit, run_all):
    tab = visit("book/formula-sheet")
    run_all(tab)()
    outputs = tab.locator(".jp-Notebook .jp-OutputArea")
    expect(outputs.locator(".katex-display").nth(50)).to_be_attached()
    outputs.get_by_role("link", name="The outer-product gradient", exact=True).click()
    expect(tab.locator(".lm-TabBar-tab", has_text="02-outer-product-gradient.md")).to_be_attached()
    active = "jupyterapp.shell.currentWidget.content.activeCell?.model.sharedModel.source"
    tab.wait_for_function(f"{active} === 'eq.whole_table'")
    expect(tab.locator(".jp-CodeCell.jp-mod-active:visible")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("last", "fault"),
    [
        (new_code_cell("time.sleep(1); 1 / 0"), "cell 4 raised ZeroDivisionError"),
        (new_code_cell("time.sleep(1); print('oh', file=sys.stderr)"), "cell 4 wrote to stderr"),
        (new_markdown_cell("{eval}`time.sleep(1) or absent`"), "cell 4 has an {eval} that raised"),
    ],
    ids=["error", "stderr", "eval"],
)
def test_a_late_fault_in_the_last_cell_is_caught(run_cells, last, fault):
    meant = new_code_cell("[][0]", metadata={"tags": ["raises-exception"]})
    with pytest.raises(AssertionError, match=f"^{re.escape(fault)}"):
        run_cells(new_code_cell("import sys, time"), meant, last)
