"""The buttons under a formula box, as `formulaBox` in verdict.js takes them."""

from collections.abc import Iterable, Mapping
from typing import Any

from unrolled.checks.algebra.tree import Node
from unrolled.checks.notation import writing
from unrolled.checks.proofs.forward_pass import ForwardPass
from unrolled.typesetting.paragraphs import formula

Key = dict[str, Any]

FEWEST = 14  # names on offer, where the forward pass has so many: two rows on a phone
SIGNS = [  # what is inserted, what is shown, and what is spoken
    ("ᵀ", r"\square^\top", "transpose"),
    (" ⊙ ", r"\odot", "entry-by-entry product"),
    (" + ", "+", "plus"),
    (" − ", "-", "minus"),
    ("(", "(", "opening bracket"),
    (")", ")", "closing bracket"),
    ("/", "/", "fraction"),
    ("²", r"\square^2", "square"),
    ("Σ_", r"\Sigma", "sum over"),
    ("∂", r"\partial", "partial derivative"),
]
FUNCTIONS = {"sigmoid": "σ"} | {it: it for it in ("tanh", "exp", "log", "softmax", "diag")}


def symbols(forward: ForwardPass, asks: Mapping[str, Iterable[str]]) -> list[list[Key]]:
    """A row of quantities and a row of signs. Neither depends on what the answer is.

    The quantities that `asks` allows stand among others, in the order of the forward pass, and
    the sizes follow them.
    """

    def typed(texts: Iterable[str]) -> list[Node]:
        nodes = [forward.typed(forward.tree(text)) for text in texts]
        return [*{writing.tex(node): node for node in nodes}.values()]

    wanted = typed(text for allowed in asks.values() for text in allowed)
    names = {node.data.key for node in wanted if node.op in ("name", "whole")}
    heads: dict[str, Node] = {}
    for head in typed(tex for _, tex in forward.names()):
        if head.data.key not in heads or head.free:  # h_t stands for h_0 too
            heads[head.data.key] = head
    # A bias or a loss would mislead nobody, so it is the last to be added.
    others = sorted((text for text in heads if text not in names), key=lambda text: text[0] in "bL")
    names |= set(others[: max(FEWEST - len(wanted), 2)])
    quantities = [head for text, head in heads.items() if text in names]
    quantities += [node for node in wanted if node.op not in ("name", "whole")]
    quantities += typed(size for size in forward.sizes if not size.isdigit())
    signs = [_key(*sign) for sign in SIGNS]
    signs += _subscripts(forward, quantities, typed(asks)) + _functions(forward)
    signs.append({"text": "\n", "shown": ["↵"], "name": "a new line"})
    return [[_key(writing.plain(q), writing.tex(q, stacked=False)) for q in quantities], signs]


def _subscripts(forward: ForwardPass, quantities: list[Node], lefts: list[Node]) -> list[Key]:
    """Each takes the place of the subscript that a quantity's button has just typed."""
    own = _indices(q for q in quantities if q.op == "name")
    used = _indices([*forward.first.nodes, *lefts])
    steps = [it for it in own if it == "t" or f"{it}-1" in used or f"{it}+1" in used]
    texts = [f"{step}{by}" for step in steps for by in ("-1", "+1")] + ["1"] * bool(steps)
    texts += [it for it in _indices(lefts) if [it] != own]
    keys = [
        _key(f"_{text}" if len(text) == 1 else f"_{{{text}}}", rf"\square_{{{text}}}")
        | {"name": f"subscript {text}"}
        for text in dict.fromkeys(texts)
    ]
    keys.append(_key("_{", r"\square_\square", "another subscript") | {"after": "}"})
    return [key | {"replaces": [f"_{it}" for it in own]} for key in keys]


def _indices(trees: Iterable[Node]) -> list[str]:
    parts = (node for tree in trees for node in tree if node.op in ("name", "take"))
    found = (it for node in parts for it in node.args[node.op == "take" :])
    return [*dict.fromkeys(writing.plain(it).replace(" ", "") for it in found)]


def _functions(forward: ForwardPass) -> list[Key]:
    """Those of the forward pass, and two that a derivative brings in."""
    called = {node.op for node in forward.first.nodes}
    return [
        {"text": f"{text}(", "after": ")", "shown": [text], "name": function}
        for function, text in FUNCTIONS.items()
        if function in called | {"sigmoid", "diag"}
    ]


def _key(text: str, latex: str, spoken: str | None = None) -> Key:
    return {"text": text, "shown": [formula(latex)], "name": spoken or text}
