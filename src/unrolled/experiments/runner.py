"""Run studies, resume them, and store what they found."""

import argparse
import ast
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from unrolled.experiments import worker
from unrolled.experiments.results import FORMAT
from unrolled.experiments.study import PACKAGE, discover, find, sources

# Read as NumPy loads, by OpenBLAS, MKL, OpenMP and Apple's Accelerate.
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def main(arguments: Sequence[str] | None = None, package: str = PACKAGE) -> int:
    parser = argparse.ArgumentParser(f"python -m {package}", description="Rerun stored studies.")
    parser.add_argument("name", nargs="?", choices=discover(package), help="default: all of them")
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="runs at once (default 2)")
    options = parser.parse_args(arguments)
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    names = [options.name] if options.name else discover(package)
    for name in list(names):
        if missing := find(name, package).missing():
            print(f"{name} was not run. It needs: pip install {' '.join(missing)}", file=sys.stderr)
            names.remove(name)
    if not names:
        return 1
    try:
        for name in names:
            print(f"Wrote {run_study(name, options.jobs, package)}")
    except (KeyboardInterrupt, ChildProcessError) as error:
        cause = str(error) or "Interrupted."
        print(f"{cause} Finished runs are kept: the same command resumes.", file=sys.stderr)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    # Only now, so that resuming does not repeat the studies that this command had finished.
    for name in names:
        shutil.rmtree(sources(package)[name][1].with_name("results") / ".partial" / name)
    return 0


def run_study(name: str, jobs: int, package: str) -> Path:
    study, (_, source) = find(name, package), sources(package)[name]
    results = source.with_name("results")
    versions = {each: version(each) for each in ("unrolled", "numpy")}
    header = {
        "format": FORMAT,
        "settings": dict(study.settings),
        "seeds": list(study.seeds),
        "versions": {"python": platform.python_version(), **versions},
    }
    # A saved run counts only for the same settings and code, comments and layout aside.
    code = ast.dump(ast.parse(source.read_bytes()))
    partial = results / ".partial" / name
    partial.mkdir(parents=True, exist_ok=True)
    plan = study.plan()
    paths = [partial / f"{_digest(json.dumps([header, code, run]).encode())}.json" for run in plan]

    environment = os.environ | ONE_THREAD | {"TQDM_DISABLE": "1"}  # one bar, this one

    def start(index: int) -> None:
        command = [sys.executable, "-m", worker.__name__, package, name, str(index)]
        if status := subprocess.call([*command, paths[index]], env=environment):
            condition, seed = plan[index]
            raise ChildProcessError(f"{name}: {condition} at seed {seed} failed (exit {status}).")

    todo = [index for index, path in enumerate(paths) if not path.exists()]
    pool = ThreadPoolExecutor(jobs)
    try:
        finished = as_completed([pool.submit(start, index) for index in todo])
        for run in tqdm(finished, name, total=len(plan), initial=len(plan) - len(todo), unit="run"):
            run.result()
    finally:
        pool.shutdown(cancel_futures=True)
    return _store(results / f"{name}.json", header, paths)


def _store(target: Path, header: dict[str, Any], paths: list[Path]) -> Path:
    """Weights are named by their content, so the old results stay whole until the JSON is new."""
    runs = []
    for path in paths:
        run = json.loads(path.read_bytes()) | {"weights": None}
        if (weights := path.with_suffix(".safetensors")).exists():
            content = weights.read_bytes()
            run["weights"] = f"{target.stem}.{_digest(content)}.safetensors"
            worker.write(target.with_name(run["weights"]), content)
        runs.append(run)
    worker.write(
        target, json.dumps(header | {"runs": runs}, separators=(",", ":")).encode() + b"\n"
    )
    for old in target.parent.glob(f"{target.stem}.*.safetensors"):
        if all(old.name != run["weights"] for run in runs):
            old.unlink()
    return target


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
