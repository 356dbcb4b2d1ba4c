"""A program that follows the user docs of the latest release still works.

`released.txt` holds what those docs show, one thing a line: the library page's names and calls,
each name that a page's code takes from the package, the command's flags, the README's make targets
and the pages' addresses. Nothing else is promised. A line is changed only with an upgrade step in
CHANGELOG.md. At a release, write the file anew with what this one prints when it is run.
"""

import ast
import inspect
import pkgutil
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import jupytext
import pytest

from unrolled.__main__ import _parser
from unrolled.reference.library import call, public, settings
from unrolled.site.contents import pages
from unrolled.widgets.base import Widget

REPOSITORY = Path(__file__).resolve().parents[2]
RELEASED = Path(__file__).with_name("released.txt").read_text("utf-8").splitlines()


def offered():
    listed = re.findall(r'"(unrolled[\w.]*)"', (REPOSITORY / "book/library.md").read_text("utf-8"))
    for module in listed:
        for name, thing in public(module).items():
            yield from calls(f"{module}.{name}", thing)
    yield from (f"page {name}" for name in pages(REPOSITORY / "_toc.yml"))
    shown = re.findall(r"\bmake (\w+)", (REPOSITORY / "README.md").read_text("utf-8"))
    targets = re.findall(r"(?m)^(\w+):", (REPOSITORY / "Makefile").read_text("utf-8"))
    yield from (f"make {name}" for name in targets if name in shown or f"make {name}" in RELEASED)
    for name, command in _parser()._subparsers._group_actions[0].choices.items():
        yield f"unrolled {name}"
        yield from (f"unrolled {name} {flag}" for flag in command._option_string_actions)
    # This module is read and not imported, since it needs PyTorch.
    for node in ast.parse((REPOSITORY / "src/unrolled/pytorch.py").read_text("utf-8")).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            for argument in (it for it in ast.walk(node.args) if isinstance(it, ast.arg)):
                argument.annotation = None
            yield f"unrolled.pytorch.{node.name}({ast.unparse(node.args)})"


def used_by(page):
    """What a page imports from the package, and each `module.name` in its code."""
    cells = jupytext.read(page, fmt="md:myst").cells
    nodes = [*ast.walk(ast.parse("\n".join(c.source for c in cells if c.cell_type == "code")))]
    imported = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {it.asname or it.name: home + it.name for it in node.names}
    ours = {key: name for key, name in imported.items() if name.split(".")[0] == "unrolled"}
    yield from ours.values()
    for node in nodes:
        owner = isinstance(node, ast.Attribute) and ours.get(getattr(node.value, "id", None))
        if owner and inspect.ismodule(pkgutil.resolve_name(owner)):
            yield f"{owner}.{node.attr}"


def calls(name, thing):
    if inspect.isclass(thing) and issubclass(thing, Exception):
        yield name
        return
    yield name if Protocol in getattr(thing, "__bases__", ()) else call(name, thing)
    if inspect.isclass(thing) and issubclass(thing, Widget):
        yield from (f"{name}.{setting}" for setting in settings(thing))
        yield from (f"{name} preset {preset}" for preset in thing.presets)
    elif inspect.isclass(thing):
        for key, member in inspect.getmembers(thing):
            if (key == "__call__" and inspect.isfunction(member)) or not key.startswith("_"):
                function = inspect.isfunction(member) or inspect.ismethod(member)
                if function and member.__module__.startswith("unrolled"):
                    yield call(f"{name}.{key}", member)
                elif isinstance(member, property):
                    yield f"{name}.{key}"


def arguments(line):
    """Those given by place and those given by name, each with its default or None."""
    given = ast.parse(f"def f{line[line.index('(') :]}: ...").body[0].args
    placed = given.posonlyargs + given.args
    defaults = [None] * (len(placed) - len(given.defaults)) + given.defaults
    rest = [(ast.arg(f"*{it.arg}"), ast.Tuple([])) for it in (given.vararg, given.kwarg) if it]
    named = [*zip(given.kwonlyargs, given.kw_defaults, strict=True), *rest]
    return [
        [(argument.arg, default and ast.unparse(default)) for argument, default in pairs]
        for pairs in (zip(placed, defaults, strict=True), named)
    ]


def still_works(old, new):
    (old_placed, old_named), (placed, named) = arguments(old), arguments(new)
    before, now = dict(old_placed + old_named), dict(placed + named)
    return (
        list(dict(placed))[: len(old_placed)] == list(dict(old_placed))
        and all(name in now and default in (None, now[name]) for name, default in before.items())
        and all(default is not None for name, default in now.items() if name not in before)
    )


def is_there(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def test_each_name_that_a_released_page_uses_is_still_there():
    names = [line.removeprefix("uses ") for line in RELEASED if line.startswith("uses ")]
    if not find_spec("torch"):  # the next test has these
        names = [name for name in names if not name.startswith("unrolled.pytorch.")]
    assert "unrolled.figures.Plot" in names and not is_there("unrolled.figures.Plots")
    assert [name for name in names if not is_there(name)] == []


def test_each_released_call_flag_and_address_is_still_offered():
    today = {line.partition("(")[0]: line for line in offered()}
    released = [line for line in RELEASED if not line.startswith("uses ")]
    assert "page book/07-bptt" in released
    assert [line for line in released if line.partition("(")[0] not in today] == []
    called = [line for line in released if "(" in line]
    assert [line for line in called if not still_works(line, today[line.partition("(")[0]])] == []


@pytest.mark.parametrize(
    ("new", "works"),
    [
        ("f(a, b=1, c=2, *, d=3)", True),
        ("f(a=0, b=1, d=3)", True),
        ("f(b, a=1, *, d=3)", False),
        ("f(a, b=2, *, d=3)", False),
        ("f(a, b=1)", False),
        ("f(a, *, b=1, d=3)", False),
        ("f(a, b=1, *, d=3, e)", False),
    ],
)
def test_a_change_that_would_break_a_caller_is_seen(new, works):
    assert still_works("f(a, b=1, *, d=3)", new) is works


if __name__ == "__main__":
    used = {f"uses {name}" for page in REPOSITORY.glob("book/*.md") for name in used_by(page)}
    print(*offered(), *sorted(used), sep="\n")
