"""Papers a second: `unrolled grade` beside `otter run`, on one class and on the same cores.

    python benchmarks/grading.py [--papers 30]

Otter is timed through `--run`, which starts one `otter run` for each paper. Every answer in the
class is different text, and a third are wrong, so that no verdict is used twice. The run fails if
reading is not 20 times as fast, if the two disagree, or if its time grows faster than the class.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def unrolled(*words: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "unrolled", *words], check=True, capture_output=True)
    return time.perf_counter() - start


def write_class(homework: Path, papers: int) -> Path:
    folder, dice = homework.with_name(f"class of {papers}"), random.Random(0)
    folder.mkdir()
    for student in range(papers):
        book = json.loads((homework / "solutions.ipynb").read_bytes())
        for cell in (cell for cell in book["cells"] if cell["cell_type"] == "code"):
            name, _, answer = "".join(cell["source"]).partition(" = ")
            sign = dice.choice(["", "", "-"])
            if answer.startswith("r"):
                answer = f'r"""{sign}({answer[4:-3].strip()}){" " * student}"""'
            else:
                answer = f"{sign}np.array({answer}) * {1 + student * 1e-9}"
            cell["source"] = f"import numpy as np\n{name} = {answer}"
        (folder / f"s{student}.ipynb").write_text(json.dumps(book))
    return folder


def graded(homework: Path, folder: Path, *options: str) -> tuple[float, list[str]]:
    out = homework.with_name("grades.csv")
    seconds = unrolled("grade", homework, folder, "--out", out, *options)
    with out.open(encoding="utf-8-sig") as file:
        return seconds, [row["score"] for row in csv.DictReader(file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=30)
    papers = parser.parse_args().papers
    with TemporaryDirectory() as home:
        homework = Path(home, "hw")
        unrolled("homework", "--chapters", "7", "--seed", "41", "--out", homework)
        folder = write_class(homework, papers)
        (ours, read), (otter, run) = graded(homework, folder), graded(homework, folder, "--run")
        print(f"{papers} papers: {ours:.1f} s, and Otter {otter:.0f} s: {otter / ours:.0f} times")
        each = [graded(homework, write_class(homework, n))[0] / n for n in (100, 1000)]
        print(
            f"A paper in a class of 100: {each[0] * 1e3:.0f} ms; of 1,000: {each[1] * 1e3:.0f} ms"
        )
    sys.exit(read != run or otter < 20 * ours or each[1] > 1.2 * each[0])


if __name__ == "__main__":
    main()
