"""Read a call, with the arguments and the defaults of the library that its function is from.

A handler's own signature says which arguments it takes, so any other is refused by name. To add a
function of one array, give it a row in the table of operations and list it in value_calls.py.
"""

import inspect
from collections.abc import Iterator
from functools import cache, partial
from typing import NoReturn

from unrolled.checks.algebra.shapes import (
    Misfit,
)
from unrolled.checks.algebra.tree import Node
from unrolled.checks.notation import shape_calls, value_calls  # noqa: F401  (they fill the table)
from unrolled.checks.notation.call import FUNCTIONS, Call, require_float
from unrolled.checks.notation.context import (
    Reader,
    Reading,
    Role,
    Way,
    fitting,
)
from unrolled.checks.notation.syntax import NONE, Syntax

_KEYWORDS = {"dim": "axis", "axes": "axis", "dims": "axis", "keepdim": "keepdims", "p": "ord"}
_KEYWORDS |= {"a_min": "min", "a_max": "max", "diagonal": "k", "correction": "ddof"}
_signature = cache(inspect.signature)


def read(reader: Reader, syntax: Syntax, role: Role) -> list[Reading]:
    if syntax.text.startswith("own "):
        parameters, body = reader.facts.known.functions[syntax.text[4:]]
        values = dict(zip(parameters, map(reader.node, syntax.args), strict=True))
        return reader.with_values(values).readings(body)  # type: ignore[arg-type]
    handler = FUNCTIONS[syntax.text.partition(" ")[0]]
    given = [it for it in syntax.args if it.kind != "keyword"]
    named = [
        it for it in syntax.args if it.kind == "keyword" and it.text not in ("dtype", "device")
    ]
    for dtype in (it for it in syntax.args if it.kind == "keyword" and it.text == "dtype"):
        require_float(reader, dtype.args[0])
    keywords = {_KEYWORDS.get(it.text, it.text): it.args[0] for it in named}
    keywords |= {key: NONE for key, it in keywords.items() if it.text == "None"}
    try:
        _signature(handler).bind(None, *given, **keywords)
    except TypeError:
        for keyword in named:
            if _KEYWORDS.get(keyword.text, keyword.text) not in _signature(handler).parameters:
                reader.refuse(
                    keyword, f"is not an argument that the checker knows for {syntax.text}"
                )
        reader.refuse(syntax, "has the wrong number of arguments")
    if len(keywords) < len(named) or syntax.args[: len(given)] != tuple(given):
        reader.refuse(syntax, "has an argument twice, or out of order")
    given = [NONE if it.text == "None" else it for it in given]

    def ways(other: tuple[int, int]) -> Iterator[Way]:
        call = calls[other] = Call(reader, syntax, role, other)
        try:
            found = handler(call, *given, **keywords)
        except Misfit as misfit:
            found = [(0, partial(_raise, misfit))]
        yield from (
            (call.cost + cost, way)
            for cost, way in ([(0, lambda: found)] if isinstance(found, Node) else found)
        )

    calls: dict[tuple[int, int], Call] = {}
    found = [*ways((-1, 0))]
    for k, count in enumerate(calls[-1, 0].choices):
        found += [way for n in range(1, count) for way in ways((k, n))]
    return fitting(found)


def _raise(misfit: Misfit) -> NoReturn:
    raise misfit
