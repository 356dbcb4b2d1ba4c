"""What the two commands do, and print. Bad input raises ValueError."""

import os
import re
import secrets
import shlex
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from unrolled.teach import report, submissions
from unrolled.teach.autograder import Autograder
from unrolled.teach.grades import Grade, not_graded
from unrolled.teach.marker import Marker
from unrolled.teach.processes import Processes
from unrolled.teach.submissions import Cell, File

AT_ONCE = min(os.cpu_count() or 1, 8)
MOST_FILES = 20_000


def homework(chapters: str, seed: int | None, each: int, out: Path) -> None:
    from unrolled.teach.homework import chapters_named, questions, write_homework  # slow to load

    seed = secrets.randbelow(10**18) if seed is None else seed
    chosen = questions(chapters_named(chapters), seed, each)
    command = f"unrolled homework --chapters {shlex.quote(chapters)}"
    write_homework(out, chosen, f"{command} --seed {seed}" + f" --each {each}" * (each > 1))
    points = sum(question.points * len(question.parts) for question in chosen)
    print(f"Wrote {len(chosen)} problems, worth {points} points, to {out}.")
    print("Give out student.ipynb alone. Keep solutions.ipynb and autograder.zip to yourself.")
    print(f"The generator is public, so keep the seed secret too: it is {seed}.")
    if abs(seed) < 10**12:
        print("A seed so small can be found by trying. Leave out --seed to get a long one.")


def grade(homework: Path, handed_in: Path, out: Path, run: bool, seconds: float | None) -> None:
    autograder = Autograder(homework if homework.is_file() else homework / "autograder.zip")
    if seconds is None:
        seconds = 120 if run else 20
    if not 0 < seconds <= 3600:
        raise ValueError(f"--seconds must be above 0 and at most 3600, not {seconds:g}.")
    if (out.exists() and not out.is_file()) or not os.access(out.parent, os.W_OK):
        raise ValueError(
            f"Cannot write {out}: it must be a file, in a folder that you can write in."
        )
    files = _files(handed_in, autograder.path.with_name("solutions.ipynb"), out)
    processes, pool = Processes(), ThreadPoolExecutor(AT_ONCE)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        mark: Callable[[list[Cell]], Grade]
        if run:
            from unrolled.teach import otter_run  # slow to load

            mark = partial(otter_run.run, autograder.path, seconds, processes)
        else:
            mark = Marker(autograder, Path(folder), seconds, processes).grade
        try:
            results = pool.map(partial(_graded, mark), files)
            bar = tqdm(results, total=len(files), unit="file", disable=None, leave=False)
            grades = [row for rows in bar for row in rows]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            processes.close()
            pool.shutdown()
    if kept := report.save(out, report.table(autograder, grades)):
        print(f"The {out.name} that was there is now {kept.name}.")
    print(f"Wrote {len(grades)} rows to {out}.", *report.summary(autograder, grades), sep="\n")


def _files(handed_in: Path, solutions: Path, out: Path) -> list[File]:
    earlier_grades = re.compile(rf"{re.escape(out.stem)}(-old-\d+)?\.csv")
    found = islice(submissions.files(handed_in, solutions), MOST_FILES + 1)
    files = [file for file in found if not earlier_grades.fullmatch(file.name.rpartition("/")[2])]
    if not files:
        raise ValueError(f"There are no submissions in {handed_in}.")
    if len(files) > MOST_FILES:
        raise ValueError(f"{handed_in} holds over {MOST_FILES:,} files, or a link to so many.")
    return files


def _graded(mark: Callable[[list[Cell]], Grade], file: File) -> list[tuple[str, Grade]]:
    papers = submissions.papers(file).items()
    return [(name, not_graded(it) if isinstance(it, str) else mark(it)) for name, it in papers]
