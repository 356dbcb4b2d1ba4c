"""Read the definitions of a forward pass: first every left side, so that the names are known."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from unrolled.checks import spellings
from unrolled.checks.lines import Statement, statements
from unrolled.checks.names import Scope, key_of
from unrolled.checks.tokens import refuse_lost_backslash
from unrolled.checks.tree import REPEATS, Node, call, free_indices, name, walk

_ENTRY_LABEL = re.compile(r"_\{?([ijk]),?([ijk]?)\}?$")


def head_of(text: str, scope: Scope) -> Node:
    """The name of an input."""
    refuse_lost_backslash(text)
    parts = statements(text, scope)
    found = parts[0].head(scope) if len(parts) == 1 and not parts[0].relations else None
    if found is None:
        raise ValueError(f"“{text}” is not a name for an input.")
    return found[0]


def defined(statement: Statement, scope: Scope) -> Node:
    """The left side of a definition. `scope` learns of any argument, as in L(w)."""
    equals = {statement.tokens[k].text for k in statement.relations} == {"="}
    found = statement.head(scope) if equals and not statement.blank else None
    if found is None or len(found[0].args) > 2 or statement.conditions(scope):
        shown = " ".join(statement.source.partition("%")[0].split())
        raise ValueError(f"The definition “{shown[:60]}” must read “name = formula”.")
    head, argument = found
    if argument is not None:
        if head.text.lstrip("\\").lower() in spellings.FUNCTIONS.keys() - {"loss", "ell"}:
            raise ValueError(f"{head.text} is known already: use it without defining it.")
        scope.called[head.text] = argument
    return head


def right_side(statement: Statement, scope: Scope) -> Node:
    """Of "J = CE(y, p) = −Σ y log p", the last form."""
    reader = statement.reader(scope, statement.relations[-1] + 1)
    return reader.lines()[0].tree


def step_letters(text: str, inputs: Mapping[str, object], scope: Scope) -> Iterator[str]:
    """The undeclared letters that count steps, as t does once there is an h_{t-1} or a Σ_t."""
    text, names = re.sub(r"%.*", "", text), re.sub(r"\s", "", " ".join(inputs))
    for letter in sorted(set("tlk") - {*scope.indices, *scope.sizes}):
        shifted = re.search(rf"[_^[]\W*(langle\W*)?{letter}\s*[-+]\s*1", text)
        summed = re.search(rf"(sum|∑|Σ)\W*_\W*{letter}\b", text)
        stepped = re.search(rf"[_^[]\W*(langle)?{letter}\W*(rangle\W*)?(\w|$)", names + " ")
        if (shifted and not re.search(f"{letter}[-+]1", names)) or (summed and stepped):
            yield letter


def entry_letters(parts: list[Statement], heads: list[Node], scope: Scope) -> set[str]:
    """The undeclared letters by which a definition goes entry by entry, as in p_i = … z_i …."""
    found = set()
    for part, head in zip(parts, heads, strict=True):
        if match := _ENTRY_LABEL.search(head.text):
            with suppress(ValueError):
                tree, letters = right_side(part, scope), set(match[1] + match[2])
                if letters <= free_indices(tree, scope.index_letters(tree)):
                    found |= letters
    return found - set(scope.indices)


def implied(rules: Collection[Node]) -> dict[Node, Node]:
    """Whoever defines σ² also speaks of σ."""
    squares = [h for h in rules if h.text.startswith(r"\sigma") and h.text.endswith("^")]
    roots = {name(head.text[:-1]): call("sqrt", head) for head in squares if len(squares) == 1}
    return {root: rule for root, rule in roots.items() if root not in rules}


def loss_of(heads: list[Node], rules: Mapping[Node, Node]) -> str:
    """The name that dW and ∇W are gradients of, if the forward pass has a usual one."""
    names = [h.text for h in heads if not h.args and (h not in rules or rules[h].op != "input")]
    return next((text for text in spellings.LOSSES if text in names), "")


def unstated_loss(rules: Mapping[Node, Node]) -> dict[Node, Node]:
    """An L for a forward pass with none: one whose gradient is a given dout, or else any loss."""
    given = {head.text: head for head, rule in rules.items() if rule.op == "input"}
    made = [h for h, r in rules.items() if r.op not in ("input", "derivative") and not h.args]
    for head in made:
        for prefix in spellings.GRADIENTS:
            for text in (t for t in given if key_of(t) == key_of(prefix + head.text)):
                return {name("L"): call("inner", call("stop", given[text]), head)}
    return {name("L"): call("scored", head) for head in made[-1:]}


def targets(rules: Mapping[Node, Node], indices: Collection[str]) -> set[str]:
    """The indices that a definition uses and nothing sets, as the class y of L = −log p_y."""
    found = (
        free_indices(r, indices) - free_indices(h, indices)
        for h, r in rules.items()
        if not h.args and all(n.op not in REPEATS or n.text for n in walk(r))
    )
    return set().union(*found)
