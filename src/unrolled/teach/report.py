"""A class's grades: the spreadsheet, and what the class found hard."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from unrolled._files import write_whole
from unrolled.teach.autograder import Autograder
from unrolled.teach.grades import UNREADABLE, Grade, Remark

Grades = Sequence[tuple[str, Grade]]  # with the name of each file
MEANINGS = {
    "sign": "a wrong sign",
    "factor": "a constant factor",
    "transpose": "a transpose",
    "order": "factors in the wrong order",
    "shape": "a wrong shape",
    "slope": "a lost or wrong slope",
    "index": "a wrong step or index",
    "name": "one quantity for another",
    "sum": "one term in place of a sum",
    "repeat": "a repeat counted once",
    "route": "a route left out",
    "rounding": "rounded too far",
    "unfinished": "true, but not worked out",
    "wrong": "wrong, with no slip named",
}


def as_text(name: str) -> str:
    """A spreadsheet takes a cell that begins with ' for text, and not a formula or a number."""
    safe = name[:1].isalpha() or (name[:1].isdigit() and name.endswith(".ipynb"))
    return name if safe else f"'{name}"


def _said(remark: Remark) -> str:
    start = f"{remark.part} ({remark.kind}): " if remark.part else ""
    return start + "Set aside for you to mark. " * (remark.kind == UNREADABLE) + remark.sentence


def table(autograder: Autograder, grades: Grades) -> bytes:
    """CSV, with the byte-order mark by which Excel knows UTF-8."""
    names = [problem["name"] for problem in autograder.problems]
    points = {part.name: part.points for part in autograder.parts}
    possible = sum(points.values())
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["file", "score", "possible", "set_aside", *names, "feedback"])
    for file, grade in grades:
        marks = [grade.scores.get(name, 0) for name in names]
        waiting = sum(points.get(remark.part, possible) for remark in grade.set_aside)
        numbers = (f"{number:g}" for number in (sum(marks), possible, waiting, *marks))
        rows.writerow([as_text(file), *numbers, _printable(" | ".join(map(_said, grade.remarks)))])
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def save(path: Path, data: bytes) -> Path | None:
    """Write the grades. Other ones in their place may have been edited, so give their new name."""
    kept = None
    if path.exists() and (old := path.read_bytes()) != data:
        names = (path.with_stem(f"{path.stem}-old-{n}") for n in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        write_whole(kept, old)
    write_whole(path, data)
    return kept


def _printable(text: str) -> str:
    """A student's text must not give orders to the teacher's terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def summary(autograder: Autograder, grades: Grades) -> Iterator[str]:
    """What the teacher has yet to do comes last, where it stays on the screen."""
    graded = [grade for _, grade in grades if grade.scores]
    if graded:
        yield from _means(autograder, graded)
        yield from _slips(graded)
    if waiting := [(file, remark) for file, grade in grades for remark in grade.set_aside]:
        yield "\nSet aside for you to mark. These may be right, and have no marks yet"
    for file, remark in waiting:
        yield _printable(f"  {file}, {remark.part or 'not graded'}: {remark.sentence}")


def _means(autograder: Autograder, graded: Sequence[Grade]) -> Iterator[str]:
    yield f"\nMean marks of the {len(graded)} that were graded, without what was set aside"
    for problem in autograder.problems:
        name = problem["name"]
        whole = [it for it in graded if all(r.part[:-1] != name for r in it.set_aside)]
        mean = f"{sum(it.scores.get(name, 0) for it in whole) / len(whole):.1f}" if whole else "?"
        yield f"  {name:<4}{mean:>4} of {problem['points']}  {problem['title']}"


def _slips(graded: Sequence[Grade]) -> Iterator[str]:
    slips = [[r for r in grade.remarks if r.kind in MEANINGS] for grade in graded]
    students = Counter(kind for own in slips for kind in dict.fromkeys(r.kind for r in own))
    if students:
        yield "\nCommonest slips, by the number of students who made each"
    for kind, count in students.most_common():
        parts = Counter(r.part for own in slips for r in own if r.kind == kind)
        where = ", ".join(f"{part} ({n})" for part, n in parts.most_common(3))
        yield f"  {count:3}  {kind}: {MEANINGS[kind]}; in {where}"
