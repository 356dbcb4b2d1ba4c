"""`make audit`: try every measured claim of the book again, on seeds that it has never seen.

Each study that a claim rests on is rerun, a costly one at its `audited` conditions alone. Then each
page's code runs on those results. In both, a salt is mixed into every seed that NumPy is given, so
that "seed 0" draws other weights, batches and test sequences. Nothing stored is changed.
"""

import argparse
import contextlib
import hashlib
import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import jupytext
import numpy as np
from tqdm import tqdm

from unrolled import experiments
from unrolled.experiments import worker
from unrolled.experiments.results import Results, Run, as_stored, load
from unrolled.experiments.runner import ONE_THREAD
from unrolled.experiments.study import find
from unrolled.notebooks.outline import read_page
from unrolled.notebooks.sources import REPOSITORY, pages

Outcomes = dict[str, bool]  # by the claim's words


def salt_every_seed(salt: int) -> None:
    """Call it once in a process."""
    plain = np.random.default_rng

    def salted(seed: Any = None) -> np.random.Generator:
        given = isinstance(seed, int | np.integer | list | tuple)
        return plain(np.random.SeedSequence(seed, spawn_key=[salt, salt]) if given else seed)

    np.random.default_rng = salted  # type: ignore[assignment]


def reruns(name: str, folder: Path) -> Iterator[tuple[Run, Path]]:
    """The stored runs that the audit repeats, and the file in which it keeps each."""
    chosen = find(name).audited
    for run in load(name).runs:
        if chosen is None or run.condition in as_stored(chosen):
            key = json.dumps([run.condition, run.seed, run.figures]).encode()
            yield run, folder / f"{name}-{hashlib.sha256(key).hexdigest()[:12]}.json"


def rerun(name: str, run: Run, path: Path, salt: int) -> None:
    salt_every_seed(salt)
    worker.perform(find(name), run.condition, run.seed, path, stored=run.figures)


def fresh_results(name: str, folder: Path) -> Results:
    """The stored results, with the audit's runs in the place of those that it has repeated."""
    stored = load(name)
    runs = list(stored.runs)
    for run, path in reruns(name, folder):
        if path.exists():
            weights = path.with_suffix(".safetensors") if run.weights_path else None
            figures = {**run.figures, **json.loads(path.read_bytes())["figures"]}
            runs[stored.runs.index(run)] = replace(run, figures=figures, weights_path=weights)
    return replace(stored, runs=runs)


def run_page(path: Path, folder: Path, salt: int) -> Outcomes:
    """A plain `assert` describes the very run that the page shows, so it is passed over."""
    salt_every_seed(salt)
    outcomes: Outcomes = {}
    stand_ins: Mapping[str, Callable[..., Any]] = {
        "load": lambda name: fresh_results(name, folder),
        "claim": lambda words, holds, **_: outcomes.update({words: bool(holds)}),
    }
    vars(experiments).update(stand_ins)  # before any chapter imports them
    os.chdir(path.parent)
    scope: dict[str, Any] = {"display": lambda *shown: None}
    for cell in jupytext.read(path, fmt="md:myst").cells:
        unwanted = {"answer", "raises-exception"}.intersection(cell.metadata.get("tags", []))
        if cell.cell_type == "code" and not unwanted:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(compile(cell.source, path.name, "exec", optimize=1), scope)
    return outcomes


def audit(paths: Sequence[Path], folder: Path, salt: int, jobs: int = 2) -> int:
    """Print what became of each claim of these pages, and return how many did not hold."""
    claims = {path: found for path in paths if (found := read_page(path).claims)}
    names = sorted({name for each in claims.values() for it in each for name in it.studies})
    for name in names:
        if missing := find(name).missing():
            raise SystemExit(f"To audit {name}, first: pip install {' '.join(missing)}")
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.update(ONE_THREAD, TQDM_DISABLE="1")
    todo = [(name, *it) for name in names for it in reruns(name, folder) if not it[1].exists()]
    minutes = sum(run.cpu_seconds for _, run, _ in todo) / 60
    print(f"{len(todo)} runs to repeat, which took {minutes:.0f} processor minutes.", flush=True)
    failures = 0
    with ProcessPoolExecutor(jobs, max_tasks_per_child=1) as pool:
        for done in tqdm([pool.submit(rerun, *task, salt) for task in todo], disable=not todo):
            done.result()
        running = {path: pool.submit(run_page, path, folder, salt) for path in claims}
        for path, outcomes in running.items():
            print(f"\n{path.stem}")
            for it in claims[path]:
                verdict = {True: "holds", False: "REVERSED"}.get(outcomes.result().get(it.words))  # type: ignore[arg-type]
                failures += verdict != "holds"
                print(f"  {verdict or 'NOT RUN':9}{it.words}", flush=True)
    total = sum(map(len, claims.values()))
    print(f"\n{total - failures} of {total} claims hold with salt {salt}.")
    return failures


def main(arguments: Sequence[str] | None = None) -> int:
    book = {Path(page).name: REPOSITORY / f"{page}.md" for page in pages(REPOSITORY / "_toc.yml")}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="as in 07-bptt; default: all")
    parser.add_argument("--salt", type=int, default=1, help="another number gives other seeds")
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="runs at once (default 2)")
    options = parser.parse_args(arguments)
    if unknown := set(options.pages) - book.keys():
        parser.error(f"there is no page {min(unknown)}; name one as in 07-bptt")
    if min(options.salt, options.jobs) < 1:
        parser.error("--salt and --jobs must be at least 1")
    paths = [book[name] for name in options.pages or book]
    folder = Path("_build", "audit", str(options.salt)).resolve()
    return min(audit(paths, folder, options.salt, options.jobs), 1)


if __name__ == "__main__":
    sys.exit(main())
