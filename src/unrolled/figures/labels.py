"""Labels for SVG. Words are upright; `$…$` is LaTeX, set on one line as real text."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any, NamedTuple

from unrolled.typesetting import mathml

_ACCENTS = {"˜": "\u0303", "¯": "\u0304", "ˆ": "\u0302"}
_SCRIPTS = {"msub": [0.25], "msup": [-0.42], "msubsup": [0.25, -0.42]}  # drops, in em
_SCRIPTS |= {"munder": _SCRIPTS["msub"], "munderover": _SCRIPTS["msubsup"]}


class Run(NamedTuple):
    text: str
    italic: bool
    scale: float
    drop: float  # below the baseline, in em
    back: float = 0  # a step to the left before it, in em


def split_maths(text: str) -> Iterator[tuple[str, bool]]:
    r"""Each part of the text, and whether it stood between dollars. `\$` is a dollar."""
    for i, part in enumerate(re.split(r"(?<!\\)\$(.+?)(?<!\\)\$", text, flags=re.DOTALL)):
        if part:
            yield (part, True) if i % 2 else (part.replace(r"\$", "$"), False)


def typeset(label: str, size: float) -> str:
    """The content of a <text> element whose font size is `size`."""
    pieces, baseline = [], 0.0
    for part, maths in split_maths(label):
        runs = _parse(part) if maths else [Run(part, False, 1, 0)]
        for run in runs:
            # Firefox has no baseline-shift, so each run moves from where the last one ended.
            shift, baseline = (run.drop - baseline) * size, run.drop
            style = f' dy="{shift:.1f}"' if shift else ""
            if run.back:
                style += f' dx="{-run.back * size:.1f}"'
            if maths:
                style += f' class="ur-symbols" font-size="{size * run.scale:.1f}"'
            if run.italic:
                style += ' font-style="italic"'
            text = escape(run.text)
            pieces.append(f"<tspan{style}>{text}</tspan>" if style else text)
    return "".join(pieces)


def plain(label: str) -> str:
    """The label's characters, with no markup."""
    return "".join(
        "".join(run.text for run in _parse(part)) if maths else part
        for part, maths in split_maths(label)
    )


def _width(runs: list[Run]) -> float:
    return sum(0.42 * run.scale * len(run.text) for run in runs)  # in em, roughly


def _parse(latex: str) -> list[Run]:
    try:
        return list(_runs(["mrow", {}, *mathml.row(latex)], 1.15, 0))
    except ValueError as error:
        raise ValueError(
            f"Cannot set ${latex}$ as a label ({error.__cause__ or error}). "
            "Labels take symbols, accents, subscripts and superscripts."
        ) from None


def _runs(node: list[Any], scale: float, drop: float) -> Iterator[Run]:
    """Flatten a MathML tree."""
    tag, attributes, *children = node
    if tag in ("mi", "mn", "mo", "mtext"):
        (text,) = children
        letter = tag == "mi" and len(text) == 1 and text.isalpha()
        left, right = (
            "\u2005" * (attributes.get(side, "0") != "0") for side in ("lspace", "rspace")
        )
        yield Run(left + text + right, letter and "mathvariant" not in attributes, scale, drop)
    elif tag == "mspace":
        yield Run("\u2009", False, scale, drop)
    elif tag in _SCRIPTS:
        yield from _runs(children[0], scale, drop)
        scripts = [
            list(_runs(script, scale * 0.72, drop + shift * scale))
            for script, shift in zip(children[1:], _SCRIPTS[tag], strict=True)
        ]
        # Two scripts share a place: set the shorter, step back over it, and set the longer.
        back = 0.0
        for runs in sorted(filter(None, scripts), key=_width):
            yield from [runs[0]._replace(back=back), *runs[1:]]
            back = _width(runs)
    elif tag == "mover" and (accent := _ACCENTS.get(mathml.plain(children[1:]))):
        *rest, last = _runs(children[0], scale, drop)
        yield from [*rest, last._replace(text=last.text + accent)]
    elif tag in ("mrow", "mstyle"):
        for child in children:
            yield from _runs(child, scale, drop)
    else:
        raise ValueError(f"it needs <{tag}>")
