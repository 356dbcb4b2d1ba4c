"""The questions that a `Quiz` marks. Their texts may hold `$maths$` and `` `code` ``.

The site keeps a reader's answer under a key made from the prompt. A question whose prompt has been
reworded keeps its answers if it is given the old key, as `key`.
"""

import hashlib
import math
import random
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from numbers import Integral
from typing import Any, SupportsFloat

from unrolled.typesetting.paragraphs import typeset


@dataclass(frozen=True)
class Choice:
    """Pick one option. `wrong` pairs each wrong option with what is wrong about it."""

    prompt: str
    _: KW_ONLY
    right: str
    because: str
    wrong: Sequence[tuple[str, str]]
    key: str | None = None

    def __post_init__(self) -> None:
        _require_explanations(self)
        options = [self.right, *(option for option, _ in self.wrong)]
        if len(options) < 2:
            raise ValueError(f"{self.prompt!r} needs at least one wrong option.")
        if not all(isinstance(option, str) and option.strip() for option in options):
            raise ValueError(f"{self.prompt!r} has an option with no text.")
        if len({option.strip() for option in options}) < len(options):
            raise ValueError(f"{self.prompt!r} offers the same option twice.")
        self.for_page()

    def options(self) -> list[tuple[str, str]]:
        """Each option with its explanation, shuffled the same way on every run."""
        options = [(self.right, self.because), *self.wrong]
        random.Random(self.prompt + self.right).shuffle(options)
        return options

    def for_page(self) -> dict[str, Any]:
        options = [
            {"name": text, "text": typeset(text), "why": typeset(why), "right": text == self.right}
            for text, why in self.options()
        ]
        return _heading(self) | {"options": options}


@dataclass(frozen=True)
class Number:
    """Type a number. `wrong` pairs each foreseen wrong value with the slip that leads to it.

    Any other wrong value gets the `hint`. An entry matches a value when it is exact, or right to
    three significant figures. An integer answer must be exact. A `tolerance` replaces this rule by
    a greatest distance.
    """

    prompt: str
    _: KW_ONLY
    right: SupportsFloat
    because: str
    hint: str
    wrong: Sequence[tuple[SupportsFloat, str]] = ()
    tolerance: float | None = None
    key: str | None = None

    def __post_init__(self) -> None:
        _require_explanations(self)
        if not self.hint.strip():
            raise ValueError(f"{self.prompt!r} needs a hint.")
        if self.tolerance is not None and not 0 <= self.tolerance < math.inf:
            raise ValueError(f"{self.prompt!r} needs a finite tolerance of 0 or more.")
        values = [self.right, *(value for value, _ in self.wrong)]
        if not all(math.isfinite(value) for value in values):
            raise ValueError(f"{self.prompt!r} has an answer that is not a finite number.")
        for a, b in combinations(values, 2):
            # Rounding to three figures moves a number by 0.5% at most.
            reach = sum(self._margin(value) or 0.005 * abs(float(value)) for value in (a, b))
            if abs(float(a) - float(b)) <= reach:
                raise ValueError(
                    f"{self.prompt!r} is ambiguous: one entry could match both {float(a):g} and "
                    f"{float(b):g}. Change the numbers or lower the tolerance."
                )
        self.for_page()

    def _margin(self, value: SupportsFloat) -> float | None:
        """How far an entry may be from a value, or None where rounding.js decides."""
        size = abs(float(value))
        if self.tolerance is not None:
            return self.tolerance + 1e-12 * size
        exact = isinstance(self.right, Integral) and float(value).is_integer()
        return 1e-12 * size if exact else None

    def for_page(self) -> dict[str, Any]:
        values = [
            {"value": float(v), "margin": self._margin(v), "why": typeset(why), "right": i == 0}
            for i, (v, why) in enumerate([(self.right, self.because), *self.wrong])
        ]
        rest = {"values": values, "hint": typeset(self.hint), "tolerance": self.tolerance}
        return _heading(self) | rest


def _heading(question: Choice | Number) -> dict[str, Any]:
    digest = hashlib.sha256(" ".join(question.prompt.split()).encode()).hexdigest()
    return {"key": question.key or f"q-{digest[:12]}", "prompt": typeset(question.prompt)}


def _require_explanations(question: Choice | Number) -> None:
    if not question.prompt.strip():
        raise ValueError("A question needs a prompt.")
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in question.wrong):
        raise ValueError(f"{question.prompt!r}: `wrong` is a list of (answer, explanation) pairs.")
    for answer, why in [(question.right, question.because), *question.wrong]:
        if not why.strip():
            raise ValueError(f"{question.prompt!r} does not explain the answer {answer!r}.")
