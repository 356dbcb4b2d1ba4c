"""What is done to a chapter as JupyterLab opens it, and undone as JupyterLab saves it."""

import asyncio
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import jupytext
import pytest

from unrolled.notebooks.lab import ChapterManager
from unrolled.notebooks.outline import read_book
from unrolled.notebooks.standalone import link_citations, restore_citations

CODE_CELL = re.compile(r"```\{code-cell\}.*?\n```\n", re.S)
REFERENCES = r"""
@misc{one, author = {Husz{\'a}r, F.}, year = 2015, url = {https://a.example/one}}
@misc{two, author = {A. Ash and B. van Birch}, year = 1997, doi = {10.1/x(9)<2>}}
@misc{three, author = {A. Ash and B. Birch and C. Cedar}, year = 2000}
"""


@pytest.fixture
def references(tmp_path):
    (tmp_path / "references.bib").write_text(REFERENCES)
    return tmp_path / "references.bib"


def awaited(work):
    """In a thread, since Playwright may be running an event loop in this one."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, work).result()


@pytest.mark.parametrize(
    ("role", "start"),
    [
        ("{cite:t}`one`", "[Huszár (2015)](<https://a.example/one>"),
        ("{cite:p}`two`", "[(Ash and van Birch, 1997)](<https://doi.org/10.1/x(9)%3C2%3E>"),
        ("{cite}`three, one`", "[(Ash et al., 2000; Huszár, 2015)](<references.bib>"),
        ("{cite}`unknown`", "{cite}`unknown`"),
    ],
)
def test_a_citation_becomes_a_link_and_comes_back(references, role, start):
    linked = link_citations(role, references)
    assert linked.startswith(start)
    assert restore_citations(f"[x] {linked} [y](z)") == f"[x] {role} [y](z)"


def test_opening_folds_code_and_saving_leaves_the_chapter_as_it_was(references, repository):
    folder = references.parent
    shutil.copy(repository / "pyproject.toml", folder)
    chapter = folder / "chapter.md"
    sample = (repository / "tests/book/sample/42-sample.md").read_text(encoding="utf-8")
    chapter.write_text(sample + "\nSee {cite:t}`one`, [**it**](#term-it).\n", encoding="utf-8")

    def cells():
        return [(cell.source, cell.metadata) for cell in jupytext.read(chapter).cells]

    before = cells()
    manager = ChapterManager(root_dir=str(folder))
    model = awaited(manager.get("chapter.md", type="notebook"))
    opened = model["content"].cells
    folded = ["jupyter" in cell.metadata for cell in opened if cell.cell_type == "code"]
    assert folded == [True, True, False, True]
    assert "[Huszár (2015)]" in opened[-1].source
    assert f'(#cell-id={opened[-1].id} "term-it")' in opened[-1].source
    chapter.write_text("")
    awaited(manager.save(model, "chapter.md"))
    assert cells() == before


def test_the_outline_counts_cells_as_jupytext_does(repository):
    for page in read_book():
        cells = jupytext.read(repository / f"book/{page.name}.md", fmt="md:myst").cells
        for anchor, index in page.anchors:
            text = re.sub(r"[\W_]+", "-", f"{cells[index].source} {cells[index].metadata}").lower()
            assert re.sub(r"^\w+-(gru-)?", "", anchor) in text, (page.name, anchor)


def test_every_solution_has_the_shape_that_jupyterlab_can_fold(repository):
    """custom.css hides up to three code cells after a closed solution, and nothing else."""
    for page in sorted((repository / "book").glob("*.md")):
        text = page.read_text(encoding="utf-8")
        for solution in re.findall(r"\{solution-start\}.*?(?=```\{solution-end\})", text, re.S):
            cells = re.findall(CODE_CELL, solution)
            where = f"{page.name}: {solution.splitlines()[0]}"
            assert ":class: dropdown" in solution, where
            assert len(cells) <= 3, where
            _, *after = re.split(CODE_CELL, solution)
            assert not "".join(after).strip(), f"{where} has prose after its code"
        hidden = re.findall(r":::\{solution\} (\S+)(?:(?!:::).)*:::\s*```\{code-cell", text, re.S)
        assert not hidden, f"{page.name}: put prose between {hidden} and the next code cell"
