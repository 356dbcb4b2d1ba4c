"""Assignments, in a forward pass or in a reader's working: find their names, and then read them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from unrolled.checks.notation.declarations import Declared
from unrolled.checks.notation.heads import Head, Script, Word, word_of
from unrolled.checks.notation.names import Vocabulary
from unrolled.checks.notation.parser import Parser
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.statements import Statement
from unrolled.checks.notation.syntax import NONE, Syntax, letters_in, name, numeral
from unrolled.checks.notation.tokens import is_letter, letters
from unrolled.checks.verdict import Unreadable

_UPDATES = {"+=": "add", "-=": "subtract", "*=": "multiply", "/=": "divide"}
_VIEWS = ("reshape", "flatten", "transpose", "permute", "swapaxes", "squeeze", "expanddims", "t")


@dataclass(eq=False)
class Definition:
    """`letters` are the indices that its left side sets. The `implicit` ones are unwritten."""

    key: str
    tex: str
    source: Source
    span: tuple[int, int]
    steps: tuple[Syntax, ...] = ()
    value: Syntax = NONE
    conditions: tuple[Syntax, ...] = ()
    letters: set[str] = field(default_factory=set)
    implicit: tuple[str, ...] = ()
    declared: Declared | None = None  # for an input
    expected: Any = None  # the shape that the shapes give to a name that is also defined
    lengths: Any = None  # and those that they give to one that is defined entry by entry
    before: Syntax | None = None  # what the name means until it is assigned
    is_alias: bool = False
    is_lazy: bool = False  # whether it is typed only if it is used

    @property
    def is_general(self) -> bool:
        return bool(self.letters)

    def refusal(self, why: str) -> Unreadable:
        return self.source.refusal(*self.span, f"{self.source.quoted(*self.span)} {why}.")


@dataclass(eq=False)
class Target:
    """A name that is brought in. `indices` are the letters that are steps in it, and no label."""

    word: Word
    statement: Statement | None = None
    indices: set[str] = field(default_factory=set)
    is_fixed_step: bool = False  # whether a number or a size in it is a step, as in h_0
    member: int | None = None  # its place on a left side such as "N, D ="
    is_indexed: bool = False  # whether only some of its entries are set

    def head(self) -> Head:
        def is_step(texts: list[str]) -> bool:
            words = [letters(it) for it in texts if it not in ("+", "-") and not it.isdigit()]
            if self.is_fixed_step:
                return texts == self._last
            return bool(words) and all(it in self.indices for it in words)

        return self.word.head(is_step)

    @property
    def _last(self) -> list[str]:
        """The script that may be a fixed step: one in brackets above, or else the last."""
        scripts = sorted(
            self.word.scripts, key=lambda it: (it.around not in ("^", "_"), it.around != "^")
        )
        return self.word.texts(scripts[-1]) if scripts else []

    @property
    def candidates(self) -> set[str]:
        """The letters of its scripts, each of which may be an index."""
        scripts = [it for it in map(self.word.texts, self.word.scripts) if len(it) < 5]
        return {
            letters(it) for texts in scripts for it in texts if is_letter(it) and "math" not in it
        }

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.word.cursor.spelled(*span) for span in self.word.parameters)


def targets_of(statement: Statement, is_array: Callable[[str], bool]) -> list[Target] | None:
    """The names on a left side, or None if it is anything else. An array may have entries set."""
    cursor, signs = statement.cursor(), statement.signs
    if not signs:  # np.add.at(X, …), or X.index_add_(…)
        text = "".join(cursor.texts)
        first = (
            cursor.texts.index("(") + 1
            if re.match(r"\w+\.add\.at\(", text)
            else 0
            if re.match(r"\w+\.\w+_\(", text)
            else None
        )
        word = (
            None if first is None else word_of(cursor, first, cursor.run(first, underscores=True))
        )
        return word and [Target(word, statement)]
    end = signs[0]
    bracket = next((k for k in cursor.outside(0, end) if cursor.texts[k] == "["), end)
    base = word_of(cursor, 0, bracket)
    if base and bracket < end and is_array(base.head().key) and cursor.after(bracket) == end:
        return [Target(base, statement, is_indexed=True)]
    first = int(cursor.text(0) == "(" and cursor.after(0) == end)
    commas = [k for k in cursor.outside(first, end - first) if cursor.texts[k] == ","]
    spans = [*zip([first, *(k + 1 for k in commas)], [*commas, end - first], strict=True)]
    words = [
        (k, word_of(cursor, *span))
        for k, span in enumerate(spans)
        if cursor.texts[slice(*span)] != ["_"]
    ]
    if not all(word for _, word in words) or (first and not commas):
        return None
    return [Target(word, statement, member=k if commas else None) for k, word in words if word]


def learn(
    known: Vocabulary, targets: list[Target], parser: Callable[[Statement, Vocabulary], Parser]
) -> Vocabulary:
    """Settle which subscripts are steps, and give the vocabulary with these names in it.

    In p_i = exp(z_i) the i is an index, since the right side uses it as one.
    In a_f = W_f x the f is not.
    """
    for target in targets:
        if target.parameters and set(target.parameters) <= target.indices | known.indices:  # h(t)
            scripts = [Script("_", span) for span in target.word.parameters]
            target.word = target.word._replace(
                scripts=(*target.word.scripts, *scripts), parameters=()
            )
    while True:
        found = _with_names(known, targets)
        changed = False
        for target in targets:
            unsure = target.candidates - target.indices
            if target.statement and target.statement.signs and unsure and not target.is_fixed_step:
                p = parser(target.statement, found)
                p.bound, p.indices = unsure | target.indices, None
                try:
                    used = (
                        letters_in(members(p, target.statement)[-1])
                        if not target.statement.is_blank
                        else set()
                    )
                except Unreadable:
                    continue
                used |= {letters(part[0].text) for part in target.statement.when}
                head, target.indices = target.head(), target.indices | (unsure & used)
                if head == target.head():
                    target.indices -= unsure
                changed |= head != target.head()
        if not changed:
            return found


def _with_names(known: Vocabulary, targets: list[Target]) -> Vocabulary:
    found = known.copy()
    for target in targets:
        target.is_fixed_step = False
    heads = [target.head() for target in targets]
    sequences = {head.key for head in heads if head.steps} | known.stepped.keys()
    for target, head in zip(targets, heads, strict=True):
        last = target._last
        words = [letters(it) for it in last if it not in ("+", "-") and not it.isdigit()]
        if not head.steps and last and (not words or "".join(words) in known.sizes):
            target.is_fixed_step = True
            head, target.is_fixed_step = (
                (target.head(), True) if target.head().key in sequences else (head, False)
            )
        if not target.is_fixed_step:
            found.add(found.stepped if head.steps else found.plain, head.key, head.tex)
        if target.parameters:
            found.functions[head.key] = target.parameters, None
        elif target.statement is None:
            found.inputs.add(head.key)
    return found


def members(p: Parser, statement: Statement, first: int = 1) -> list[Syntax]:
    """What stands between its = signs, from the one numbered `first`."""
    signs = statement.signs
    for k in signs:
        if p.texts[k] == r"\approx" or (p.texts[k] in _UPDATES and len(signs) > 1):
            p.refuse("is not checked here: only equations are", k)
    spans = [*zip([0, *(k + 1 for k in signs)], [*signs, len(p.tokens)], strict=True)][first:]
    for start, end in spans:
        if start == end:
            p.refuse("needs a formula on each side", min(max(start - 1, 0), len(p.tokens) - 1))
    return [p.stretch(*span) for span in spans]


def conditions(p: Parser, statement: Statement) -> tuple[Syntax, ...]:
    found: list[Syntax] = []
    for tokens in statement.when:
        other = Parser(p.source, tokens, p.known, p.library)
        other.bound = p.bound
        is_bracketed = other.peek() == "(" and other.after(0) == len(tokens)
        with other.within(is_bracketed, len(tokens) - is_bracketed):
            found += other.conditions()
    return tuple(found)


class Assignments:
    """Reads assignments in order. Code means what it does when run: a change in place is shared."""

    def __init__(self, known: Vocabulary) -> None:
        self.known, self.found = known, list[Definition]()
        self._arrays: dict[str, tuple[object, bool]] = {}  # whose memory, and whether as a view
        self._implicit: dict[str, tuple[str, ...]] = {}

    def add(
        self, p: Parser, target: Target, value: Syntax | None = None, starts_at_zero: bool = False
    ) -> Definition | None:
        """`value` is its right side, if that is not the last member. A function gives None."""
        statement, head = target.statement, target.head()
        assert statement
        steps = tuple(p.indices_of(head.steps))
        own = {
            it.text
            for step in steps
            for it in step
            if it.kind == "name" and it.text in target.indices
        }
        p.bound = p.bound | own
        if target.parameters and not self._function(p, target, head.key):
            return None
        sign = p.texts[statement.signs[0]] if statement.signs else ""
        value = value or (members(p, statement)[-1] if sign else p.stretch(0, len(p.tokens)))
        old = value.new("name", *steps, text=head.key)
        if target.member is not None:
            count = statement.cursor().texts[: statement.signs[0]].count(",") + 1
            value = value.new("index", value, numeral(target.member), text=str(count))
        loose = sorted(self.loose(value) - own)
        if target.is_indexed:
            value = self._entries_set(
                p, p.stretch(0, statement.signs[0]), value, _UPDATES.get(sign, "")
            )
        elif sign in _UPDATES:
            value = updated(
                old, sign, summed(value, loose) if sign in ("+=", "-=") else value, starts_at_zero
            )
        implicit = () if steps else tuple(sorted(self.loose(value)))
        found = Definition(
            head.key,
            head.tex,
            statement.source,
            statement.span,
            steps,
            value,
            conditions(p, statement),
            own | {*implicit},
            implicit,
        )
        self.found.append(found)
        self._implicit[head.key] = implicit
        self._share(found, is_in_place=bool(value.library) and (sign != "=" or target.is_indexed))
        return found

    def _function(self, p: Parser, target: Target, key: str) -> bool:
        """Read its body, and say whether it is a quantity too."""
        assert target.statement
        inner = Parser(p.source, p.tokens, p.known.copy(), p.library)
        inner.defining, inner.bound = p.defining, p.bound
        for parameter in target.parameters:
            inner.known.add(inner.known.plain, parameter, parameter)
        self.known.functions[key] = target.parameters, members(inner, target.statement)[-1]
        return key in self.known.outputs

    def loose(self, value: Syntax) -> set[str]:
        """The steps that a formula has, be they written or those of a name in it."""
        hidden = {
            it: name(it.text, *map(name, self._implicit[it.text]))
            for it in value
            if it.kind == "name" and not it.args and self._implicit.get(it.text)
        }
        return letters_in(value.swap(hidden)) & self.known.indices

    def _entries_set(self, p: Parser, left: Syntax, value: Syntax, update: str) -> Syntax:
        if left.kind == "derivative":  # dx[x <= 0] = 0, where dx was not yet assigned
            left = left.args[1].put(0, left.put(1, left.args[1].args[0]))
        if left.kind != "index":
            p.refuse("cannot have its entries set", 0, 2)
        array, *parts = left.args
        if update in ("add", "subtract") and (
            loose := sorted(self.loose(value.new("tuple", left, value)) - self.loose(array))
        ):
            share = left.new("put", array.new("call", array, text="zeroslike"), value, *parts)
            return updated(array, "+=" if update == "add" else "-=", summed(share, loose))
        return left.new("put", array, value, *parts, text=update)

    def _share(self, it: Definition, is_in_place: bool) -> None:
        if not is_in_place:
            value, is_view = it.value.bare, False
            while (
                value.kind == "transpose"
                or value.text in _VIEWS
                or (
                    value.kind == "index"
                    and all(k.kind in ("slice", "word", "number") for k in value.args[1:])
                )
            ):
                value, is_view = value.args[0].bare if value.args else NONE, True
            is_shared = value.kind == "name" and not value.args and value.library and not it.steps
            memory, was_view = (
                self._arrays.setdefault(value.text, (object(), False))
                if is_shared
                else (object(), False)
            )
            self._arrays[it.key] = memory, bool(is_shared and (is_view or was_view))
            return
        memory, is_view = self._arrays.get(it.key, (None, False))
        for key, (other, other_is_view) in self._arrays.items():
            if other is memory and key != it.key:
                why = f"changes {key} too, which is used later. Work on a copy"
                new = (
                    it.value.new("refused", text=why)
                    if is_view or other_is_view
                    else it.value.new("name", text=it.key)
                )
                value = it.value.new("shared", new, it.value.new("name", text=key))
                self.found.append(
                    Definition(
                        key,
                        self.known.plain.get(key, key),
                        it.source,
                        it.span,
                        value=value,
                        is_lazy=True,
                    )
                )


def summed(value: Syntax, indices: Iterable[str]) -> Syntax:
    """Over each index's whole range, as a += with a step on its right side alone is."""
    for index in indices:
        value = value.new("repeat", value, NONE, NONE, text=f"sum {index}")
    return value


def updated(old: Syntax, sign: str, value: Syntax, starts_at_zero: bool = False) -> Syntax:
    term = value.new("negate", value) if sign == "-=" else value
    if sign in ("+=", "-="):
        return term if starts_at_zero else value.new("add", old, term, text=sign)
    return (
        value.new("product", old, value, text="⊙")
        if sign == "*="
        else value.new("divide", old, value, text="/")
    )


def mentions(definitions: Iterable[Definition]) -> Iterator[str]:
    return (it.text for each in definitions for it in each.value if it.kind == "name")
