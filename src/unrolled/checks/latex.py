"""The one grammar, for the book's LaTeX and for whatever a reader types.

It knows no shapes. Where a sign has several readings, it leaves a "chain" or an "either" for
readings.py. docs/reader/checker.md lists the notation.
"""

from unrolled.checks.derivatives import DerivativeReader
from unrolled.checks.names import INDEX_LETTERS, Scope, is_letter
from unrolled.checks.spellings import ACCENTS
from unrolled.checks.tokens import CLOSERS, CODE, Token, letters, tokens
from unrolled.checks.tree import (
    EACH,
    RELATIONS,
    Line,
    Node,
    apply,
    call,
    name,
    number,
    reindexed,
    several,
    subscripts,
    walk,
)

# The sign between two factors. A space stands for none, and "×" for Python's *.
_SIGNS = {r"\cdot": "·", "*": "*", r"\odot": "⊙", r"\otimes": "⊗", "@": "@"}
_ENDS = {*RELATIONS, *CLOSERS, "", "+", "-", ",", ";", "&", ":", r"\\", "for", "otherwise"}
_ENDS |= {r"\rangle", r"\over", r"\dots", r"\in"}


def read_page(tex: str, scope: Scope) -> "Reader":
    """A reader for one statement that a page will show, and so must mean what LaTeX shows."""
    return Reader(tex, [t for t in tokens(tex) if t.text not in ("\n", r"\quad")], scope, page=True)


class Reader(DerivativeReader):
    """Recursive descent, from the loosest operation (+) to the tightest (a subscript)."""

    def __init__(
        self,
        text: str,
        found: list[Token],
        scope: Scope,
        end: int | None = None,
        page: bool = False,
    ) -> None:
        super().__init__(text, found, end)
        self.scope, self.page = scope, page
        self.python = any(token.text in (CODE, "@") for token in found)
        self.bars: list[str] = []  # the | and ‖ that are open

    def lines(self) -> list[Line]:
        """The members of `a = b = c`."""
        lines: list[Line] = []
        while not lines or self.peek():
            if lines and self.peek() not in RELATIONS:
                self.refuse("this closes nothing" if self.peek() in CLOSERS else "expected =")
            relation, start = self.take() if lines else "", self.offset()
            tree = self.expression()
            lines.append(Line(relation, tree, self.text[start : self.offset()].strip()))
        return lines

    def conditions(self) -> list[Node]:
        r"""`1 \le t < T, i \neq k`, or `t = 2, \dots, T`. An index alone sets no condition."""
        found: list[Node] = []
        while self.peek() and self.peek() not in (*CLOSERS, r"\\"):
            left = self.expression()
            if self.skip(r"\in") or r"\dots" in self.ahead(0, 12):
                self.skip("=")
                self.skip("(", "[")
                ends = []
                while self.peek() not in ("", *CLOSERS):
                    if not self.skip(",", r"\dots"):
                        ends.append(self.expression())
                self.skip(")", "]")
                ends = sorted(ends[:1] + ends[-1:], key=lambda end: end.op != "number")
                signs = zip(ends, (r"\ge", r"\le"), strict=False)
                found += [Node("condition", (left, end), sign) for end, sign in signs]
            while self.peek() in RELATIONS:
                relation, right = self.take(), self.expression()
                found.append(Node("condition", (left, right), relation))
                left = right
            if not self.skip(",", "for"):
                break
        return found

    def comparison(self) -> Node:
        """An expression or, inside brackets, a condition that stands for 1 or 0."""
        left = self.expression()
        if self.peek() not in RELATIONS:
            return left
        relation = self.take()
        return Node("condition", (left, self.expression()), relation)

    def expression(self) -> Node:
        terms: list[Node] = []
        while not terms or self.peek() in ("+", "-"):
            negative = False
            while self.peek() in ("+", "-"):
                negative ^= self.take() == "-"
            term = self.elided(terms[-1]) if terms and self.skip(r"\dots") else self.term()
            terms.append(apply("negate", term) if negative else term)
        return several("add", terms)

    def elided(self, before: Node) -> Node:
        """The rest of x_1 + x_2 + … + x_V, as a sum from 3 to V."""
        self.take("+")
        last = self.term()
        places = ([i for node in walk(term) for i in subscripts(node)] for term in (before, last))
        for first, end in zip(*places, strict=False):
            if first.op == "number" and end.text in self.scope.sizes:
                used = {*self.scope.known, *(node.text for node in walk(last))}
                spare = min(INDEX_LETTERS - used, key=lambda letter: (letter < "k", letter))
                term = reindexed(last, {end: name(spare)})
                return Node("sum", (term, apply("add", first, number(1)), end), spare)
        self.refuse("write the terms that the dots stand for as a sum with Σ")

    def ends_a_product(self) -> bool:
        return self.peek() in _ENDS or self.peek() in self.bars[-1:]

    def stands_apart(self) -> bool:
        return self.ends_a_product() or self.peek() in (*_SIGNS, "/")

    def term(self) -> Node:
        factors, signs = [self.factor()], ""
        while not self.ends_a_product():
            if self.skip("/"):
                factors, signs = [self.quotient(self.joined(factors, signs))], ""
                continue
            sign = _SIGNS[self.take()] if self.peek() in _SIGNS else " "
            signs += {"·": " " if self.page else "·", "*": "*×"[self.python]}.get(sign, sign)
            factors.append(apply("negate", self.factor()) if self.skip("-") else self.factor())
        return self.joined(factors, signs)

    def joined(self, factors: list[Node], signs: str) -> Node:
        if set(signs) - {" ", "⊙"}:
            return Node("chain", tuple(factors), signs)
        runs = [factors[:1]]
        for sign, factor in zip(signs, factors[1:], strict=True):
            runs.append([factor] if sign == "⊙" else [*runs.pop(), factor])
        return several("hadamard", [several("multiply", run) for run in runs])

    def quotient(self, top: Node) -> Node:
        """1/2 x is half of x, but a/2b may be either."""
        bottom = self.factor()
        if self.stands_apart() or self.peek() in (r"\sum", r"\prod", r"\Sigma"):
            return apply("divide", top, bottom)
        likelier = "01" if not self.glued() or top.op == bottom.op == "number" else "00"
        rest = [self.factor()]
        while not self.stands_apart():
            rest.append(self.factor())
        short = apply("multiply", apply("divide", top, bottom), *rest)
        long = apply("divide", top, apply("multiply", bottom, *rest))
        return Node("either", (short, long), likelier)

    def factor(self) -> Node:
        node = self.atom()
        while True:
            if self.skip("_"):
                node = apply("entry", node, *self.indices())
            elif self.skip("^"):
                node = self.raised(node)
            elif self.skip("**"):
                sign = self.skip("-")
                power = apply("negate", self.factor()) if sign else self.factor()
                node = Node("power", (node, power), EACH)
            elif self.skip("'", r"\top"):
                node = apply("transpose", node)
            elif self.peek() == "[" and self.glued() and self._picks():
                node = apply("entry", node, *self._bracketed())
            elif (after := self.method(node)) is not None:
                node = after
            else:
                return node

    def _picks(self) -> bool:
        """Whether the brackets here are Python's, as in (W x)[i]."""
        inside = self.ahead(1, self.span() - 2)
        return not self.page and any(map(is_letter, inside)) and self.may_be_indices(inside)

    def raised(self, base: Node) -> Node:
        length = self.span()
        word, turned = letters("".join(self.ahead(0, length))), apply("transpose", base)
        if word in ("top", "'") or (word in ("T", "t") and not self.is_taken(word)):
            self.at += length
            return turned
        if word == "T":
            self.at += length
            return Node("either", (turned, apply("power", base, name("T"))), "T")
        if self.ahead(0, 2) == ["{", r"\odot"]:
            self.at += 2
            return Node("power", (base, self.closed_by("}")), EACH)
        power = apply("negate", self.script()) if self.skip("-") else self.script()
        return apply("power", base, power)

    def is_taken(self, letter: str) -> bool:
        upright = any(token.startswith(r"\mathrm") for token in self.ahead(0, self.span()))
        return not upright and (self.scope.has(letter) or letter in self.scope.indices)

    def script(self) -> Node:
        r"""What follows ^ or \frac: a group in brackets, or one number or letter."""
        token = self.peek()
        if token in ("{", "("):
            return self.closed_by("}" if self.take() == "{" else ")")
        if token[:1].isdigit():
            if len(token) > 1 and self.page:
                self.refuse("LaTeX takes only the first digit here, so add braces")
            return number(self.take())
        if not is_letter(token):
            self.refuse("expected a digit, a letter or braces")
        return name(self.take()) if self.page or self.peek(1) != "_" else self.atom()

    def closed_by(self, closer: str) -> Node:
        outer, self.bars = self.bars, [closer] if "|" in closer else []
        if closer == "}" and (over := self._over()):
            self._replace(self.at + over, self.at + over + 1, "}", "{")
            self._replace(self.at - 1, self.at, "{", r"\frac", "{")
            self.at -= 1
            end = self.at + self.span(2) + 2
            self._replace(end + self.span(end - self.at) - 1, end + self.span(end - self.at), *"}}")
            self.at += 1
        node = self.comparison()
        self.bars = outer
        self.take(closer)
        return node

    def _over(self) -> int:
        r"""How far ahead the \over of {a \over b} is, or 0."""
        k = 0
        while self.peek(k) not in ("", "}", r"\over"):
            k += self.span(k)
        return k if self.peek(k) == r"\over" else 0

    def indices(self) -> list[Node]:
        braced, length = self.peek() in ("{", "("), self.span()
        if not braced and not self.page and self.may_be_indices(self.ahead(0, self._run())):
            length = self._run()
        self.at += length
        found = self._indices_of(self.at - length + braced, self.at - braced)
        return found or self.refuse("expected an index")

    def index_list(self) -> list[Node]:
        found: list[Node] = []
        while not found or self.skip(",") or self.peek() == ":" or found[-1].op == "all":
            if not self.peek():
                break
            index = Node("all") if self.skip(":") else self.index()
            found += index.args if index.op == "multiply" else [index]  # ij is i, then j
        return found

    def index(self) -> Node:
        """Letters side by side are indices here, whatever they may spell elsewhere."""
        run = self.ahead(0, self._run())
        if len(run) > 1 and self.peek(len(run)) in ("", ",", ":"):
            self.at += len(run)
            return apply("multiply", *(number(t) if t.isdigit() else name(t) for t in run))
        return self.expression()

    def atom(self) -> Node:
        token = self.peek()
        if (node := self.indicator() or self.derivative()) is not None:
            return node
        if token[-1:].isdigit() and token[0] != "\\":
            return number(self.take())
        if token in (r"\sum", r"\prod") or (token == r"\Sigma" and not self.scope.has(token)):
            return self.repeat("product" if self.take() == r"\prod" else "sum")
        if self.ahead(0, 2) == [r"\max", "_"]:
            self.take()
            return self.repeat("greatest")
        if self.ahead(0, 4) == [*"sum_"]:
            self.at += 3
            return self.repeat("sum")
        if self.skip("{"):
            inside = self.closed_by("}")
            return inside if inside.op in ("name", "derivative") else apply("group", inside)
        if self.skip("("):
            return apply("group", self.closed_by(")"))
        if self.skip("["):
            return self.matrix(",", ";", "]")
        if self.skip(r"\begin{bmatrix}"):
            return self.matrix("&", r"\\", r"\end{bmatrix}")
        if self.skip(r"\begin{cases}"):
            return self.cases()
        if self.skip(r"\frac"):
            if len(self.peek()) == 2 and self.peek().isdigit():  # \frac12
                self._replace(self.at, self.at + 1, *self.peek())
            return apply("divide", self.script(), self.script())
        if self.skip(r"\|"):
            return self.norm(self.closed_by(r"\|"))
        if self.skip("|"):
            return call("abs", self.closed_by("|"))
        if self.skip(r"\langle"):
            return call("inner", self.closed_by(","), self.closed_by(r"\rangle"))
        if self.skip(r"\underbrace"):
            inside = self.script()
            self.at += 1 + self.span(1) if self.peek() in ("_", "^") else 0
            return inside
        if (node := self.named()) is not None:
            return node
        if is_letter(token) or token in ACCENTS:
            return self.new_name(whole=False)
        self.refuse("this is not notation that the checker knows" if token else "expected more")

    def norm(self, inside: Node) -> Node:
        if not self.skip("_"):
            return call("norm", inside)
        length = self.span()
        kind = letters("".join(self.ahead(0, length)))
        if kind not in ("1", "2", "F"):
            self.refuse("expected the norm 1, 2 or F")
        self.at += length
        if kind == "1":
            return call("sum", call("abs", inside))
        return call("spectral norm" if kind == "2" else "norm", inside)

    def indicator(self) -> Node | None:
        """1[a > 0] in its many forms, the vector of ones, and Kronecker's δ."""
        if self.ahead(0, 6) == [*"delta_"]:
            self._replace(self.at, self.at + 5, r"\delta")
        token = self.peek()
        lowered = self.peek(1) == "_"
        inside = self.ahead(1 + lowered, self.span(1 + lowered))
        marked = token in (r"\mathbb{1}", "1") or (token == "I" and not self.scope.has("I"))
        if marked and inside[1:] and set(inside) & set(RELATIONS):
            self.at += 1 + lowered
            return self.script() if self.peek() != "[" else self.atom()
        if token == r"\mathbb{1}" or (token == "I" and marked and self._run() == 1):
            sized = lowered and all(t in "{}" or t in self.scope.sizes for t in inside)
            self.at += 1 + (1 + len(inside) if sized else 0)
            return Node("identity" if token == "I" else "ones")
        pair = [each for each in inside if each not in ("{", "}", ",")]
        if token == r"\delta" and lowered:
            if len(inside) == 1 and self.glued(3):
                inside = pair = self.ahead(2, 2)
            if (
                len(pair) == 2
                and all(map(is_letter, pair))
                and all(self.scope.is_integer(p) or p in "abcijklmn" for p in pair)
            ):
                start, kronecker = self.at, Node("condition", tuple(map(name, pair)), "=")
                entry = self.known_name()
                self.at = start + 2 + len(inside)
                return Node("either", (entry, kronecker), "01") if entry else kronecker
        return None

    def matrix(self, between_entries: str, between_rows: str, closer: str) -> Node:
        outer, self.bars = self.bars, []
        rows: list[Node] = []
        while not rows or (self.skip(between_rows) and self.peek() != closer):
            entries = [self.comparison()]
            while self.skip(between_entries):
                entries.append(self.comparison())
            rows.append(Node("beside", tuple(entries)))
        self.take(closer)
        self.bars = outer
        if len(rows) == len(entries) == 1:
            return apply("group", entries[0])
        return Node("stack", tuple(rows))

    def cases(self) -> Node:
        """Each value is followed by its condition."""
        parts: list[Node] = []
        while not parts or (self.skip(r"\\") and self.peek() != r"\end{cases}"):
            parts.append(self.expression())
            while self.skip(",", "&", "for", ":"):
                pass
            found = [] if self.skip("otherwise") else self.conditions()
            parts.append(several("hadamard", found) if found else number(1))
            self.skip(",", ".", ";")
        self.take(r"\end{cases}")
        return Node("cases", tuple(parts))

    def repeat(self, op: str) -> Node:
        """Over an index's whole range, under a condition, from a to b, or over no named index."""
        self._order_scripts()
        if not self.skip("_"):
            return Node(op, (self.term(),))
        closer = {"{": "}", "(": ")"}.get(self.peek(), "")
        self.at += bool(closer)
        indices, limits = [self.peek()], list[Node]()
        if not is_letter(indices[0]):
            self.refuse("expected an index")
        if closer and self.peek(1) == "=":
            self.at += 2
            limits = [self.expression()]
            if self.skip(r"\dots", ":"):
                limits.append(self.expression())
        elif closer and self.peek(1) in (":", *RELATIONS):
            self.at += 2 * (self.peek(1) == ":")
            limits = [self.comparison()]
        else:
            self.take()
            while closer and (self.skip(",") or is_letter(self.peek())):
                indices.append(self.take())
        if closer:
            self.take(closer)
        if self.skip("^"):
            last = self.script()
            plain = not limits or limits[0].op != "condition"
            limits = [*(limits or [number(1)]), last] if plain else limits
        elif len(limits) == 1 and limits[0].op != "condition":
            limits = [Node("condition", (name(indices[0]), limits[0]), r"\ge")]
        node = self.term()
        for index in reversed(indices):
            node = Node(op, (node, *limits), index)
        return node
