"""The names that a paper sets, followed statement by statement with none of them run.

A name gets the value that running would give it, or is `Unknown`. A statement that cannot be read
makes unknown all that it might have changed, so that no stale value is ever marked.
"""

import ast
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from unrolled.teach.arithmetic import GIVEN, LIBRARIES, Arithmetic, NotRead, parts_of
from unrolled.teach.statements import Statement

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LEFT_SIDE = re.compile(r"(?m)^(?: *%\w+)?([\w, \t]{1,200})(?:\[[^\n=]*\] *)?[-+*/]?=(?!=)")
_MOST_FOLLOWED = 100_000  # parts of values, in one paper


@dataclass(frozen=True)
class Unknown:
    """A value that was not read. It may be a function, or hold another name's list or array."""

    why: str
    holds: tuple[Any, ...] = ()  # lists and arrays
    mentions: frozenset[str] = frozenset()  # the names in a function's body
    changes: bool = False  # whether calling it may change a list or an array
    sets: frozenset[str] = frozenset()  # the globals that calling it may set


def _owner(part: Any) -> Any:
    """The array of which this one is a view."""
    return part if getattr(part, "base", None) is None else part.base


class Names:
    def __init__(self) -> None:
        self.values: ChainMap[str, Any] = ChainMap({}, GIVEN)
        self._changed: ChainMap[int, tuple[Any, str]] = ChainMap()  # by id, with the reason
        self._arithmetic = Arithmetic(self.value, self._vet)
        self._followed = 0

    @contextmanager
    def aside(self) -> Iterator[None]:
        """What is set within is forgotten afterwards."""
        self.values, self._changed = self.values.new_child(), self._changed.new_child()
        yield
        self.values, self._changed = self.values.parents, self._changed.parents

    def withhold(self, names: Iterable[str]) -> None:
        self.values.update({name: Unknown(f"No earlier line sets {name}.") for name in names})

    def value(self, name: str) -> Any:
        value = self.values.get(name, Unknown(f"No earlier line sets {name}."))
        if isinstance(value, Unknown):
            raise NotRead(value.why)
        return value

    def final(self, value: Any) -> Any:
        """A value that a name was given, as it stands now, in lists, numbers and text."""
        if isinstance(value, Unknown):
            raise NotRead(value.why)
        self._arithmetic.measure(value)
        return _plain(value)

    def follow(self, statement: Statement) -> set[str]:
        """Read one statement, and give the names that it set."""
        if (tree := statement.tree) is None:
            names = set(re.findall(r"\w+", " ".join(_LEFT_SIDE.findall(statement.written))))
            self.values.update(dict.fromkeys(names, Unknown("It is not Python.")))
            return names
        self._arithmetic.begin_statement()
        try:
            with np.errstate(all="raise", under="ignore"):
                self._read(tree)
        except NotRead as error:
            return self._give_up(tree, str(error))
        except Exception:  # NumPy, Python and simpleeval each have their own
            return self._give_up(tree, "It cannot be worked out without running it.")
        return _stored(tree)

    def _vet(self, part: Any) -> None:
        if isinstance(part, list | np.ndarray) and id(_owner(part)) in self._changed:
            raise NotRead(self._changed[id(_owner(part))][1])
        if self._followed > _MOST_FOLLOWED and isinstance(part, list | np.ndarray):
            raise NotRead("The notebook takes too much work to read.")

    def _read(self, tree: ast.stmt) -> None:
        value = self._arithmetic.value
        match tree:
            case ast.Assign(targets, right):
                found = value(right)
                for target in targets:
                    self._set(target, found)
            case ast.AnnAssign(target, _, ast.expr() as right):
                self._set(target, value(right))
            case ast.AugAssign(target, operation, right):
                old = value(target)
                new = self._arithmetic.operate(type(operation), old, value(right))
                if isinstance(old, np.ndarray):
                    np.copyto(old, new)  # in place, as every name for this array must see
                elif isinstance(old, list):
                    raise NotRead("Only running it would tell what it does to a list.")
                else:
                    self._set(target, new)
            case ast.Expr(expression):
                value(expression)
            case ast.Import(aliases) if all(alias.name in LIBRARIES for alias in aliases):
                self.values.update({it.asname or it.name: LIBRARIES[it.name] for it in aliases})
            case ast.ImportFrom(str(module), aliases) if module in LIBRARIES:
                library = vars(LIBRARIES[module])
                for alias in aliases:
                    unknown = Unknown(f"Only running it would tell what {alias.name} gives.")
                    one = {alias.asname or alias.name: library.get(alias.name, unknown)}
                    self.values.update(library if alias.name == "*" else one)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                raise NotRead(f"Only running it would tell what {name} gives.")
            case _:
                raise NotRead("It rests on a loop, a branch or an import, which are not run.")

    def _set(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.values[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                for each, entry in zip(targets, value, strict=True):
                    self._set(each, entry)
            case ast.Subscript(owner, index):
                self._arithmetic.value(owner)[self._arithmetic.index(index)] = value
            case _:
                raise NotRead("It cannot be worked out without running it.")

    def _give_up(self, tree: ast.stmt, why: str) -> set[str]:
        nodes = [*ast.walk(tree)]
        mentions = {node.id for node in nodes if isinstance(node, ast.Name)}
        unknowns = self._reached(mentions)
        changes = any(map(_may_change, nodes)) or any(it.changes for it in unknowns)
        sets = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        sets = sets.union(*(it.sets for it in unknowns))
        holds = self._held([*map(self.values.get, mentions), *(it.holds for it in unknowns)])
        names = _stored(tree)
        if not isinstance(tree, _DEFINITIONS):
            names |= sets
            if changes:
                reason = "A line that only running could follow may change it."
                self._changed.update({id(part): (part, reason) for part in holds})
        if any(isinstance(node, (*_DEFINITIONS, ast.Lambda)) for node in nodes):
            unknown = Unknown(why, holds, frozenset(mentions), changes, frozenset(sets))
        else:
            unknown = Unknown(why, holds)
        self.values.update(dict.fromkeys(names, unknown))
        return names

    def _reached(self, mentions: set[str]) -> list[Unknown]:
        """The unknown values among these names. The names in a function's body join them."""
        waiting, unknowns = [*mentions], []
        while waiting and self._followed <= _MOST_FOLLOWED:
            self._followed += 1
            if isinstance(value := self.values.get(waiting.pop()), Unknown):
                unknowns.append(value)
                waiting += value.mentions - mentions
                mentions |= value.mentions
        return unknowns

    def _held(self, values: list[Any]) -> tuple[Any, ...]:
        held = {}
        for part in parts_of(values):
            self._followed += 1
            if self._followed > _MOST_FOLLOWED:
                break
            if isinstance(part, list | np.ndarray) and part is not values:
                held[id(_owner(part))] = _owner(part)
        return tuple(held.values())


def _stored(tree: ast.AST) -> set[str]:
    """The names that a statement sets, outside the functions and comprehensions in it."""
    names, waiting = set(), [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            waiting += ast.iter_child_nodes(node)
    return names


def _may_change(node: ast.AST) -> bool:
    """Whether a list or an array may be changed in place. A call that stands alone is for that."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(ast.Name(name)))):
            return name not in ("print", "display", "type", "plt")
        case ast.Expr(ast.Call() | ast.ListComp()) | ast.AugAssign() | ast.keyword("out"):
            return True
        case ast.Attribute(_, "pop" | "append" | "extend" | "sort" | "reverse" | "fill" | "at"):
            return True
        case ast.Subscript(ctx=context) | ast.Attribute(ctx=context):
            return not isinstance(context, ast.Load)
    return False


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if not isinstance(value, int | float | str):
        raise NotRead("It is not a number, a list of numbers or a formula in quotes.")
    return value
