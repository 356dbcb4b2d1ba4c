"""Imports run one way, from the book down to the layers."""

import ast
import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import unrolled
from unrolled._folders import folder_name

ROOT = Path(unrolled.__file__).parent
BOOK = Path(__file__).resolve().parents[1] / "book"
BASE = {"nn", "data", "_require", "_files"}
LIBRARY = BASE | {"models", "training", "checks", "_moved"}
BOOKS = LIBRARY | {"kit", "chapters", "figures", "widgets", "experiments"}
MAY_IMPORT = {
    "nn": {"_require"},
    "data": {"_require"},
    "models": BASE,
    "training": BASE | {"models"},
    "pytorch": {"nn", "_require", "pytorch_layout"},
    "pytorch_layout": set(),
    "checks": set(),
    "kit": LIBRARY,
    "chapters": LIBRARY | {"kit", "pytorch"},
    "figures": {"kit"},
    "widgets": {"kit"},
    "experiments": {"kit"},
    "site": BOOKS,
    "reference": BOOKS | {"site"},
    "teach": LIBRARY | {"kit", "site"},
    "__main__": {"site", "teach"},
}
PACKAGES = sorted(path.parent.name for path in ROOT.glob("*/__init__.py"))
MODULES = ["pytorch", "pytorch_layout", "__main__"]


def imported(code):
    """Full names. A relative import keeps its dots, so that no rule allows it."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from (f"{module}.{alias.name}" for alias in node.names)


def upward(package, code):
    allowed = {f"unrolled.{name}" for name in (package, *MAY_IMPORT[package])}
    ours = [name for name in imported(code) if name.split(".")[0] in ("unrolled", "")]
    return [name for name in ours if ".".join(name.split(".")[:2]) not in allowed]


def sources(package):
    paths = [ROOT / f"{package}.py"] if package in MODULES else (ROOT / package).rglob("*.py")
    return {str(path): path.read_text("utf-8") for path in paths}


@pytest.mark.parametrize("package", PACKAGES + MODULES)
def test_a_package_imports_only_those_below_it(package):
    wrong = {name: upward(package, code) for name, code in sources(package).items()}
    assert {name: found for name, found in wrong.items() if found} == {}


@pytest.mark.parametrize(
    "code",
    [
        "import unrolled",
        "from unrolled import load_model",
        "from ..training import train",
        "def f():\n    import unrolled.training.loop",
    ],
)
def test_each_way_of_importing_upward_is_found(code):
    assert upward("models", code)


def test_a_chapter_has_its_pages_name_and_uses_only_earlier_ones():
    order = [folder_name(path.stem) for path in sorted(BOOK.glob("*.md"))]
    for folder in (path.parent.name for path in ROOT.glob("chapters/*/__init__.py")):
        names = [name for code in sources(f"chapters/{folder}").values() for name in imported(code)]
        used = {name.split(".")[2] for name in names if name.startswith("unrolled.chapters.")}
        assert used <= set(order[: order.index(folder) + 1]), folder


def circle(codes):
    """A ring of modules that import each other, be it in a function or only for a type."""

    def module(name):
        return name if name in codes else name.rpartition(".")[0]

    try:
        TopologicalSorter({k: map(module, imported(v)) for k, v in codes.items()}).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_no_imports_run_in_a_circle():
    codes = {
        ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path.read_text("utf-8")
        for path in ROOT.rglob("*.py")
    }
    assert circle(codes) == []
    assert circle({"a": "from b import f", "b": "def f():\n    import a"})


def test_the_layers_need_numpy_alone():
    tops = {name.split(".")[0] for code in sources("nn").values() for name in imported(code)}
    assert tops - sys.stdlib_module_names == {"numpy", "unrolled"}


@pytest.mark.parametrize("page", sorted(BOOK.glob("*.md")), ids=lambda path: path.stem)
def test_a_page_imports_nothing_private_and_no_other_page(page):
    lines = re.findall(r"^ *(?:from \S+ )?import .*|^%run.*", page.read_text("utf-8"), re.MULTILINE)
    assert [line for line in lines if re.search(r"[. ]_|%run|\bbook\b", line)] == []
