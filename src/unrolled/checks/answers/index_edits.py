"""The slips in a formula's indices and sums. Each edit is only a guess."""

import itertools
from collections.abc import Iterable

from unrolled.checks import slips
from unrolled.checks.answers.edits import Edit, Edits, both_ways, plus, values
from unrolled.checks.notation.definitions import summed
from unrolled.checks.notation.syntax import NONE, Syntax, letters_in, name, numeral
from unrolled.checks.slips import Slip


def subscripts(node: Syntax) -> tuple[Syntax, ...]:
    return (
        node.args
        if node.kind == "name"
        else node.args[1:]
        if node.kind in ("entry", "index")
        else ()
    )


def reindexed(node: Syntax, changes: dict[Syntax, Syntax]) -> Syntax:
    """With these changes made to its subscripts alone. A number changes only if it stands alone."""
    own = len(node.args) - len(subscripts(node))
    letters = {old: new for old, new in changes.items() if old.kind != "number"}
    args = [reindexed(arg, changes) for arg in node.args[:own]] + [
        changes.get(it) or it.swap(letters) for it in node.args[own:]
    ]
    return node if args == [*node.args] else node.having(*args)


def indices(tree: Syntax, left: Syntax) -> Edits:
    picked = [it for it in tree if subscripts(it)]
    for by, node in itertools.product((-1, 1, -2, 2), picked):  # t − 1 for t + 1 is two steps out
        for k in range(len(node.args) - len(subscripts(node)), len(node.args)):
            if node.args[k].kind not in ("slice", "word"):
                words = slips.shifted("{}", by).sentence
                yield from both_ways(
                    "index", words, node, node.put(k, plus(node.args[k], by)), tree, node
                )
    swapped = "Your answer has two indices the wrong way round."
    turns = {
        it: it.having(*it.args[:-2], it.args[-1], it.args[-2])
        for it in picked
        if subscripts(it)[1:]
    }
    for old, new in turns.items():
        yield from both_ways("index", swapped, next(it for it in picked if it == old), new, tree)
    for part in (it for it in tree if it.kind in ("repeat", "slice")):
        yield Edit("index", swapped, part, part.swap(turns))
        for k, by in itertools.product((1, 2) if part.kind == "repeat" else (0, 1), (-1, 1)):
            if part.args[k] != NONE:
                yield Edit(
                    "index",
                    "A limit in your answer is one out.",
                    part,
                    part.put(k, plus(part.args[k], by)),
                )
    for part in (it for node in picked for it in subscripts(node) if it.kind == "add"):
        for k in range(1, len(part.args)):
            flipped = [
                *part.args[:k],
                *(
                    it.args[0] if it.kind == "negate" else it.new("negate", it)
                    for it in part.args[k:]
                ),
            ]
            for new in (part.having(*flipped), part.put(k, flipped[k])):
                yield Edit(
                    "index",
                    "An index of your answer runs the wrong way.",
                    part,
                    new,
                    everywhere=True,
                )
    for letter, by in itertools.product(sorted(letters_in(tree)), (-1, 1)):
        yield Edit(
            *slips.shifted("every quantity", by),
            tree,
            tree.swap({name(letter): plus(name(letter), by)}),
        )
    free = [
        *dict.fromkeys(
            it
            for node in (*tree, *left)
            for it in subscripts(node)
            if it.kind not in ("slice", "word")
        )
    ][:6]
    for a, b in itertools.combinations(free, 2):
        yield Edit("index", swapped, tree, reindexed(tree, {a: b, b: a}))
    for old, new in itertools.permutations(free, 2):
        for part in (it for it in values(tree) if it.kind != "group"):
            if (changed := reindexed(part, {old: new})) is not part:
                words = "Your answer has the index {} where {} belongs."
                yield from both_ways("index", words, part, changed, tree, old, new)
                if part.kind == "repeat":  # down a column, in place of along a row
                    both = {
                        reindexed(a, {old: new}): reindexed(b, {old: new}) for a, b in turns.items()
                    }
                    yield Edit("index", words, part, changed.swap(both), (old, new))


def sums(tree: Syntax, loose: Iterable[str], ranges: dict[str, tuple[Syntax, Syntax]]) -> Edits:
    alone = Slip("sum", "Your answer is one term alone, in place of the sum.")
    parts, used = values(tree), dict.fromkeys(it for node in tree for it in subscripts(node))
    for letter, node in itertools.product(loose, parts):
        yield Edit(*alone, node, summed(node, [letter]))
    for node in (it for it in parts if it.kind == "repeat" and it.args[1:] != (NONE, NONE)):
        yield Edit(
            "sum",
            "Your sum leaves some of its terms out.",
            node,
            node.having(node.args[0], NONE, NONE),
        )
    for (letter, (first, last)), part in itertools.product(ranges.items(), parts):
        guesses = [(slips.LAST_STEP, part.swap({last: name(letter)}))] * (last in part)
        for end in (it for it in used if it.kind == "number" or it == name(letter)):
            steps = {
                it: plus(name(letter), int(it.text) - int(end.text))
                for it in used
                if it.text.isdigit() and end.text.isdigit()
            }
            guesses.append(
                (
                    slips.FIRST_STEP if end == first else slips.LAST_STEP if steps else alone,
                    reindexed(part, steps),
                )
            )
        yield from (
            Edit(*slip, part, summed(term, [letter]))
            for slip, term in guesses
            if name(letter) in term
        )
    for end in (it for it in used if it.kind == "number"):
        yield Edit(*alone, tree, summed(reindexed(tree, {end: name("q")}), ["q"]))
    for node in (
        it for it in parts if it.kind == "index" and it.args[1].kind in ("number", "negate")
    ):
        yield Edit(
            *alone,
            node,
            node.new(
                "call", node.args[0], node.new("keyword", numeral(0), text="axis"), text="sum"
            ),
        )
    words = "Your answer lacks a sum over the entries that share this quantity."
    choices = [NONE, numeral(0), numeral(1), numeral(-1), tree.new("tuple", numeral(0), numeral(1))]
    for node, axis, keep in itertools.product(
        [it for it in parts if it is tree or it.kind in ("product", "name", "derivative")],
        choices,
        ("False", "True"),
    ):
        keywords = (
            node.new("keyword", axis, text="axis"),
            node.new("keyword", node.new("word", text=keep), text="keepdims"),
        )
        if axis != NONE or keep == "False":
            yield Edit(
                "sum",
                words,
                node,
                Syntax("call", (node, *keywords), "sum", node.library, form="library"),
            )
