"""The rules on imports that import-linter cannot state. The layers are in pyproject.toml."""

import re
import sys
from pathlib import Path

import grimp
import pytest

from unrolled._folders import folder_name

PAGES = sorted((Path(__file__).resolve().parents[1] / "book").glob("*.md"))


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("unrolled", include_external_packages=True, cache_dir=None)


def imported_by(graph, package):
    modules = {package} | graph.find_descendants(package)
    return {name for it in modules for name in graph.find_modules_directly_imported_by(it)}


def test_a_chapter_has_its_pages_name_and_uses_only_earlier_ones(graph):
    order = [folder_name(page.stem) for page in PAGES]
    for chapter in graph.find_children("unrolled.chapters"):
        names = imported_by(graph, chapter)
        used = {name.split(".")[2] for name in names if name.startswith("unrolled.chapters.")}
        assert used <= set(order[: order.index(chapter.split(".")[2]) + 1]), chapter


def test_the_layers_need_numpy_alone(graph):
    packages = {name.split(".")[0] for name in imported_by(graph, "unrolled.nn")}
    assert packages - sys.stdlib_module_names == {"numpy", "unrolled"}


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_a_page_imports_nothing_private_and_no_other_page(page):
    lines = re.findall(r"^ *(?:from \S+ )?import .*|^%run.*", page.read_text("utf-8"), re.MULTILINE)
    assert [line for line in lines if re.search(r"[. ]_|%run|\bbook\b", line)] == []
