"""A stored homework, and a way to hand in papers for it."""

import contextlib
import csv
import io
import json
from pathlib import Path

import pytest

from unrolled.__main__ import main


@pytest.fixture(scope="session")
def stored():
    """Chapter 7 at seed 41, as the first release with homework wrote it. Never write it again."""
    return Path(__file__).with_name("format_1")


@pytest.fixture(scope="session")
def paper(stored):
    """`paper(q1a="-6")` is the solutions' JSON, with another right side in some of its cells."""

    def with_answers(book="solutions.ipynb", homework=stored, **answers):
        book = json.loads((homework / book).read_bytes())
        for cell in book["cells"]:
            name = "".join(cell["source"]).partition(" = ")[0]
            if cell["cell_type"] == "code" and name in answers:
                cell["source"] = f"{name} = {answers[name]}"
        return json.dumps(book, ensure_ascii=False)

    return with_answers


@pytest.fixture(scope="session")
def grade(stored):
    """Write files into `home/class` and grade them. Gives the rows by file, and the summary."""

    def run(home, files, *options, homework=stored, handed_in="class"):
        for name, data in files.items():
            (home / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            (home / "class" / name).write_bytes(data.encode() if isinstance(data, str) else data)
        with contextlib.chdir(home), contextlib.redirect_stdout(io.StringIO()) as printed:
            main(["grade", str(homework), handed_in, *options])
        with (home / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["file"]: row for row in csv.DictReader(file)}, printed.getvalue()

    return run
