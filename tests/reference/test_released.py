"""What a release offered still works: each name, each way to call it, each page and each flag.

`released.txt` has one of them a line. Lines are only ever added: to print those for today's
library, run this file.
"""

import ast
import inspect
import re
from pathlib import Path
from typing import Protocol

import pytest

from unrolled.__main__ import _parser
from unrolled.reference.library import call, public, settings
from unrolled.site.contents import pages
from unrolled.widgets.base import Widget

REPOSITORY = Path(__file__).resolve().parents[2]
KITS = ["unrolled.experiments", "unrolled.figures"]


def offered():
    listed = re.findall(r'"(unrolled[\w.]*)"', (REPOSITORY / "book/library.md").read_text("utf-8"))
    for module in listed + KITS:
        for name, thing in public(module).items():
            yield from calls(f"{module}.{name}", thing)
    yield from (f"page {name}" for name in pages(REPOSITORY / "_toc.yml"))
    makefile = (REPOSITORY / "Makefile").read_text("utf-8")
    yield from (f"make {name}" for name in re.findall(r"^([\w-]+):.*##", makefile, re.MULTILINE))
    for name, command in _parser()._subparsers._group_actions[0].choices.items():
        yield f"unrolled {name}"
        yield from (f"unrolled {name} {flag}" for flag in command._option_string_actions)
    # This module is read and not imported, since it needs PyTorch.
    for node in ast.parse((REPOSITORY / "src/unrolled/pytorch.py").read_text("utf-8")).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            for argument in (it for it in ast.walk(node.args) if isinstance(it, ast.arg)):
                argument.annotation = None
            yield f"unrolled.pytorch.{node.name}({ast.unparse(node.args)})"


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


def test_everything_released_is_still_offered():
    today = {line.partition("(")[0]: line for line in offered()}
    released = Path(__file__).with_name("released.txt").read_text("utf-8").splitlines()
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
    print(*offered(), sep="\n")
