"""A text that a reader typed, and the way to point at a place in it."""

from difflib import get_close_matches
from typing import NamedTuple

from unrolled.checks.verdict import Place, Unreadable

BOXES = {"forward": "the forward pass", "shapes": "the shapes", "answer": "your answer"}
LONGEST = 10_000  # characters in one box


class Source(NamedTuple):
    box: str
    text: str

    def place(self, start: int, end: int) -> Place:
        return Place(self.box, self.text.count("\n", 0, start) + 1, start, max(start, end))

    def refusal(self, start: int, end: int, why: str, kind: type = Unreadable) -> Unreadable:
        place = self.place(start, end)
        where = f"{BOXES[self.box]}, line {place.line}" if self.box in BOXES else self.quoted(0, 99)
        return kind(f"In {where}: {why}", place)

    def quoted(self, start: int, end: int) -> str:
        words = " ".join(self.text[start:end].split())
        return f"“{words if len(words) <= 60 else words[:60] + '…'}”"

    def require_short(self) -> None:
        if len(self.text) > LONGEST:
            words = f"a box may hold {LONGEST:,} characters, and this has {len(self.text):,}."
            raise self.refusal(LONGEST, len(self.text), words)


def nearest(word: str, known: dict[str, str]) -> str:
    """A question that offers the likeliest of the known words, as each is shown; or nothing."""
    same = [it for it in known if sorted(it.lower()) == sorted(word.lower())]
    close = same or get_close_matches(word[:40], known, 1, 0.5 if len(word) < 4 else 0.7)
    return f" Do you mean {known[close[0]]}?" if close else ""
