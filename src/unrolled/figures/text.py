"""Numbers, tables, generated text and source listings."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from numbers import Integral, Number
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from unrolled.figures.output import Html, captioned, prose, scrolling

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Bare(str):
    """A string that a notebook shows without quotes."""

    def __repr__(self) -> str:
        return str(self)


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_RAISED)


def number(value: Any, spec: str = "") -> str:
    """Format a number as a book prints it: −0.60, 3.5 × 10⁻¹⁵, 12,000.

    `spec` is a Python format such as ".2f", ".1e" or ".0%". Without one, a whole number is
    printed in full and any other to four significant digits.
    """
    if isinstance(value, Integral) and (not spec or spec.endswith("d")):
        text = format(int(value), spec or ",")
    else:
        text = format(float(value), spec or ".4g")
    if not re.search(r"[1-9]|inf", text):
        text = text.replace("-", "")  # a small negative number that rounded to zero
    text = re.sub(r"e([+-]\d+)", lambda m: f"\u00a0×\u00a0{power_of_ten(int(m[1]))}", text)
    return _Bare(text.replace("-", "−").replace("inf", "∞"))


def table(
    headers: Sequence[str],
    rows: Iterable[Iterable[Any]],
    *,
    caption: str,
    formats: str | Sequence[str] = "",
    maths: bool = False,
) -> Html:
    """A table. `formats` is one `number` format for all the columns, or one for each.

    `$…$` is typeset in the headers and the caption, and in the cells only if `maths` is set.
    `None` is an empty cell.
    """
    cells = [list(row) for row in rows]
    specs = [formats] * len(headers) if isinstance(formats, str) else formats
    if not caption.strip():
        raise ValueError("A table needs a caption.")
    for name, row in [("formats", specs), *((f"row {i}", row) for i, row in enumerate(cells))]:
        if len(row) != len(headers):
            raise ValueError(f"There are {len(headers)} headers, but {name} has {len(row)} items.")

    numeric = [any(_is_number(row[j]) for row in cells) for j in range(len(headers))]
    aligns = [' class="ur-numeric"' if flag else "" for flag in numeric]
    texts = [[_cell(value, spec) for value, spec in zip(r, specs, strict=True)] for r in cells]

    def line(tag: str, row: Sequence[str], render: Callable[[str], str]) -> str:
        items = (f"<{tag}{a}>{render(text)}</{tag}>" for a, text in zip(aligns, row, strict=True))
        return f"<tr>{''.join(items)}</tr>"

    content = prose if maths else escape
    body = "".join(line("td", row, lambda text: f"<span>{content(text)}</span>") for row in texts)
    html = f"<table><thead>{line('th', headers, prose)}</thead><tbody>{body}</tbody></table>"
    plain = "\n".join("\t".join(row) for row in [headers, *texts])
    return Html(captioned(scrolling(html, "Table"), caption), plain)


def _is_number(value: Any) -> bool:
    if isinstance(value, bool):
        return False
    return isinstance(value, Number | _Bare)


def _cell(value: Any, spec: str) -> str:
    if _is_number(value) and not isinstance(value, str):
        return number(value, spec)
    return "" if value is None else str(value)


def passage(text: str | Mapping[str, str], *, prompt: str = "", caption: str = "") -> Html:
    """Show generated text exactly as it is: one passage, or several under their labels.

    Where a passage starts with `prompt`, that part is marked as the model's input.
    """
    samples = {"": text} if isinstance(text, str) else text
    blocks = []
    for label, sample in samples.items():
        heading = f"<b>{prose(label)}</b>" if label else ""
        given = f"<b>{escape(prompt)}</b>" if prompt and sample.startswith(prompt) else ""
        rest = escape(sample.removeprefix(prompt))
        blocks.append(f'<div class="ur-passage">{heading}<samp>{given}{rest}</samp></div>')
    return Html(captioned("".join(blocks), caption), "\n\n".join(samples.values()))


def source(*definitions: Callable[..., Any]) -> Html:
    """Show the source of functions, methods or classes, as the library has it."""
    texts = (textwrap.dedent(inspect.getsource(each)).rstrip() for each in definitions)
    return listing("\n\n\n".join(texts))


def listing(code: str) -> Html:
    """Show Python source text."""
    # Not a Markdown block: jupyterlab-myst shows those in an output without highlighting.
    spans = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True, classprefix="ur-py-"))
    block = f'<pre class="ur-source">{spans.rstrip()}</pre>'
    return Html(captioned(scrolling(block, "Source code"), ""), code)
