"""Read a name where it is brought in: on the left of a definition, or among the shapes.

A name is known by its letters alone, its key. So W_{hh}, W_hh and Whh are one name, and so are ŷ
and y_hat. Whether a subscript is a part of the name or a step is settled by the caller.
"""

from collections.abc import Callable
from typing import NamedTuple

from unrolled.checks.notation.cursor import Cursor, Span
from unrolled.checks.notation.spellings import ACCENTS, SAME_NAMES
from unrolled.checks.notation.tokens import GREEK, is_letter, letters

STEP_BRACKETS = {"(": ")", "[": "]", "<": ">", r"\langle": r"\rangle"}


class Head(NamedTuple):
    key: str
    tex: str  # with a # where its steps go
    steps: tuple[Span, ...]


class Script(NamedTuple):
    """One part of a subscript or superscript. `around` has its sign, and any brackets."""

    around: str
    span: Span


class Word(NamedTuple):
    """A name in its parts. `parameters` are the u and v of f(u, v)."""

    cursor: Cursor
    accent: str
    stem: Span
    prime: str
    scripts: tuple[Script, ...]
    parameters: tuple[Span, ...]

    def texts(self, script: Script) -> list[str]:
        return self.cursor.texts[slice(*script.span)]

    def head(self, is_step: Callable[[list[str]], bool] = lambda _: False) -> Head:
        """`is_step` is asked about the tokens of each script. A subscript's steps come last."""
        steps, lowered, raised = list[Script](), list[Script](), list[Script]()
        for script in reversed(self.scripts):
            is_raised = script.around.startswith("^")
            if (is_raised or not lowered) and is_step(self.texts(script)):
                steps.insert(0, script)
            else:
                (raised if is_raised else lowered).insert(0, script)
        steps.sort(key=lambda script: script.around[0] != "^")
        word = self.cursor.spelled(*self.stem)
        labels = [self.cursor.spelled(*script.span) for script in lowered + raised]
        key = SAME_NAMES.get(word, word) + letters(self.accent) + self.prime + "".join(labels)
        return Head(key, self._tex(steps, lowered, raised), tuple(it.span for it in steps))

    def _tex(self, steps: list[Script], lowered: list[Script], raised: list[Script]) -> str:
        def joined(script: Script) -> str:
            return "".join(it + " " * (it in GREEK) for it in self.texts(script)).strip()

        stem = joined(Script("", self.stem))
        greek = f"\\{SAME_NAMES.get(stem, stem)}"
        stem = (
            greek
            if greek in GREEK
            else rf"\mathrm{{{stem}}}"
            if stem[1:].isalnum() and stem[0] != "\\"
            else stem
        )
        accent, labels = self.accent, [*map(joined, lowered)]
        if labels and f"\\{labels[0]}" in ACCENTS:
            accent = f"\\{labels.pop(0)}"
        stem = (f"{accent}{{{stem}}}" if accent else stem) + self.prime
        up = [(script.around, joined(script)) for script in raised]
        if steps and steps[0].around.startswith("^") and len(steps) == 1:
            up.append((steps[0].around, "#"))
        elif steps:
            labels.append("#")
        above = "".join(
            f"{around[1:]}{' ' * (len(around) > 2)}{text}{STEP_BRACKETS.get(around[1:], '')}"
            for around, text in up
        )
        return stem + (above and f"^{{{above}}}") + (f"_{{{','.join(labels)}}}" if labels else "")


def raised_part(cursor: Cursor, k: int) -> tuple[str, Span, Span, int]:
    """Of the superscript at token k: its bracket, what that holds, what follows, and its end."""
    first, end = (k + 1, cursor.after(k) - 1) if cursor.text(k) == "{" else (k, k + 1)
    closer = STEP_BRACKETS.get(cursor.text(first))
    limit = end if first > k else min(cursor.stop, k + 12)
    close = next((m for m in range(first + 1, limit) if cursor.texts[m] == closer), None)
    if close is None:
        return "", (first, end), (end, end), cursor.after(k)
    rest = (close + 1, max(end, close + 1))
    return cursor.text(first), (first + 1, close), rest, max(cursor.after(k), close + 1)


def _parted(cursor: Cursor, start: int, end: int) -> list[Span]:
    commas = [k for k in cursor.outside(start, end) if cursor.texts[k] in (",", ";")]
    return [*zip([start, *(k + 1 for k in commas)], [*commas, end], strict=True)]


def word_of(cursor: Cursor, start: int, end: int) -> Word | None:
    """These tokens as one name, or None if they are anything more."""
    accent = cursor.text(start) if cursor.text(start) in ACCENTS else ""
    first = start + bool(accent)
    if not is_letter(cursor.text(first)) or first >= end:
        return None
    k = last = min(cursor.run(first), end)
    scripts, prime, parameters = list[Script](), "", list[Span]()
    if cursor.text(last - 1).isdigit():  # W1
        scripts, last = [Script("_", (last - 1, last))], last - 1
    while k < end:
        sign = cursor.text(k)
        if sign == "'" or (sign == "^" and cursor.spelled(k, cursor.after(k + 1)) == "'"):
            prime, k = prime + "'", k + 1 if sign == "'" else cursor.after(k + 1)
        elif sign == "_" and k + 1 == end:  # x_ is not x, but lambda_ is only Python's way to say λ
            prime, k = prime + "'" * (cursor.spelled(first, last) != "lambda"), end
        elif sign == "~" and not accent:
            accent, k = r"\tilde", k + 1
        elif sign == "_" and cursor.text(k + 1) in ("{", "("):
            spans = _parted(cursor, k + 2, cursor.after(k + 1) - 1)
            scripts, k = scripts + [Script("_", span) for span in spans], cursor.after(k + 1)
        elif sign == "_":
            stop = max(cursor.run(k + 1), k + 1 + (cursor.text(k + 1) in ("+", "-")))
            if cursor.texts[stop : stop + 2] in (["-", "1"], ["+", "1"]) and stop + 2 == end:
                stop += 2  # h_t-1, where nothing else could follow
            scripts, k = scripts + [Script("_", (k + 1, stop))] * (stop > k + 1), stop
        elif sign == "^":
            bracket, inside, rest, k = raised_part(cursor, k + 1)
            if rest[0] < rest[1] or (
                cursor.spelled(*inside) in ("top", "T", "", "-1") and not bracket
            ):
                return None
            scripts.append(Script(f"^{bracket}", inside))
        elif sign == "[":
            spans = _parted(cursor, k + 1, cursor.after(k) - 1)
            scripts, k = scripts + [Script("_[", span) for span in spans], cursor.after(k)
        elif sign == "(" and cursor.after(k) == end:
            parameters, k = _parted(cursor, k + 1, end - 1), end
        else:
            return None
    return (
        Word(cursor, accent, (first, last), prime, tuple(scripts), tuple(parameters))
        if k == end
        else None
    )
