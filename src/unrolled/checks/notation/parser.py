"""The one grammar, for the book's LaTeX and for whatever a reader types, code included.

It knows the names but not their shapes. Python's operators keep Python's precedence, so that a line
of code and the mixed form W.T @ (h * dL/da_{t+1}) are read alike. Every token is used or refused.
"""

import itertools
from collections.abc import Iterable

from unrolled.checks.notation import derivatives, groups, words
from unrolled.checks.notation.cursor import Cursor
from unrolled.checks.notation.names import Matcher, Vocabulary
from unrolled.checks.notation.source import Source
from unrolled.checks.notation.syntax import NONE, RELATIONS, Line, Syntax, letters_in, numeral
from unrolled.checks.notation.tokens import CLOSERS, Token, is_letter, is_numeral, letters

_SIGNS = {r"\cdot": "·", "*": "*", r"\odot": "⊙", r"\otimes": "⊗", "@": "@"}
_ENDS = {*RELATIONS, *CLOSERS, "", "+", "-", ",", ";", "&", ":", r"\\", "for", "otherwise"}
_ENDS |= {r"\rangle", r"\over", r"\dots", r"\in"}
_IN_INDICES = {"+", "-", ",", ":", "(", ")", "[", "]", "*", r"\cdot", "/", "_", "^", "{", "}"}
_MOST_PARTS = 1000
_DEEPEST = 40  # brackets within brackets


class Parser(Cursor):
    """Recursive descent, from the loosest operation (+) to the tightest (a subscript).

    `indices` are the letters that may stand in a subscript, besides those that a sum binds; None
    allows any. A `page` must mean just what its LaTeX shows.
    """

    def __init__(
        self,
        source: Source,
        tokens: list[Token],
        known: Vocabulary,
        library: str = "",
        page: bool = False,
    ) -> None:
        super().__init__(source, tokens)
        self.known, self.library, self.page = known, library, page
        self.matcher = Matcher(self, known, self.are_indices)
        self.indices: set[str] | None = None
        self.bound: set[str] = set()  # by the left side, or by a sum around this place
        self.bars: list[str] = []  # the | and ‖ that are open
        self.in_index = self.defining = False
        self._depth = 0

    def node(self, kind: str, start: int, *args: Syntax, text: str = "") -> Syntax:
        """One that stands from token `start` to here."""
        return Syntax(kind, args, text, self.library, *self.offsets(start, self.at))

    def either(self, start: int, one: Syntax, other: Syntax, text: str) -> Syntax:
        """The two share their parts, so each one that is nested doubles the tree."""
        if next(itertools.islice(one, _MOST_PARTS, None), None):
            self.refuse("is nested too deeply to read", start, self.at)
        return self.node("either", start, one, other, text=text)

    def stretch(self, start: int, end: int) -> Syntax:
        """The formula, or the tuple of them, that these tokens make."""
        with self.within(start, end):
            return groups.members(self, start)

    def lines(self) -> list[Line]:
        """The members of a page's `a = b ≤ c`."""
        lines: list[Line] = []
        while not lines or self.peek():
            relation = self.take(*RELATIONS) if lines else ""
            start, tree = self.offsets(self.at, self.at)[0], self.sum()
            end = self.tokens[self.at].start if self.peek() else None
            lines.append(Line(relation, tree, self.source.text[start:end].strip()))
        return lines

    def expression(self) -> Syntax:
        """A sum, a comparison that stands for 1 or 0, or Python's `a if c else b`."""
        start, value = self.at, self.comparison()
        rest = (self.texts[k] for k in self.outside(self.at, self.stop))
        if self.peek() != "for" or "otherwise" not in rest:
            return value
        self.take()
        test = self.comparison()
        self.skip(",")
        is_first = self.skip("otherwise")
        other = self.expression() if is_first else self.sum()
        if not is_first:
            self.take("otherwise")
        return self.node("cases", start, value, test, other, numeral(1))

    def comparison(self) -> Syntax:
        start, left, tests = self.at, self.sum(), []
        while self.peek() in RELATIONS:
            relation, right = self.take(), self.sum()
            tests.append(self.node("compare", start, left, right, text=relation))
            left = right
        return self.product_of(tests, "&" * (len(tests) - 1), start) if tests else left

    def sum(self) -> Syntax:
        start, terms = self.at, list[Syntax]()
        while not terms or self.peek() in ("+", "-"):
            first, negative = self.at, False
            while self.peek() in ("+", "-"):
                negative ^= self.take() == "-"
            term = groups.elided(self, terms[-1]) if terms and self.skip(r"\dots") else self.term()
            term = self.node("negate", first, term) if negative else term
            last = terms[-1] if terms else NONE
            if last.kind == "repeat" and last.text[4:] in letters_in(term) - self.bound:
                terms[-1] = last.put(0, last.new("group", last.new("add", last.args[0], term)))
            else:  # that was Σ_t a_t + b_t, whose second term is inside the sum too
                terms.append(term)
        return self.node("add", start, *terms) if terms[1:] else terms[0]

    def sign(self) -> str:
        """The sign of a product that stands here, if one does."""
        if self.peek() == "&" and self.library:
            return "&"
        is_dot = self.peek() == "d" and self.spelled(self.at, self.run(self.at)) == "dot"
        is_dot = is_dot and not self.glued(self.at) and not self.glued(self.at + 3)
        return "·" if is_dot and not self.known.has("dot") else _SIGNS.get(self.peek(), "")

    def ends_a_product(self) -> bool:
        while self.peek() == "~" and not self.library:  # LaTeX's space
            self.at += 1
        return (self.peek() in _ENDS and not self.sign()) or self.peek() in self.bars[-1:]

    def stands_apart(self) -> bool:
        return self.ends_a_product() or bool(self.sign()) or self.peek() in ("/", "//")

    def term(self) -> Syntax:
        start, factors, signs = self.at, [self.signed()], ""
        while not self.ends_a_product():
            if self.peek() in ("/", "//"):
                factors, signs = [self._quotient(self.product_of(factors, signs, start), start)], ""
                continue
            if sign := self.sign():
                self.at += 3 if self.peek() == "d" else 1
            elif is_numeral(self.peek()) and factors[-1].kind == "number":
                self.refuse("follows another number with no sign between")
            elif (
                self.library in ("numpy", "torch")
                and self.peek() == "("
                and factors[-1].kind == "number"
            ):
                self.refuse("needs a * before it, since this line is code")
            signs += " " if not sign or (self.page and sign == "·") else sign
            factors.append(self.signed())
        return self.product_of(factors, signs, start)

    def product_of(self, factors: list[Syntax], signs: str, start: int) -> Syntax:
        return self.node("product", start, *factors, text=signs) if signs else factors[0]

    def _quotient(self, top: Syntax, start: int) -> Syntax:
        """1/2 x is half of x, but a/2b may be either."""
        slash, bottom = self.take(), self.signed()
        short = self.node("divide", start, top, bottom, text=slash)
        if self.stands_apart() or groups.starts_repeat(self):
            return short
        is_plain = not self.glued(self.at) or top.kind == bottom.kind == "number"
        rest = [self.factor()]
        while not self.stands_apart():
            rest.append(self.factor())
        first, long = (
            self.product_of([it, *rest], " " * len(rest), start) for it in (short, bottom)
        )
        ways = first, self.node("divide", start, top, long, text=slash)
        return self.either(start, *ways, text="01" if is_plain else "00")

    def signed(self) -> Syntax:
        start, signs = self.at, []
        while self.peek() in ("-", "+") or (self.peek() == "~" and self.library):
            signs.append(self.take())
        node = self.factor()
        for sign in reversed(signs):
            if sign != "+":
                node = (
                    self.node("negate", start, node)
                    if sign == "-"
                    else self.node("call", start, node, text="logicalnot")
                )
        return node

    def factor(self) -> Syntax:
        self._depth += 1
        if self._depth > _DEEPEST:
            self.refuse("is nested too deeply to read")
        start, node = self.at, self.atom()
        for _ in range(_DEEPEST):
            if (longer := self._suffixed(node, start)) is None:
                self._depth -= 1
                return node
            node = longer
        self.refuse("has too many indices, powers and methods in a row")

    def _suffixed(self, node: Syntax, start: int) -> Syntax | None:
        if self.skip("_"):
            return self.node("entry", start, node, *self.subscript())
        if self.skip("^"):
            return self.raised(node, start)
        if self.skip("**"):
            return self.node("power", start, node, self.signed(), text="**")
        if self.skip("'", r"\top"):
            return self.node("transpose", start, node)
        if self.peek() == "[" and groups.picks(self):
            return self.node("index", start, node, *groups.keys(self))
        return words.method(self, node, start) if self.peek() == "." else None

    def raised(self, base: Syntax, start: int) -> Syntax:
        """A base with the superscript that stands here."""
        end = self.after(self.at)
        word = self.spelled(self.at, end)
        if word in ("top", "'", "T", "t", "-T", "-top"):
            upright = any(text.startswith("\\") for text in self.texts[self.at : end])
            is_count = not upright and (
                word in self.known.sizes or self.is_index(word, strictly=True)
            )
            self.at = end
            if word[0] == "-":
                base = self.node(
                    "power", start, base, self.node("negate", start, numeral(1)), text="^"
                )
            turned = self.node("transpose", start, base.new("ones") if base.text == "1" else base)
            power = self.node("power", start, base, self.node("name", start, text=word), text="^")
            return self.either(start, turned, power, text="T") if is_count else turned
        if self.texts[self.at : self.at + 2] == ["{", r"\odot"]:
            exponent, self.at = self.stretch(self.at + 2, end - 1), end
            return self.node("power", start, base, exponent, text="**")
        exponent = self.node("negate", start, self.script()) if self.skip("-") else self.script()
        return self.node("power", start, base, exponent, text="^")

    def script(self) -> Syntax:
        r"""What follows ^ or \frac: a group in brackets, or one number or letter."""
        token = self.peek()
        if token in ("{", "("):
            return groups.bracketed(self)
        if is_numeral(token) and len(token) > 1 and self.page:
            self.refuse("needs braces, since LaTeX takes only its first digit")
        if is_letter(token) and self.peek(1) == "_" and not self.page:
            return self.atom()
        if not (is_letter(token) or is_numeral(token)):
            self.refuse("stands where a digit, a letter or braces should be")
        self.at += 1
        return self.stretch(self.at - 1, self.at)

    def subscript(self) -> list[Syntax]:
        start, braced = self.at, self.peek() in ("{", "(")
        end = self.after(start)
        if not braced and not self.page and self.are_indices(start, self.run(start)):
            end = max(end, self.run(start))
        if not self.are_indices(start + braced, min(end - braced, self.stop)):
            self.refuse("is not an index", min(start, self.stop - 1), end)
        self.at = end
        return self.indices_of([(start + braced, end - braced)])

    def is_index(self, letter: str, strictly: bool = False) -> bool:
        if letter in self.bound or letter in self.known.indices:
            return True
        return not strictly and (self.indices is None or letter in self.indices)

    def are_indices(self, start: int, end: int) -> bool:
        k, known = start, self.known
        while k < end:
            text, stop = self.texts[k], min(self.run(k, underscores=True), end)
            word = self.spelled(k, stop)
            if word and (word in known.sizes or word in known.inputs or word in ("max", "min")):
                k = stop
            elif (
                text.isdigit()
                or text in _IN_INDICES
                or text in (r"\max", r"\min")
                or (is_letter(text) and (self.is_index(letters(text)) or text in known.sizes))
                or (known.is_quantity(letters(text)) and (stop == k + 1 or self.text(k + 1) == "_"))
            ):
                k += 1
            else:
                return False
        return start < end and self.texts[start] not in ("_", "^", "*", "/", ",")

    def indices_of(self, spans: Iterable[tuple[int, int]]) -> list[Syntax]:
        """Letters side by side are indices here, whatever they may spell elsewhere."""
        found, outer = [], (self.in_index, self.bars)
        self.in_index, self.bars = True, []
        for span in spans:
            with self.within(*span):
                while self.peek():
                    start, end = self.at, self.run(self.at)
                    word = self.spelled(start, end)
                    is_word = self.known.has(word) and not all(map(self.is_index, word))
                    if self.skip(":"):
                        found.append(self.node("slice", start, NONE, NONE, NONE))
                    elif end > start + 1 and self.text(end) in ("", ",", ":") and not is_word:
                        found += [self.stretch(k, k + 1) for k in range(start, end)]
                        self.at = end
                    else:
                        found.append(self.sum())
                    if not self.skip(",") and found[-1].kind != "slice" and self.peek() != ":":
                        break
        self.in_index, self.bars = outer
        return found

    def conditions(self) -> list[Syntax]:
        r"""`1 \le t < T, i \neq k`, or `t = 2, \dots, T`. An index alone sets no condition."""
        found: list[Syntax] = []
        outer, self.in_index = self.in_index, True
        while self.peek() and self.peek() not in (*CLOSERS, r"\\", ".", ";"):
            start = self.at
            if {r"\dots", r"\in"} & set(self.texts[start + 1 : min(start + 12, self.stop)]):
                index = self.sum()
                self.take("=", r"\in")
                signs = zip(groups.ends_of_range(self), (r"\ge", r"\le"), strict=True)
                found += [self.node("compare", start, index, end, text=sign) for end, sign in signs]
            elif (test := self.comparison()).kind != "name":
                found += test.args if test.text.startswith("&") else [test]
            if not self.skip(",", "for"):
                break
        self.in_index = outer
        return found

    def atom(self) -> Syntax:
        start, token = self.at, self.peek()
        if not token:
            self.refuse("needs something after it")
        if (node := words.indicator(self) or derivatives.derivative(self)) is not None:
            return node
        if is_numeral(token) or token.startswith('"'):
            self.at += 1
            return self.node(
                "number" if is_numeral(token) else "string", start, text=token.lstrip('"')
            )
        return groups.group(self) or words.word(self)
