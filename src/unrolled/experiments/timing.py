"""How a page times a job as it runs."""

import time
import timeit
from collections.abc import Callable


def milliseconds(job: Callable[[], object], timings: int = 5, calls: int = 1) -> float:
    """The processor time of one call, from the best of some timings of so many calls each."""
    best = min(timeit.repeat(job, timer=time.process_time, number=calls, repeat=timings))
    return 1000 * best / calls
