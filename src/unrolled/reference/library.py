"""The library's reference, from its signatures and docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from unrolled.reference.markdown import Markdown, literal
from unrolled.widgets.base import Widget
from unrolled.widgets.traits import Setting

# In escaped text: the subscript of a single letter, as in h_t or h_{t-1}. Code is passed over.
_SUBSCRIPT = re.compile(
    r"(?P<code>`[^`]+`)|(?<=\b[^\W_])\\_(?:\\\{(?P<braced>[\w+-]+)\\\}|(?P<bare>[^\W_]+))"
)


class _Bare(str):
    def __repr__(self) -> str:
        return str(self)


def call(name: str, function: Any) -> str:
    """How to call it, with the defaults and without the types."""

    def plain(parameter: inspect.Parameter) -> inspect.Parameter:
        default = parameter.default
        if default is not parameter.empty and hasattr(default, "__name__"):
            default = _Bare(
                ("np." if default in (np.float32, np.float64) else "") + default.__name__
            )
        elif repr(default) == "<factory>":  # a dataclass makes this default afresh each time
            default = _Bare("...")
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = inspect.signature(function).parameters.values()
    return name + str(inspect.Signature([plain(p) for p in parameters if p.name != "self"]))


def prose(docstring: str) -> str:
    """Paragraphs stay paragraphs, `Args:` and the like become lists, and indented text is code."""
    blocks = []
    for block in re.split(r"\n\s*\n", docstring):
        heading, _, rest = block.partition("\n")
        if re.fullmatch(r"[A-Z]\w+:", heading):
            items = (item.partition(":") for item in re.split(r"\n(?=\S)", textwrap.dedent(rest)))
            lines = [f"- `{name}`: {_paragraph(text)}" for name, _, text in items]
            blocks.append("\n".join([heading, "", *lines]))
        elif block.startswith(" "):
            blocks.append(f"```text\n{textwrap.dedent(block)}\n```")
        else:
            blocks.append(_paragraph(block))
    return "\n\n".join(blocks)


def _paragraph(text: str) -> str:
    text = re.sub(r'"(\\\w)"', r"`\1`", text.replace("``", "`"))  # "\n" is code
    return _SUBSCRIPT.sub(_lowered, literal(" ".join(text.split())))


def _lowered(match: re.Match[str]) -> str:
    return match["code"] or f"<sub>{(match['braced'] or match['bare']).replace('-', '−')}</sub>"


def _methods(cls: type) -> Iterator[str]:
    for name, member in vars(cls).items():
        if name.startswith("_") and name != "__call__":
            continue
        if isinstance(member, property):
            usage = f".{name}"
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            start = f"{cls.__name__}(…)" if name == "__call__" else f".{name}"
            usage = call(start, getattr(cls, name))
        else:
            continue
        if docstring := getattr(cls, name).__doc__:
            text = textwrap.indent(f"`{usage}`: {prose(inspect.cleandoc(docstring))}", "  ")
            yield f"- {text.lstrip()}"


def settings(widget: type[Widget]) -> list[str]:
    """The traits that a reader may set."""
    return [name for name, it in widget.class_traits().items() if isinstance(it, Setting)]


def _controls(widget: type[Widget]) -> Iterator[str]:
    yield literal(widget.description)
    for label, names in (("Settings", settings(widget)), ("Presets", widget.presets)):
        if names:
            yield f"- {label}: `{'`, `'.join(names)}`."


def describe(name: str, thing: Any) -> str:
    blocks = [f"### `{name}`"]
    kinds = thing.__mro__ if inspect.isclass(thing) else ()
    if Exception not in kinds and Protocol not in getattr(thing, "__bases__", ()):
        blocks.append(f"`{call(thing.__name__, thing)}`")
    blocks.append(prose(inspect.cleandoc(thing.__doc__ or "")))
    if kinds:
        blocks += _controls(thing) if Widget in kinds else _methods(thing)
    if bases := [base.__name__ for base in kinds[1:] if _exported(base)]:
        blocks.append(f"It also has the methods of `{'` and `'.join(bases)}`.")
    return "\n\n".join(blocks)


def _exported(cls: type) -> bool:
    package = import_module(".".join(cls.__module__.split(".")[:2]))
    exports = getattr(package, "__all__", ())  # the chapters have none
    return package.__name__.startswith("unrolled") and cls.__name__ in exports


def public(package: str) -> dict[str, Any]:
    """The functions and classes that a package exports or a module defines, less those above it."""
    module, parts = import_module(package), package.split(".")
    above = [import_module(".".join(parts[:n])).__all__ for n in range(1, len(parts))]
    defined = [name for name, it in vars(module).items() if inspect.getmodule(it) is module]
    things = {
        name: getattr(module, name)
        for name in getattr(module, "__all__", defined)
        if not name.startswith("_") and not any(name in names for names in above)
    }
    return {
        name: thing
        for name, thing in sorted(things.items(), key=lambda item: item[0].lower())
        if callable(thing) and getattr(thing, "__name__", "") == name
    }


def reference(*packages: str) -> Markdown:
    """An entry for each public name of some packages or modules."""
    parts = [
        describe(f"{package.partition('.')[2] or 'ur'}.{name}", thing)
        for package in packages
        for name, thing in public(package).items()
    ]
    return Markdown("\n\n".join(parts))
