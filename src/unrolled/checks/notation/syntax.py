"""A formula as it was written, before shapes have said what its signs mean.

| `kind` | `args` | `text` |
| number, string, word | | as written. A word is one of Python's, such as True |
| name | its subscripts | its key. It may be a quantity, a size or an index |
| add, negate, group, divide | the operands | |
| product | the factors | the sign between each two: a space, or one of · * ⊙ ⊗ @ & |
| power | the base and the exponent | ^, or ** for entry by entry |
| transpose | what is transposed | |
| compare | the two sides | the relation |
| entry, index | an array, and its subscripts or the keys in its brackets | |
| slice | the start, the stop and the step, each perhaps the word None | |
| call | the arguments, of which a keyword has its name as `text` | the function |
| slope | a call, whose function is to be differentiated | |
| list, tuple, rows | the members; those of `rows` are lists | |
| repeat | the term, the first and last index or None, and any condition | such as "sum t" |
| cases | each value, and then its condition | |
| derivative | what is differentiated, and what by | |
| loss, identity, ones | | |
| either | two ways to take the same text | the cost of each, as a digit |
| typed | | (its `node` is already typed) |
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

RELATIONS = ("=", r"\approx", r"\le", r"\ge", "<", ">", r"\neq", "==")


@dataclass(frozen=True, slots=True)
class Syntax:
    """`library` is "" in mathematics. In code it is "python", "numpy" or "torch"."""

    kind: str
    args: tuple["Syntax", ...] = ()
    text: str = ""
    library: str = ""
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)
    node: Any = None
    form: str = ""  # of a call: "library" after np., "method" after a dot, or "in place"

    def __iter__(self) -> Iterator["Syntax"]:
        yield self
        for arg in self.args:
            yield from arg

    def having(self, *args: "Syntax") -> "Syntax":
        return Syntax(
            self.kind, args, self.text, self.library, self.start, self.end, self.node, self.form
        )

    def new(self, kind: str, *args: "Syntax", text: str = "") -> "Syntax":
        """Another node, in the same language and at the same place."""
        return Syntax(kind, args, text, self.library, self.start, self.end)

    def put(self, k: int, arg: "Syntax") -> "Syntax":
        return self.having(*self.args[:k], arg, *self.args[k + 1 :])

    def swap(self, changes: dict["Syntax", "Syntax"]) -> "Syntax":
        """Parts that do not change stay the very same objects, whose types are known."""
        for old, new in changes.items():
            if self == old:
                return new
        args = [arg.swap(changes) for arg in self.args]
        unchanged = all(new is old for new, old in zip(args, self.args, strict=True))
        return self if unchanged else self.having(*args)

    @property
    def bare(self) -> "Syntax":
        """Without the parentheses around it."""
        return self.args[0].bare if self.kind == "group" else self


NONE = Syntax("word", text="None")


def name(key: str, *indices: Syntax) -> Syntax:
    return Syntax("name", indices, key)


def numeral(value: object) -> Syntax:
    return Syntax("number", text=str(value))


def letters_in(syntax: Syntax, is_index: bool = False) -> set[str]:
    """The names without subscripts that stand in a subscript, and that no sum binds."""
    if syntax.kind == "name" and not syntax.args:
        return {syntax.text} if is_index else set()
    first = {"name": 0, "entry": 1, "index": 1}.get(syntax.kind, len(syntax.args))
    if syntax.text in ("sum ", "product ", "sum") and syntax.kind != "name":
        return set()  # a sum that names no index runs over them all
    found = {
        it for k, arg in enumerate(syntax.args) for it in letters_in(arg, is_index or k >= first)
    }
    return found - {syntax.text.partition(" ")[2]} if syntax.kind == "repeat" else found


class Line(NamedTuple):
    """One member of a chain, with the relation that ties it to the member before."""

    relation: str
    tree: Syntax
    tex: str


class Chain(NamedTuple):
    """a = b = c, claimed for every value of its free indices that meets the conditions."""

    lines: tuple[Line, ...]
    conditions: tuple[Syntax, ...]
    text: str = ""  # in which its lines count their places
