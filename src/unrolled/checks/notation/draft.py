"""A forward pass as it was written: its names, sizes and indices first, and then its formulas."""

import re
from collections.abc import Sequence
from typing import Any

from unrolled.checks.algebra import lengths
from unrolled.checks.algebra.lengths import symbol
from unrolled.checks.notation import spellings
from unrolled.checks.notation.calls import FUNCTIONS
from unrolled.checks.notation.cursor import Cursor
from unrolled.checks.notation.declarations import Declarations, Declared
from unrolled.checks.notation.definitions import (
    Assignments,
    Definition,
    Target,
    learn,
    mentions,
    summed,
    targets_of,
)
from unrolled.checks.notation.heads import word_of
from unrolled.checks.notation.names import Vocabulary
from unrolled.checks.notation.namespace import LOSS
from unrolled.checks.notation.parser import Parser
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.statements import Statement, statements
from unrolled.checks.notation.syntax import Syntax, letters_in, name, numeral
from unrolled.checks.notation.tokens import letters, tokens
from unrolled.checks.verdict import Unreadable

Layer = tuple[Source, Declarations]  # a later one replaces the definitions of an earlier one
_SURELY_LOSSES = ("L", "J", "loss", "Loss", "cost", "Cost")
_DERIVATIVE = re.compile(
    r"(?:\\frac\s*\{)?\s*(?:\\partial|∂|d)\s*(?:\\math\w+)?[{\w}\\]+?\s*(?:/|\}\s*\{)\s*(?:\\partial|∂|d)\s*(.+?)\s*"
)
_FROM_ABOVE = re.compile(r"(?:d|grad|delta|dL|dLd)?(.+?)(?:next|above|up|upstream|grad|bar)?")
_COUNTS = (".shape", "size", ".size", "len", "numel")


class Draft:
    """`definitions` has the inputs first, and last the loss that a gradient such as dW is of."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.known, self.sizes, self.ranges = Vocabulary(), dict[str, Any](), dict[str, Any]()
        self.relations: dict[str, Any] = {}
        self.remarks = [remark for _, given in layers for remark in given.remarks]
        inputs: list[list[tuple[Target, Declared]]] = []
        for _, given in layers:
            self.sizes, self.ranges = self.sizes | given.sizes, self.ranges | given.ranges
            self.relations |= given.relations
            for key, tex in given.names.items():
                self.known.add(self.known.sizes, key, tex)
            inputs.append([(_target(it), it) for it in given.inputs])
        self.is_numpy = any(
            len(it.shape) == 1 and not it.is_bare for each in inputs for _, it in each
        )
        written = [statements(source, "python" * self.is_numpy) for source, _ in layers]
        every = self.every = [it for each in written for it in each]
        self.library = every[0].library if every and all(it.library for it in every) else ""
        arrays = {target.head().key for each in inputs for target, _ in each}
        defined = [
            [target for it in each for target in self._targets(it, arrays)] for each in written
        ]
        self.targets = [it for each in inputs for it, _ in each] + [
            it for each in defined for it in each
        ]
        self._text = "\n".join(_compact(it.cursor()) for it in every)
        self._find_indices()
        self.known = learn(self.known, self.targets, self._parser)
        self.known.indices |= (
            {
                it
                for target in self.targets
                for it in target.indices & target.candidates
                if target.head().steps
            }
            - self.known.plain.keys()
            - self.known.sizes.keys()
        )
        in_brackets = [it for it in self.targets if any(s.around == "_[" for s in it.word.scripts)]
        self.counts_from_zero = any(
            it.indices & it.candidates for it in in_brackets if not self.steps
        ) or any(re.search(r"(from|at) 0|0-(based|ind)", it) for it in self.remarks)
        self._learn_other_names()
        self.definitions: list[Definition] = []
        for layer in zip(inputs, defined, strict=True):
            self._add_layer(*layer)
        self.definitions = sorted(self.definitions, key=lambda it: not it.declared) + self._implied
        self._add_labels()
        self._add_loss()

    def _parser(self, statement: Statement, known: Vocabulary | None = None) -> Parser:
        parser = Parser(statement.source, statement.tokens, known or self.known, statement.library)
        parser.defining = True
        return parser

    def _targets(self, statement: Statement, arrays: set[str]) -> list[Target]:
        found = targets_of(statement, lambda key: key in arrays and bool(statement.library))
        if not found or statement.is_blank:
            words = "must read “name = formula”. A gradient belongs in the answer."
            raise statement.source.refusal(
                *statement.span, f"{statement.source.quoted(*statement.span)} {words}"
            )
        key, last = found[0].head().key, statement.tokens[-1].text
        if (
            key in self.known.sizes
            and last.isdigit()
            and statement.signs == [len(statement.tokens) - 2]
            and key not in arrays
        ):
            self.sizes[key] = int(last)  # T = 3
            return []
        arrays.update(
            it.head().key
            for it in found
            if not any(script.around == "_[" for script in it.word.scripts)
        )
        return found

    def _find_indices(self) -> None:
        """t counts steps once there is an h_{t-1}, or a Σ_t over an input x_t. Sizes end ranges."""
        summed_over = dict.fromkeys(re.findall(r"(?:sum|prod|Sigma)_[{(]?(\w)", self._text), "")
        for letter, end in re.findall(
            r"(?:sum|prod|Sigma)_[{(](\w)=[^{}()]*[})]\^[{(]?([A-Za-z](?:_\w)?)", self._text
        ):
            summed_over[letter] = end
            if not any(it.head().key == letters(end) for it in self.targets) and end not in {
                *summed_over,
                *self.ranges,
                *(k for it in self.targets for k in it.candidates if k.islower()),
            }:
                self.known.add(self.known.sizes, letters(end), end)
        self.steps = {
            letter
            for target in self.targets
            for letter in target.candidates
            if self._is_step(target, letter, letter in summed_over)
        }
        for target in self.targets:
            target.indices |= self.ranges.keys() | self.steps
            if target.statement is None:
                stem = target.word.cursor.spelled(*target.word.stem)
                labels = {
                    it
                    for other in self.targets
                    if other.word.cursor.spelled(*other.word.stem) == stem
                    for it in other.candidates
                }
                target.indices |= (
                    summed_over.keys() & labels if len(labels - target.indices) == 1 else set()
                )
        for target in self.targets:
            for letter in (
                sorted((target.indices & target.candidates) - self.ranges.keys())
                if target.head().steps
                else ()
            ):
                self.ranges[letter] = self._range_of(letter, summed_over.get(letter, ""))
        self.known.indices |= self.ranges.keys()

    def _shifts(self, target: Target, letter: str) -> bool:
        return any(
            letter in texts and {"+", "-"} & {*texts}
            for texts in map(target.word.texts, target.word.scripts)
        )

    def _is_step(self, target: Target, letter: str, is_summed: bool) -> bool:
        """Where h_{t-1} is among the inputs, the forward pass is one step and t is no index."""
        stem = re.escape(target.word.cursor.spelled(*target.word.stem))
        if not re.search(
            rf"{stem}'?(?:[_^](?:\{{[^{{}}]*\}}|[^\W_]+)){{0,3}}?[_^[(]\W*(?:langle)?(?:\w+,)?{letter}[-+]\d",
            self._text,
        ):
            return False
        given = {
            it.word.cursor.spelled(*it.word.stem)
            for it in self.targets
            if it.statement is None and letter in it.candidates
        }
        is_one_step = any(
            self._shifts(it, letter) and it.word.cursor.spelled(*it.word.stem) in given
            for it in self.targets
        )
        return letter in self.ranges or is_summed or not is_one_step

    def _range_of(self, letter: str, end: str) -> tuple[Any, Any]:
        """Up to the size that stands as the last step, as in h_T, or that ends a sum."""
        own = [it for it in self.targets if letter in it.candidates]
        stems = "|".join(re.escape(it.word.cursor.spelled(*it.word.stem)) for it in own)
        labels = {it for target in self.targets for it in target.candidates} - {letter.upper()}
        lasts = re.findall(
            rf"(?:{stems})(?:_\{{?|\^\{{?[(<[]|\[)([A-Z](?:_\w)?)(?![A-Za-z])", self._text
        )
        spare = letter.upper() if letter.upper() not in self.known.sizes or letter == "t" else "N"
        end = end or next((it for it in lasts if it not in labels), "N" if letter == "l" else spare)
        self.known.add(self.known.sizes, letters(end), end)
        first_steps = {
            "".join(it._last)
            for it in self.targets
            if re.fullmatch(stems, it.word.cursor.spelled(*it.word.stem))
        }
        is_from_zero = "-1" in first_steps or ("0" in first_steps and f"{letter}+1" in first_steps)
        return 1 - is_from_zero, symbol(letters(end)) - is_from_zero

    def _learn_other_names(self) -> None:
        """Whoever defines σ² also speaks of σ. Whoever has L_1 and L_2 may speak of L_t."""
        known, self._implied = self.known, list[Definition]()
        heads = {it.head().key: it for it in self.targets}
        for key, target in heads.items():
            source, span = (
                (target.statement.source, target.statement.span)
                if target.statement
                else (Source("shapes", ""), (0, 0))
            )
            head = target.head()
            if (
                target.parameters
                and all(map(known.is_quantity, target.parameters))
                and spellings.FUNCTIONS.get(key, key.lower())
                not in FUNCTIONS.keys() - {"loss", "e", "t"}
            ):
                known.outputs.add(key)
            if re.fullmatch(r"(sigma|s)\w*2", key) and "^{2}" in head.tex and key[:-1] not in heads:
                steps = tuple(self._parser_of(target).indices_of(head.steps))
                tex = head.tex.replace("^{2}", "")
                known.add(known.stepped if steps else known.plain, key[:-1], tex)
                value = Syntax("call", (name(key, *steps),), "sqrt")
                self._implied.append(
                    Definition(
                        key[:-1],
                        tex,
                        source,
                        span,
                        steps,
                        value,
                        letters={it.text for it in steps},
                        is_lazy=True,
                    )
                )
            elif (
                (number := "".join(target._last)).isdigit()
                and not head.steps
                and known.indices | {*re.findall(r"sum_", self._text)}
            ) and (
                key.endswith(number)
                and (stem := key.removesuffix(number)) not in known.inputs
                and head.tex.count(number) == 1
            ):
                known.add(known.stepped, stem, head.tex.replace(number, "#"))
                self._implied.append(
                    Definition(
                        stem,
                        known.stepped[stem],
                        source,
                        span,
                        (numeral(number),),
                        name(key),
                        is_alias=True,
                        is_lazy=True,
                    )
                )

    def _parser_of(self, target: Target) -> Parser:
        parser = Parser(target.word.cursor.source, target.word.cursor.tokens, self.known)
        parser.bound = set(target.indices)
        return parser

    def _add_layer(self, inputs: list[tuple[Target, Declared]], targets: list[Target]) -> None:
        assignments = Assignments(self.known)
        for target in sorted(
            targets, key=lambda it: not it.parameters or it.head().key in self.known.outputs
        ):
            assignments.add(self._parser(target.statement), target)  # type: ignore[arg-type]
        new, given = assignments.found, list[Definition]()
        for target, declared in inputs:
            it = self._input(target, declared)
            if any(is_same(it, other) for other in given):
                raise it.source.refusal(
                    *it.span, f"{declared.name} is among the shapes twice. Keep one."
                )
            own = [k for k, other in enumerate(new) if is_same(it, other)]
            entries = [other for other in new if other.key == it.key and other.letters]
            if entries and not it.steps and len(entries[0].steps) == len(declared.shape) > 0:
                entries[
                    0
                ].lengths = declared.shape  # as where each y_i is defined, and y is given n
                self.known.plain.pop(it.key)
                self.known.inputs.remove(it.key)
            elif own and (
                it.steps
                or it.key
                not in mentions(new[: own[0] + 1][0 if new[own[0]].value.library else -1 :])
            ):
                new[
                    own[-1]
                ].expected = declared.shape  # it is defined, and the shapes only say what it is
            elif not (it.key in self.known.sizes and declared.shape == () and not declared.value):
                given.append(it)
        for k, it in enumerate(new):
            is_again = any(
                is_same(it, other) and it.conditions == other.conditions for other in new[:k]
            )
            if is_again and not it.value.library and it.key not in mentions([it]):
                raise it.refusal(f"defines {it.key} twice. Give each value a name of its own")
        kept = [old for old in self.definitions if not any(is_same(old, it) for it in given + new)]
        self.definitions = kept + given + new

    def _input(self, target: Target, declared: Declared) -> Definition:
        head = target.head()
        steps = tuple(self._parser_of(target).indices_of(head.steps))
        own = {it.text for step in steps for it in step if it.text in target.indices}
        if (
            steps and steps[0].kind == "add" and own
        ):  # h_{t-1}, in a sequence, is the state before it
            steps, own = (steps[0].swap({name(min(own)): numeral(1)}),), set()
        it = Definition(head.key, head.tex, declared.source, declared.span, steps, letters=own)
        if declared.value:
            number = numeral(declared.value.lstrip("-"))
            it.value = number.new("negate", number) if declared.value[0] == "-" else number
        else:
            it.declared = declared._replace(shape=lengths.at(declared.shape, self.relations))
        return it

    def _add_labels(self) -> None:
        """An index that nothing sets, as the class y of L = −log p_y, is an input of its own."""
        labels = {it for target in self.targets for it in target.candidates - target.indices}
        for it in self.definitions[:]:
            unset = letters_in(it.value) - it.letters | {
                k for k in it.implicit if it.key in spellings.LOSSES and k not in self.steps
            }
            for letter in sorted(unset - self.known.sizes.keys() - self.steps):
                is_used = any(
                    letter in other.letters - {*other.implicit} for other in self.definitions
                )
                if (
                    not self.known.is_quantity(letter)
                    and len(letter) == 1
                    and letter not in labels
                    and not is_used
                ):
                    self.known.add(self.known.plain, letter, letter)
                    self.known.inputs.add(letter)
                    self.known.indices.discard(letter)
                    first, last = self.ranges.pop(letter, (1, None))
                    declared = Declared(
                        letter,
                        it.source,
                        it.span,
                        kind="ids",
                        classes=last and last - first + 1,
                        origin=first,
                    )
                    self.definitions.insert(
                        0, Definition(letter, letter, it.source, it.span, declared=declared)
                    )
        for it in self.definitions:
            it.implicit = tuple(k for k in it.implicit if k in self.known.indices)
            it.letters -= {k for k in it.letters if self.known.is_quantity(k) and not it.steps}
        self.counts = {
            it.key
            for it in self.definitions
            if (it.declared and (it.declared.kind == "ids" or not it.declared.shape))
            or is_count(it.value)
        }
        self.counts -= {
            it.key
            for it in self.definitions
            if it.declared and it.key in self.known.sizes and not it.declared.kind
        }

    def _add_loss(self) -> None:
        """The named loss, with every gradient that is given from above; or else any loss at all."""
        used = {*mentions(self.definitions)}
        made = [
            it
            for it in self.definitions
            if not (
                it.declared
                or it.is_lazy
                or is_count(it.value)
                or any(part.kind == "derivative" for part in it.value)
            )
            and (not it.steps or it.is_general)
        ]
        self.unused = [it for it in self.definitions if it.declared and it.key not in used]
        self.loss, self.from_above = "", dict[Definition, Definition]()
        self.last, self.is_stated = made[-1] if made else None, False
        if not made:
            return
        read = {
            part.text
            for it in made
            for part in it.value
            if part.kind == "name" and part.text != it.key
        }
        named = sorted(
            (it for it in made if it.key in _SURELY_LOSSES),
            key=lambda it: (it.key in read, bool(it.steps), -made.index(it)),
        )
        last = named[0] if named else made[-1]
        by_key = {it.key: it for it in made}
        for it in self.unused:
            found = (_FROM_ABOVE.fullmatch(it.key) or it.key)[1]
            ways = (
                [it.key[1:], it.key.removeprefix("grad"), found]
                if it.key[0] in "dg" or found != it.key
                else []
            )
            if it.declared and it.declared.stands_for:
                word = _target(it.declared._replace(name=it.declared.stands_for)).word
                ways = [Target(word, indices=it.letters).head().key[1:]]
                if ways[0] not in by_key:
                    raise it.refusal("names the gradient of nothing in the forward pass")
                if named:  # it is the loss's own gradient, and none from above
                    by = name(ways[0], *it.steps)
                    it.declared, it.value = None, Syntax("derivative", (name(last.key), by))
                    continue
            if way := next((key for key in ways if key in by_key and key != it.key), None):
                self.from_above[it] = by_key[way]
        self.unused = [it for it in self.unused if it.declared]
        terms = [
            _over(
                Syntax(
                    "call",
                    (Syntax("call", (name(it.key, *it.steps),), "stop"), name(of.key, *it.steps)),
                    "inner",
                    start=it.span[0],
                    end=it.span[1],
                ),
                it,
            )
            for it, of in self.from_above.items()
        ]
        spare = [
            name(it.key, *it.steps)
            for it in self.unused
            if it not in self.from_above and not named and not terms and it.letters == last.letters
        ]
        if not terms or (named and last not in self.from_above.values()):
            whole = Syntax(
                "call",
                (name(last.key, *map(name, sorted(last.letters) if last.steps else ())), *spare),
                "scored total" if named else "scored",
            )
            terms.append(_over(whole, last))
        self.loss = last.key if named or last.key in spellings.LOSSES else ""
        self.last = last
        self.is_stated = bool(named or self.from_above)
        value = Syntax("add", tuple(terms)) if terms[1:] else terms[0]
        source = next((it.source for it in self.from_above), last.source)
        self.definitions.append(
            Definition(
                LOSS,
                last.tex if named and not last.steps else "L",
                source,
                last.span,
                value=value,
                is_lazy=not self.from_above,
            )
        )


def _over(term: Syntax, it: Definition) -> Syntax:
    return summed(term, sorted(it.letters))


def is_count(value: Syntax) -> bool:
    """Whether it is a whole number or a length, as in N = X.shape[0]."""
    parts = [*value]
    return any(it.text in _COUNTS or it.text == "//" for it in parts[:2]) or (
        value.kind == "number" and value.text.isdigit()
    )


def is_same(one: Definition, other: Definition) -> bool:
    are_general = (
        one.letters
        and other.letters
        and len(one.steps) == len(other.steps)
        and all(it.kind == "name" for it in one.steps + other.steps)
    )
    return one.key == other.key and bool(one.steps == other.steps or are_general)


def _compact(cursor: Cursor) -> str:
    return "".join(letters(it) if it[0] == "\\" else it for it in cursor.texts)


def _target(declared: Declared) -> Target:
    """An input's name. One written as a derivative is the gradient that comes from above."""
    text = declared.name
    if found := _DERIVATIVE.fullmatch(text):
        by = found[1].removesuffix("}") if "frac" in text else found[1]
        text = re.sub(r"^(\\(?:hat|tilde)\s*\{?)?", r"\1d", by)
    try:
        source = Source("shapes", text)
        cursor = Cursor(source, tokens(source))
        word = word_of(cursor, 0, len(cursor.tokens))
    except Unreadable:
        word = None
    if word is None:
        raise declared.source.refusal(
            *declared.span, f"“{declared.name[:40]}” is not a name for an input."
        )
    return Target(word)
