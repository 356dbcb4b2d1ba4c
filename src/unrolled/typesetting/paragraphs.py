"""Turn text with `$maths$`, `` `code` `` and `*emphasis*` into nodes that a widget can build."""

import re

from unrolled.typesetting.mathml import Node, formula, plain

__all__ = ["Node", "formula", "spoken", "typeset"]

SPANS = re.compile(r"`([^`]+)`|(?<!\\)\$([^$]+)\$|(?<![\w*])\*(\w(?:[^*$`]*\w)?)\*(?![\w*])")
spoken = plain  # to name a box for a screen reader


def typeset(text: str) -> list[Node]:
    """The nodes of one paragraph. Write `\\$` for a dollar sign."""
    nodes: list[Node] = []
    pieces = SPANS.split(text)
    for i in range(0, len(pieces), 4):
        if re.search(r"`|(?<!\\)\$", pieces[i]):
            raise ValueError(f"A $ or ` is never closed in {text!r}.")
        nodes.append(pieces[i].replace("\\$", "$"))
        code, latex, emphasis = pieces[i + 1 : i + 4] or (None, None, None)
        if code:
            nodes.append(["code", {}, code])
        elif emphasis:
            nodes.append(["em", {}, emphasis])
        elif latex:
            rest = pieces[i + 4].lstrip(".,;:?!)")  # such a mark must not begin a line
            marks, pieces[i + 4] = pieces[i + 4].removesuffix(rest), rest
            node = formula(latex)
            nodes.append(["span", {"class": "ur-unbroken"}, node, marks] if marks else node)
    return [node for node in nodes if node]
