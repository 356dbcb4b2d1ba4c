"""One paper's marks, and what is said about each part that did not get its own."""

import re
from typing import NamedTuple

UNREADABLE = "unreadable"  # the kind of remark that sets a part aside for the teacher


class Remark(NamedTuple):
    part: str  # "" for the whole file
    kind: str
    sentence: str

    @classmethod
    def read(cls, line: str) -> "Remark | None":
        """From the line that `marking.mark` raises, in this edition or an earlier one."""
        found = re.fullmatch(r"(q\d+[a-z]) \((\w+)\): (.*)", line)
        return cls(*found.groups()) if found else None


class Grade(NamedTuple):
    scores: dict[str, float]  # by problem; empty if the file could not be graded
    remarks: list[Remark]

    @property
    def set_aside(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.kind == UNREADABLE]


def not_graded(cause: str) -> Grade:
    return Grade({}, [Remark("", UNREADABLE, cause)])
