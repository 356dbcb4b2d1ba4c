"""The book's widgets. Each opens with no arguments, and is imported only when it is named."""

import re
from functools import cache
from importlib import import_module
from typing import Any

from unrolled._folders import modules

_SHARED = {
    "Answer": "unrolled.widgets.answer",
    "Choice": "unrolled.widgets.question",
    "Number": "unrolled.widgets.question",
    "Practice": "unrolled.widgets.practice",
    "Quiz": "unrolled.widgets.quiz",
}


@cache
def _homes() -> dict[str, str]:
    return _SHARED | {
        name: module
        for module, path in modules("*widget.py").items()
        for name in re.findall(
            r"(?m)^class (\w+)\((?:Widget|PythonWidget)\)", path.read_text("utf-8")
        )
    }


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return sorted(_homes())
    if home := _SHARED.get(name) or _homes().get(name):
        return getattr(import_module(home), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(_homes())
