"""Answer the Checker's requests. The page's own Python runs this, so it imports no widget."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from unrolled.chapters.check_your_own_derivation.shapes import read_shapes
from unrolled.checks import CheckFailed, Forward, check_formula
from unrolled.checks.definitions import reading
from unrolled.checks.evaluator import NoSuchStep
from unrolled.checks.formula import preview
from unrolled.checks.tree import Node, name, number, walk
from unrolled.checks.verdict import Passed, Verdict, Waiting
from unrolled.checks.writing import plain, tex
from unrolled.exercises.formula_box import preview_of, response_of

_NOTHING = "There is nothing to check yet. Type a gradient, such as dL/dx = 2x."


def respond(request: dict[str, Any]) -> dict[str, Any]:
    """The verdict on `forward`, `shapes` and `gradient`; or, typeset, the one `preview` names."""
    texts = request["forward"], request["shapes"], request["gradient"]
    if box := request.get("preview"):
        return preview_of(lambda: _as_read(box, *texts))
    response = response_of(Verdict.of(lambda: check(*texts)))
    return response if response["verdict"] else response | {"message": _NOTHING}


def check(definitions: str, shapes: str, gradient: str) -> Passed | Waiting:
    forward = _forward(definitions, shapes)
    try:
        return check_formula(forward, gradient)
    except ValueError:
        _blame_a_definition(forward)
        raise


def _as_read(box: str, definitions: str, shapes: str, gradient: str) -> str:
    forward = _forward(definitions, shapes)
    if box == "gradient":
        return preview(forward, gradient)
    return "\n".join(f"{tex(head)} = {tex(forward.rules[head])}" for head in forward.sources)


@lru_cache(maxsize=1)
def _forward(definitions: str, shapes: str) -> Forward:
    forward = Forward(definitions, **read_shapes(shapes)._asdict())
    if missing := [*dict.fromkeys(_shapeless(forward))]:
        *others, last = missing
        listed = f"{', '.join(others)} and {last} have" if others else f"{last} has"
        raise ValueError(f"{listed} no shape. Add a line to the shapes, such as {missing[0]}: n.")
    return forward


def _shapeless(forward: Forward) -> Iterator[str]:
    """The names that the definitions use, and that are neither defined nor among the shapes."""
    for head, source in forward.sources.items():
        rule = forward.written[head]
        letters = forward.scope.index_letters(head, rule)
        used = [node for node in walk(rule) if node.op == "name"]
        unknown = [
            plain(node)
            for node in used
            if not (forward.scope.has(node.text) or node.text in letters)
            or _wants_steps(forward, node)
        ]
        # An unknown word has been read as a product of its letters.
        for word, called in re.findall(r"\b([a-zA-Z]{3,})\b(\(?)", source):
            if set(word) <= {node.text for node in used} and len(set(word) & set(unknown)) > 1:
                if called:
                    raise ValueError(f"The checker knows no function {word}. Write it out.")
                unknown = [word, *(text for text in unknown if text not in set(word))]
        yield from unknown


def _wants_steps(forward: Forward, node: Node) -> bool:
    """Whether this is x_t after "x: d". It would be taken for entry t, though d is not T."""
    shape, span = forward.written.get(name(node.text)), forward.ranges.get("t")
    if node.args != (name("t"),) or node.text in forward.scope.sequences or not (shape and span):
        return False
    return shape.op == "input" and span[1] not in shape.args


@reading()
def _blame_a_definition(forward: Forward) -> None:
    """Say so if the fault is in the forward pass, and not in the gradient."""
    sample = forward.sample
    for head, source in forward.sources.items():
        try:
            steps = [n for n in sample.steps(head.text) if n > 0][:1] if head.args else []
            sample.of(name(head.text, *map(number, steps)), {})
        except NoSuchStep as missing:
            raise ValueError(
                f"In the forward pass, {missing}. Define it, or add it to the shapes."
            ) from None
        except CheckFailed as misfit:
            raise ValueError(f"In the forward pass, “{source[:60]}” fails: {misfit}.") from None
