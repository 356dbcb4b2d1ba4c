"""Time each cell's forward and backward pass beside PyTorch's, and at ten times the length.

    python benchmarks/layers.py [--threads 1 2] [--repeats 15] [--clock wall|cpu]

Both sides take the same weights and the same batch-first input, and find the gradients of every
weight and of the input. They take turns, so that a change in the machine's load falls on both.
"""

import argparse
import platform
import statistics
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from unrolled.nn import GRU, LSTM, RNN, MinGRU, Recurrent

B, T, D = 32, 128, 64
SIZES = (128, 256)
CELLS = ("RNN", "LSTM", "GRU", "GRU, reset after", "minGRU")
SETTLE = 0.15  # seconds for the other library's idle threads to stop spinning

Job = Callable[[], object]
Clock = Callable[[], float]


def layers(cell: str, H: int) -> tuple[Recurrent, torch.nn.Module]:
    """Our layer and its peer. Our GRU and minGRU share only their sizes with PyTorch's GRU."""
    kind = cell.partition(",")[0].removeprefix("min")
    peer = getattr(torch.nn, kind)(D, H, batch_first=True)
    if cell in ("GRU", "minGRU"):
        return (GRU if cell == "GRU" else MinGRU)(D, H, seed=0), peer
    weights = {name: value.numpy() for name, value in peer.state_dict().items()}
    return {"RNN": RNN, "LSTM": LSTM, "GRU": GRU}[kind].from_torch(weights), peer


def passes(layer: Recurrent, peer: torch.nn.Module, steps: int) -> tuple[Job, Job]:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((B, steps, D), np.float32)
    dh = rng.standard_normal((B, steps, layer.hidden), np.float32)

    def ours() -> None:
        layer.zero_grad()
        _, backward = layer(x)
        backward(dh)

    def theirs() -> None:
        peer.zero_grad()
        h, _ = peer(torch.from_numpy(x).requires_grad_())
        h.backward(torch.from_numpy(dh))

    return ours, theirs


def medians(jobs: list[Job], repeats: int, clock: Clock, settle: float = 0) -> list[float]:
    """The median seconds of each job. Each timed call follows an untimed one of the same job."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats):
        for job, record in zip(jobs, times, strict=True):
            time.sleep(settle)
            job()
            start = clock()
            job()
            record.append(clock() - start)
    return [statistics.median(record) for record in times]


def operations(layer: Recurrent) -> int:
    """Each weight is in one multiply-add a position going forward, and in two going back."""
    return 6 * B * T * sum(p.value.size for p in layer.parameters() if p.value.ndim == 2)


def peak_megabytes(job: Job) -> float:
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def beside_pytorch(threads: int, repeats: int, clock: Clock) -> None:
    n = 1024
    square = np.random.default_rng(0).standard_normal((2, n, n), np.float32)
    rate = 2 * n**3 / medians([lambda: square[0] @ square[1]], repeats, clock)[0]
    print(f"\nThreads: {threads}. A {n}×{n} matrix product runs at {rate / 1e9:.0f} GFLOP/s.")
    header("Cell", "H", "Ours, ms", "PyTorch, ms", "Our speed / PyTorch's", "Share of that rate")
    for cell in CELLS:
        for H in SIZES:
            layer, peer = layers(cell, H)
            settle = SETTLE if threads > 1 else 0
            ours, theirs = medians(list(passes(layer, peer, T)), repeats, clock, settle)
            times = f"{ours * 1e3:.1f}", f"{theirs * 1e3:.1f}"
            row(cell, H, *times, f"{theirs / ours:.2f}", f"{operations(layer) / ours / rate:.0%}")


def at_ten_times_the_length(repeats: int, clock: Clock) -> None:
    print(f"\nOurs on one thread at {T} and {10 * T} steps. Linear growth is a ratio of 10.")
    header("Cell", "H", "ms", "ms, long", "Ratio", "Peak MB", "Peak MB, long", "Ratio")
    for cell in CELLS:
        for H in SIZES:
            jobs = [passes(*layers(cell, H), steps)[0] for steps in (T, 10 * T)]
            times = [seconds * 1e3 for seconds in medians(jobs, repeats, clock)]
            figures = []
            for short, long in (times, [peak_megabytes(job) for job in jobs]):
                figures += [f"{short:.1f}", f"{long:.1f}", f"{long / short:.1f}"]
            row(cell, H, *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument(
        "--clock",
        choices=["wall", "cpu"],
        default="wall",
        help="cpu suits one thread on a busy machine",
    )
    options = parser.parse_args()
    clock = time.process_time if options.clock == "cpu" else time.perf_counter
    torch.manual_seed(0)
    print(f"NumPy {np.__version__}, PyTorch {torch.__version__}, {platform.machine()}.")
    print(f"Forward and backward in float32, B = {B}, T = {T}, d = {D}.")
    print(f"Medians of {options.repeats} by the {options.clock} clock.")
    for threads in options.threads:
        torch.set_num_threads(threads)
        with threadpool_limits(threads, user_api="blas"):
            beside_pytorch(threads, options.repeats, clock)
    with threadpool_limits(1, user_api="blas"):
        at_ten_times_the_length(min(3, options.repeats), clock)


if __name__ == "__main__":
    main()
